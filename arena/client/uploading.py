"""Sends a bot to a server and follows its check there, for `arena submit --to`."""

import json
from collections.abc import Callable
from pathlib import Path
from time import monotonic, sleep
from typing import Any, Literal

from msgspec import Struct

from arena.client.connection import NotSignedIn, Server, Unreachable
from arena.client.packing import as_one_file
from arena.client.tokens import token_for, token_in_environment
from arena.errors import ArenaError
from arena.submissions.check.checking import CheckStep
from arena.submissions.check.examining import shown
from arena.submissions.particulars import checked_note, checked_options
from arena.submissions.submitting import SubmitRequest, SubmitResult
from arena.text import megabytes

_POLL_SECONDS, _PATIENCE_SECONDS = 0.4, 60


class _Status(Struct):
    upload_bytes: int


class _Submission(Struct):
    id: int
    name: str
    status: Literal["queued", "checking", "entered", "unchanged", "refused"]
    label: str | None
    reason: str
    detail: str
    steps: tuple[CheckStep, ...]
    notes: tuple[str, ...]
    place: int | None
    stuck: bool = False
    options: dict[str, Any] = {}


def upload(
    request: SubmitRequest,
    server: Server,
    secrets: list[Path],
    on_step: Callable[[CheckStep], object],
    show: Callable[[str], None],
) -> SubmitResult:
    """Send a bot without the `secrets` in its folder, and return the result of its check."""
    source, options = request.source, checked_options(request.options)
    fields = {"options": json.dumps(options), "note": checked_note(request.note)}
    server.token = token_for(server)
    try:
        most = server.get("/status", _Status).upload_bytes
    except NotSignedIn as error:
        if not token_in_environment():
            raise
        raise ArenaError(f"{error} This one is ARENA_TOKEN's, so change or unset that.") from None
    name, content = as_one_file(source, secrets)
    if len(content) > most:
        raise ArenaError(
            f"{shown(source)} has {megabytes(len(content))}, and the server takes "
            f"{megabytes(most)}. Leave out what the bot does not need, such as training data."
        )
    show(f"{shown(source)}: sending")
    sent, steps_seen = server.post_file("/submissions", name, content, _Submission, **fields), 0
    if sent.options != options:
        raise ArenaError(
            "The server's release takes no options, so the bot was sent without them. Make them "
            "the defaults in its code, and send it again."
        )
    while True:
        for step in sent.steps[steps_seen:]:
            on_step(step)
        steps_seen = max(steps_seen, len(sent.steps))
        if sent.status != "queued" and sent.status != "checking":
            outcome = {key: getattr(sent, key) for key in ("label", "reason", "detail", "notes")}
            return SubmitResult(
                name=sent.name,
                source=shown(source),
                status=sent.status,
                steps=sent.steps,
                **outcome,
            )
        waiting = f"number {sent.place} in the queue" if sent.place else "being checked"
        waiting = "safe, but the server cannot check it just now" if sent.stuck else waiting
        show(f"{shown(source)}: {waiting}")
        sent = _poll(server, sent.id)


def _poll(server: Server, number: int) -> _Submission:
    """Ask how the check stands. A server that restarts goes on with it, and so is waited for."""
    deadline = monotonic() + _PATIENCE_SECONDS
    while True:
        sleep(_POLL_SECONDS)
        try:
            return server.get(f"/submissions/{number}", _Submission)
        except Unreachable as error:
            if monotonic() > deadline:
                place = f"{server.address}/uploads/{number}"
                raise ArenaError(
                    f"{error} The upload is safe. Its result will be at {place}."
                ) from None
