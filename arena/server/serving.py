"""Starting a server: its settings, its home, its address and its two processes."""

import logging
import re
import resource
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from arena.api.runs import checked_workers
from arena.context import Context
from arena.errors import ArenaError, UsageError
from arena.files import write_private
from arena.limits import Level
from arena.sandbox.backend import require_hidden, strict_obstacle
from arena.server import settings
from arena.server.addresses import parse_address
from arena.server.config import ServerConfig, read_server_config
from arena.server.home import Home
from arena.server.setup import Setup

logger = logging.getLogger(__name__)


class Links(NamedTuple):
    address: str
    invitation: str
    organiser: str
    home: Path


def serve(
    config: Path | None,
    *,
    host: str,
    port: int,
    url: str,
    sandbox: Level,
    workers: int | None,
    scheduler: str | None,
    on_ready: Callable[[Links], object],
) -> None:
    """Serve a contest until interrupted. It sets Django up, so a process can call it only once."""
    context = Context()
    home, public_url = Home(context.store.home), _public_url(url)
    server_config = _with_options(read_server_config(config, context), sandbox, workers)
    if sandbox == "strict":
        require_hidden([home.path, *filter(None, [config])])
    with suppress(OSError, ValueError):  # each visitor and each bot needs a file or two
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    home.create()
    with home.locked("server", wait=False), closing(_listener(host, port)) as listener:
        bound, port = listener.getsockname()[:2]
        address = parse_address(bound)
        shown = socket.gethostname() if address.is_unspecified else host
        setup = Setup(
            config=server_config,
            home=home,
            scheduler=scheduler,
            public_url=public_url,
            host=f"[{shown}]" if ":" in shown else shown,
            is_local=address.is_loopback,
        )
        settings.configure(setup)
        with settings.explaining_database_errors(home):
            settings.migrate(setup)
            _run(setup, listener, public_url or f"http://{setup.host}:{port}", on_ready)


def organiser_link() -> str:
    """Return a new link that signs the organiser in, whether or not the server is running."""
    home = _set_up_unserved().home
    if not (home.address.exists() and home.database.exists()):
        raise UsageError("Start the server with `arena serve`, which prints the link.")
    with settings.explaining_database_errors(home):
        return _link_at(home.address.read_text("utf-8"))


def recover() -> list[str]:
    """Bring a stopped server's database in line with its files, and say what was done."""
    setup = _set_up_unserved()
    with setup.home.locked("server", wait=False), settings.explaining_database_errors(setup.home):
        settings.migrate(setup)
        from arena.server import restores

        with setup.home.locked("background", wait=True):
            return restores.recover()


def _set_up_unserved() -> Setup:
    context = Context()
    home = Home(context.store.home)
    if not (home.private.is_dir() or home.ladder.is_dir()):
        raise UsageError(f"No server has used {home.path}. Set ARENA_HOME to the server's home.")
    home.create()
    settings.configure(setup := Setup(config=read_server_config(None, context), home=home))
    return setup


def _link_at(address: str) -> str:
    from arena.server import accounts

    return f"{address}/enter/{accounts.link_key(accounts.organiser())}"


def _run(
    setup: Setup, listener: socket.socket, address: str, on_ready: Callable[[Links], object]
) -> None:
    # These can be imported only once Django is set up.
    from django.contrib.sessions.backends.db import SessionStore
    from django.urls import get_resolver

    from arena.server import accounts, course, field, final, restores
    from arena.server.http import web_server
    from arena.server.models import ContestStatus
    from arena.server.play.room import ROOM
    from arena.server.supervising import Background

    with setup.home.locked("background", wait=True):  # a killed server's may still be writing
        restores.require_agreement()
        restores.note_what_is_stored()
        course.take_in_roster()
    field.require_own_names()
    if notice := final.deadline_notice():
        logger.warning("%s", notice)
    if (deadline := setup.contest.deadline) and deadline < datetime.now(UTC):
        logger.warning(
            "The deadline has passed, so nobody can join or upload without an extension."
        )
    status, configured = ContestStatus.now(), setup.contest.invite
    if not status.invite or (configured and configured != status.configured_invite):
        accounts.change_invite(configured)
    ContestStatus.objects.update(configured_invite=configured)
    SessionStore.clear_expired()
    with suppress(OSError):  # a full disk need not stop it
        write_private(setup.home.address, address.encode())
    with closing(Background(setup)) as background, closing(ROOM):
        server = web_server(listener, setup)
        _ = get_resolver().url_patterns  # so that the first visitor does not wait for imports
        background.require_ready()
        invitation = accounts.invitation_link(address)
        if setup.contest.roster:
            invitation = f"{address}/organiser/invitations has one for each person"
        on_ready(Links(address, invitation, _link_at(address), setup.home.path))
        server.run()


def _with_options(server_config: ServerConfig, sandbox: Level, workers: int | None) -> ServerConfig:
    ladder = server_config.ladder
    risk = "Any participant could then read the passwords, the seed and your files"
    if sandbox == "strict" and ladder.sandbox != "strict":
        raise UsageError(
            f"The config says `sandbox: {ladder.sandbox}`, and a server runs strangers' code. "
            f"Remove that line, or pass --sandbox process. {risk}."
        )
    if sandbox == "strict" and (obstacle := strict_obstacle()):
        raise UsageError(
            f"The strict sandbox is not available: {obstacle}. Serve from another machine, or "
            f"pass --sandbox process. {risk}."
        )
    workers = checked_workers(workers) or ladder.workers
    return server_config._replace(ladder=replace(ladder, sandbox=sandbox, workers=workers))


def _public_url(url: str) -> str:
    origin = url.strip().rstrip("/").lower()
    if url and not re.fullmatch(r"https?://[a-z0-9.-]+(:\d{1,5})?", origin):
        raise UsageError(
            "--url takes the address of a whole site, with no path, such as "
            "https://arena.example.org."
        )
    return origin.removesuffix(":443" if origin.startswith("https") else ":80")


def _listener(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda one: one[0] != socket.AF_INET)
        return socket.create_server(
            address, family=family, dualstack_ipv6=family == socket.AF_INET6
        )
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "").partition(" (while")[0] or "that is no host name"
        raise ArenaError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from None
