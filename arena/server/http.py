"""The web server that Django runs in."""

import json
import logging
import socket
from typing import Any

from django.core.handlers.wsgi import WSGIHandler
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from arena.server.setup import MB, Setup, current
from arena.server.uploads import too_large_text

_THREADS, _CONNECTIONS = 4, 800
_READ_PAST_LIMIT = 64 * MB
"""An upload is read this far past its limit, since few clients hear an answer before the end."""


class _JsonErrorTask(ErrorTask):
    """For the requests that never reach Django."""

    def execute(self) -> None:
        error: Any = self.request.error  # type: ignore[attr-defined, unused-ignore]
        most = current().rules.upload_mb * MB
        text = too_large_text(most) if error.code == 413 else f"{error.reason}: {error.body}"
        body = json.dumps({"error": text}).encode()
        self.status, self.content_length = f"{error.code} {error.reason}", len(body)
        self.response_headers = [("Content-Type", "application/json"), ("Connection", "close")]
        self.close_on_finish = True
        self.write(body)


class _Channel(HTTPChannel):
    error_task_class = _JsonErrorTask

    def writable(self) -> bool:
        # A thread sends its own answer. The main loop would spin on the GIL beside it.
        if self.requests and self.total_outbufs_len <= self.adj.outbuf_high_watermark:
            return bool(self.will_close)
        return bool(super().writable())


def web_server(listener: socket.socket, setup: Setup) -> Any:
    """Its `run` serves until the process is interrupted."""
    proxy: dict[str, Any] = {}
    if setup.public_url:  # a server that others can reach directly must not believe their headers
        trusted = "*" if setup.is_local else "127.0.0.1"
        proxy = {"trusted_proxy": trusted, "trusted_proxy_headers": {"x-forwarded-for"}}
    server: Any = create_server(
        WSGIHandler(),  # type: ignore[arg-type, unused-ignore]
        sockets=[listener],
        threads=_THREADS,
        connection_limit=_CONNECTIONS,
        asyncore_use_poll=True,
        channel_timeout=30,
        cleanup_interval=10,
        max_request_body_size=setup.rules.upload_mb * MB + _READ_PAST_LIMIT,
        max_request_header_size=32 * 1024,
        ident="padan-arena",
        url_scheme=setup.public_url.partition(":")[0] or "http",
        **proxy,
    )
    server.channel_class = _Channel
    # Refused requests and a busy moment are no news. The server's own failures are.
    for name in ("django.request", "waitress"):
        logging.getLogger(name).setLevel(logging.ERROR)
    logging.getLogger("django.request").addFilter(lambda record: bool(record.exc_info))
    logging.getLogger("django.security").setLevel(logging.CRITICAL)
    return server
