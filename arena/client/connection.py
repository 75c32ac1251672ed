"""Calls a server's HTTP API."""

import io
import ipaddress
import json
import re
import ssl
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx
import msgspec

from arena.errors import ArenaError, UsageError
from arena.text import shorten, without_password

Answer = TypeVar("Answer")

_SILENT_SECONDS = 120
"""A call is given up after so long in which nothing was sent or received."""
_MOST_BYTES = 2**22


class Unreachable(ArenaError):
    """The server did not answer, and may do so a little later."""


class NotSignedIn(ArenaError):
    """The server does not take the token or the password."""


class Server:
    def __init__(self, url: str, insecure: bool = False) -> None:
        """Take the address of any of its pages. Plain HTTP to another machine needs `insecure`."""
        try:
            parts = urlsplit(url.strip())
            host, port = parts.hostname or "", parts.port
            if parts.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:-]+", host):
                raise ValueError
        except ValueError:
            raise UsageError(
                f"'{shorten(without_password(url), 100)}' is no server's address. Give it as the "
                "browser shows it, such as https://arena.example.org."
            ) from None
        usual_port = port in (None, 443 if parts.scheme == "https" else 80)
        place = (f"[{host}]" if ":" in host else host) + ("" if usual_port else f":{port}")
        self.address, self.token = f"{parts.scheme}://{place}", ""
        is_local = _is_loopback(host)
        if parts.scheme == "http" and not (is_local or insecure):
            raise UsageError(
                f"{self.address} is plain HTTP, so others on the network could read your password "
                "or token. Use the server's https:// address. If it has none and you trust the "
                "network, add --insecure."
            )
        # Left to itself, httpx would send loopback to a proxy, and fail on a SOCKS ALL_PROXY.
        proxy = None if is_local or proxy_bypass(place) else getproxies().get(parts.scheme)
        self._proxy = f"http://{proxy}" if proxy and "://" not in proxy else proxy
        self._certificates = ssl.create_default_context()  # the system's, and SSL_CERT_FILE

    def get(self, route: str, kind: type[Answer]) -> Answer:
        return self._call("GET", route, kind)

    def delete(self, route: str) -> None:
        self._call("DELETE", route, dict)

    def post(self, route: str, fields: dict[str, str], kind: type[Answer]) -> Answer:
        return self._call("POST", route, kind, json=fields)

    def post_file(
        self, route: str, name: str, content: bytes, kind: type[Answer], **fields: str
    ) -> Answer:
        # A stream is sent in blocks, each with its own timeout. Bytes would have one for them all.
        file = name.encode(errors="replace").decode(), io.BytesIO(content)
        return self._call("POST", route, kind, files={"file": file}, data=fields)

    def _call(self, method: str, route: str, kind: type[Answer], **body: Any) -> Answer:
        headers = {"Accept-Encoding": "identity"}  # a packed answer could unpack to any size
        headers |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        answer = b""
        try:
            with httpx.stream(
                method,
                f"{self.address}/api/v1{route}",
                headers=headers,
                follow_redirects=False,  # they would carry a password to wherever they lead
                proxy=self._proxy,
                trust_env=False,
                verify=self._certificates,
                timeout=_SILENT_SECONDS,
                **body,
            ) as response:
                for block in response.iter_raw(2**16):
                    if len(answer := answer + block) >= _MOST_BYTES:
                        break
        # The last three are for an address, a proxy or a text that httpx cannot use.
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, ImportError) as error:
            raise self._failure(error) from None
        if not response.is_success:
            raise self._refusal(response, answer)
        try:
            return msgspec.json.decode(answer, type=kind)
        except (msgspec.DecodeError, UnicodeError):
            raise self._not_an_arena("its answer is not the API's") from None

    def _failure(self, error: BaseException) -> ArenaError:
        while not isinstance(error, OSError) and error.__context__:
            error = error.__context__
        if isinstance(error, ssl.SSLCertVerificationError):
            return ArenaError(
                f"The certificate of {self.address} is not trusted: {error.verify_message}. "
                "If the organiser gave you a certificate, set SSL_CERT_FILE to that file."
            )
        cause = shorten(str(getattr(error, "strerror", None) or error), 200).rstrip(".")
        return Unreachable(
            f"Cannot reach {self.address}: {cause}. Check the address and your network."
        )

    def _refusal(self, response: httpx.Response, answer: bytes) -> ArenaError:
        code = response.status_code
        with suppress(ValueError, LookupError, TypeError):
            kind = {401: NotSignedIn, 503: Unreachable}.get(code, ArenaError)
            return kind(shorten(str(json.loads(answer)["error"]), 1000))
        if code in (502, 503, 504):
            return Unreachable(f"{self.address} is down for now ({code}). Try again later.")
        if code == 413:
            return ArenaError("The server's proxy takes no file this large. Tell the organiser.")
        if moved := response.headers.get("Location"):
            place = shorten(moved.partition("/api/v1")[0], 200)
            return ArenaError(f"{self.address} has moved to {place}. Use that address.")
        return self._not_an_arena(f"it answers {code}")

    def _not_an_arena(self, sign: str) -> ArenaError:
        return ArenaError(f"{self.address} is no Padan Arena server: {sign}. Check the address.")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
