"""Calls of a server's HTTP API."""

import http.client
import io
import ipaddress
import json
import re
import secrets
import ssl
import urllib.error
import urllib.request
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec

from arena.errors import ArenaError, UsageError
from arena.text import shorten, without_password

Answer = TypeVar("Answer")

_SILENT_SECONDS = 120
"""A call is given up after so long in which nothing was sent or received."""
_MOST_BYTES = 2**22


class Unreachable(ArenaError):
    """It may well answer a little later."""


class NotSignedIn(ArenaError):
    """The server does not take the token or the password."""


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """They would carry the token to wherever they lead."""

    def redirect_request(self, *details: Any) -> None:
        return None


class Server:
    def __init__(self, url: str, insecure: bool = False) -> None:
        """`url` is any of its pages. Plain HTTP to another machine is taken only if `insecure`."""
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
        self.address = f"{parts.scheme}://{f'[{host}]' if ':' in host else host}"
        self.address += "" if usual_port else f":{port}"
        is_local = _is_loopback(host)
        if parts.scheme == "http" and not (is_local or insecure):
            raise UsageError(
                f"{self.address} is plain HTTP, so others on the network could read your password "
                "or token. Use the server's https:// address. If it has none and you trust the "
                "network, add --insecure."
            )
        direct = [urllib.request.ProxyHandler({})] if is_local else []
        self._opener = urllib.request.build_opener(_NoRedirects, *direct)
        self.token = ""

    def get(self, route: str, kind: type[Answer]) -> Answer:
        return self._call("GET", route, kind)

    def delete(self, route: str) -> None:
        self._call("DELETE", route, dict)

    def post(self, route: str, fields: dict[str, str], kind: type[Answer]) -> Answer:
        return self._call("POST", route, kind, json.dumps(fields).encode(), "application/json")

    def post_file(self, route: str, name: str, content: bytes, kind: type[Answer]) -> Answer:
        boundary, quoted = secrets.token_hex(16), re.sub(r'["\\\r\n]', "_", name)
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{quoted}"'
        body = f"{head}\r\n\r\n".encode(errors="replace") + content
        body += f"\r\n--{boundary}--\r\n".encode()
        return self._call("POST", route, kind, body, f"multipart/form-data; boundary={boundary}")

    def _call(
        self, method: str, route: str, kind: type[Answer], body: bytes | None = None, form: str = ""
    ) -> Answer:
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        if body:
            headers |= {"Content-Type": form, "Content-Length": str(len(body))}
        # A file is sent in blocks, each with its own timeout. Bytes would have one for them all.
        content = io.BytesIO(body) if body else None
        request = urllib.request.Request(
            f"{self.address}/api/v1{route}", content, headers, method=method
        )
        try:
            with self._opener.open(request, timeout=_SILENT_SECONDS) as response:
                return msgspec.json.decode(response.read(_MOST_BYTES), type=kind)
        except urllib.error.HTTPError as error:
            raise self._refusal(error) from None
        except (msgspec.DecodeError, UnicodeError):
            raise self._stranger("its answer is not the API's") from None
        except (OSError, http.client.HTTPException) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise ArenaError(
                    f"The certificate of {self.address} is not trusted: {cause.verify_message}. "
                    "If the organiser gave you a certificate, set SSL_CERT_FILE to that file."
                ) from None
            raise Unreachable(
                f"Cannot reach {self.address}: {getattr(cause, 'strerror', None) or cause}. Check "
                "the address and your network."
            ) from None

    def _refusal(self, error: urllib.error.HTTPError) -> ArenaError:
        with suppress(ValueError, LookupError, TypeError, OSError):
            kind = {401: NotSignedIn, 503: Unreachable}.get(error.code, ArenaError)
            return kind(shorten(str(json.loads(error.read(_MOST_BYTES))["error"]), 1000))
        if error.code in (502, 503, 504):
            return Unreachable(f"{self.address} is down for now ({error.code}). Try again later.")
        if error.code == 413:
            return ArenaError("The server's proxy takes no file this large. Tell the organiser.")
        if moved := error.headers.get("Location"):
            place = shorten(moved.partition("/api/v1")[0], 200)
            return ArenaError(f"{self.address} has moved to {place}. Use that address.")
        return self._stranger(f"it answers {error.code}")

    def _stranger(self, sign: str) -> ArenaError:
        return ArenaError(f"{self.address} is no Padan Arena server: {sign}. Check the address.")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
