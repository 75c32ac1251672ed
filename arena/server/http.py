"""The web server that Django runs in."""

import json
import logging
import socket
from typing import Any

from django.core.handlers.wsgi import WSGIHandler
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from arena.server.errors import MACHINE_ERRORS
from arena.server.setup import MB, Setup
from arena.server.uploads import too_large

logger = logging.getLogger(__name__)

_THREADS, _CONNECTIONS = 4, 800
_READ_PAST_LIMIT = 64 * MB
"""How far an upload is read past its limit, since few clients hear an answer before the end."""


class _Application(WSGIHandler):
    """Django, with no body in an answer to HEAD. Neither it nor waitress leaves that out."""

    def __call__(self, environ: Any, start_response: Any) -> Any:
        response = super().__call__(environ, start_response)
        if environ["REQUEST_METHOD"] != "HEAD":
            return response
        response.close()
        return []


class _JsonErrorTask(ErrorTask):
    """Answers in JSON the bad requests that never reach Django."""

    def execute(self) -> None:
        error: Any = self.request.error  # type: ignore[attr-defined, unused-ignore]
        text = str(too_large()) if error.code == 413 else f"{error.reason}: {error.body}"
        body = json.dumps({"error": text}).encode()
        self.status, self.content_length = f"{error.code} {error.reason}", len(body)
        self.response_headers = [("Content-Type", "application/json"), ("Connection", "close")]
        self.close_on_finish = True
        is_head = getattr(self.request, "command", "") == "HEAD"  # type: ignore[attr-defined, unused-ignore]
        self.write(b"" if is_head else body)


class _Channel(HTTPChannel):
    error_task_class = _JsonErrorTask

    def writable(self) -> bool:
        # A thread sends its own answer. The main loop would spin on the GIL beside it.
        if self.requests and self.total_outbufs_len <= self.adj.outbuf_high_watermark:
            return bool(self.will_close)
        return bool(super().writable())


def web_server(listener: socket.socket, setup: Setup) -> Any:
    """Return a web server whose `run` serves until the process is interrupted."""
    server: Any = create_server(
        _Application(),  # type: ignore[arg-type, unused-ignore]
        sockets=[listener],
        threads=_THREADS,
        connection_limit=_CONNECTIONS,
        asyncore_use_poll=True,
        channel_timeout=30,
        cleanup_interval=10,
        max_request_body_size=setup.contest.upload_mb * MB + _READ_PAST_LIMIT,
        max_request_header_size=32 * 1024,
        ident="padan-arena",
        url_scheme=setup.public_url.partition(":")[0] or "http",
        clear_untrusted_proxy_headers=False,  # addresses.py decides whom to believe
    )
    server.channel_class = _Channel
    # Refused requests and a busy moment are no news. The server's own failures are.
    for name in ("django.request", "waitress"):
        logging.getLogger(name).setLevel(logging.ERROR)
    logging.getLogger("django.request").addFilter(_is_worth_logging)
    logging.getLogger("django.security").setLevel(logging.CRITICAL)
    return server


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Keep a bug's traceback, and put one line in place of the machine's."""
    error = record.exc_info[1] if record.exc_info else None
    if isinstance(error, MACHINE_ERRORS):
        logger.warning("A visitor was asked to try again: %s.", error)
        return False
    return bool(error)
