"""The marks that a bot has so far, and those that the final has decided."""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec

from arena.classroom.results import OWN_MARKS
from arena.marking.results import BotMarks, Marks
from arena.server.models import Upload
from arena.server.setup import current

TRIAL_SECONDS = 60


def question() -> str:
    """Return a hash of all in the config that a mark depends on."""
    config = current().config
    parts = config.targets, config.ladder.variants, config.ladder.limits
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]


def so_far(label: str | None) -> BotMarks | None:
    """Return the marks that a version got in its trial, if it has had one."""
    upload = Upload.objects.filter(status="entered", label=label, marks_for=question()).first()
    return msgspec.convert(upload.marks, BotMarks) if upload else None


def final_folder() -> Path:
    return current().home.final / OWN_MARKS


def final_file() -> Path:
    """Return the copy of the final's marks that spares a page from reading their games."""
    return final_folder() / "decided.json"


def of_the_final() -> dict[str, BotMarks]:
    with suppress(OSError, msgspec.DecodeError):
        marks = msgspec.json.decode(final_file().read_bytes(), type=Marks)
        return {bot.name: bot for bot in marks.bots}
    return {}
