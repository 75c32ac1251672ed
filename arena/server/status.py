"""What the background process says of its work, and how the contest stands as a whole."""

from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import Struct

from arena.server.models import PLAYED, UNFINISHED, WAITING, ContestStatus, Job, Upload
from arena.server.setup import MB, current


class Progress(NamedTuple):
    played: int = 0
    planned: int = 0
    is_marking: bool = False


class Activity(Struct, frozen=True):
    """What the background process last said of its work."""

    settled_at: int = -1
    """The database's revision at which no game was due and the pages were up to date."""
    playing: tuple[tuple[str, str], ...] = ()
    due: tuple[str, ...] = ()
    """The ladder's bots that have games to come."""
    games: int = 0
    trials_due: tuple[str, ...] = ()
    final_progress: Progress = Progress()
    final_is_held_up: bool = False
    held_up_uploads: tuple[int, ...] = ()
    troubles: tuple[str, ...] = ()
    """What holds work up. Only the organiser sees these: they may name paths and quote bots."""
    start_failure: str = ""
    """The cause of a trouble that the server cannot start with."""
    is_ready: bool = False


class Latest:
    """Holds the last `Activity` that the pages' process has heard."""

    activity = Activity()


def public_status() -> dict[str, Any]:
    """Return how the contest stands, as /api/v1/status shows it to anyone."""
    setup, activity = current(), Latest.activity
    uploads, practice, status = _waiting_at(ContestStatus.now().revision)
    final = status.final if status.final in PLAYED or not status.is_over else "due"
    is_rested = activity.settled_at == status.revision and (final != "due" or bool(status.final))
    return {
        "settled": is_rested and not uploads and not practice,
        "name": setup.config.ladder.name,
        "open": status.is_open,
        "deadline": setup.contest.deadline and setup.contest.deadline.isoformat(),
        "announcement": status.announcement or None,
        "final": final or None,
        "paused": status.paused or setup.disk_is_low(),
        "uploads_waiting": uploads,
        "practice_waiting": practice,
        "trials_waiting": len(activity.trials_due),
        "bots_due": len(activity.due),
        "games": activity.games,
        "upload_bytes": setup.contest.upload_mb * MB,
    }


@lru_cache(maxsize=1)
def _waiting_at(revision: int) -> tuple[int, int, ContestStatus]:
    """Count the waiting uploads and practice matches. Any change to them raises the revision."""
    uploads = Upload.objects.filter(status__in=WAITING).count()
    practice = Job.objects.filter(kind="practice", status__in=UNFINISHED).count()
    return uploads, practice, ContestStatus.now()  # last, so that it is no older than the counts
