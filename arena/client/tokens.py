"""Keeps a participant's tokens, one file for each server, in their own settings folder."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

import platformdirs
from msgspec import Struct

from arena.client.connection import Server
from arena.errors import UsageError
from arena.files import write_private
from arena.text import decode

_TOKEN = re.compile("[!-~]+")


class _Granted(Struct):
    token: str
    name: str


def log_in(server: Server, name: str, password: str) -> str:
    """Get and keep a new token, and return the name as the server has it."""
    granted = server.post("/tokens", {"name": name, "password": password}, _Granted)
    (file := _file(server)).parent.mkdir(0o700, parents=True, exist_ok=True)
    write_private(file, granted.token.encode())
    return granted.name


def log_out(server: Server) -> None:
    """Revoke the kept token. It is forgotten here even if the server cannot be told."""
    if not (token := _kept(server)):
        raise UsageError(f"You are not logged in to {server.address}.")
    _file(server).unlink()
    server.token = token
    server.delete("/tokens/current")


def token_in_environment() -> str:
    return os.environ.get("ARENA_TOKEN", "").strip()


def token_for(server: Server) -> str:
    """Return ARENA_TOKEN, or else the token that `arena login` kept."""
    token = (given := token_in_environment()) or _kept(server)
    if given and not _TOKEN.fullmatch(given):
        raise UsageError(
            "ARENA_TOKEN holds a space, or a character that no token has. Copy it again."
        )
    if not _TOKEN.fullmatch(token):
        raise UsageError(
            f"There is no token for {server.address}. Run `arena login {server.address}`, or set "
            "ARENA_TOKEN to one from your account's page."
        )
    return token


def _kept(server: Server) -> str:
    with suppress(FileNotFoundError):
        return decode(_file(server).read_bytes(), "replace").strip()
    return ""


def _file(server: Server) -> Path:
    name = hashlib.sha256(server.address.encode()).hexdigest()[:16]
    return platformdirs.user_config_path("padan-arena") / "tokens" / name
