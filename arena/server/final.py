"""The organiser's actions on the final, and how its run compares with the contest now."""

import hashlib
import json
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from arena.errors import ArenaError
from arena.log.config import PLAY_KEYS, BotSpec
from arena.log.reading import read_run
from arena.log.run_record import RunRecord
from arena.server import field, jobs, marks
from arena.server.errors import Refusal
from arena.server.home import Served
from arena.server.models import PLAYED, ContestStatus, extended
from arena.server.setup import current
from arena.text import listed


class _Action(NamedTuple):
    before: tuple[str, ...]
    after: str
    news: str


_ACTIONS = {
    "start": _Action(("",), "due", "Uploads are closed."),
    "finish": _Action(("played",), "due", "Its unfinished matches were reopened."),
    "publish": _Action(("played",), "published", "The final is published."),
    "hide": _Action(("published",), "played", "The final is hidden again."),
    "replace": _Action(("due", "played"), "replaced", "The earlier final is discarded."),
    "discard": _Action(("due", "played"), "discarded", "The final is discarded."),
}


def act(action: str, shown: str) -> str:
    with transaction.atomic():
        if shown not in ("", identity()):
            raise Refusal(409, "That page showed an earlier final. Reload it.")
        chosen = _ACTIONS.get(action)
        if chosen is None or ContestStatus.now().final not in chosen.before:
            raise Refusal(409, "That cannot be done to the final now. Reload your page.")
        ContestStatus.change(final=chosen.after)
        if chosen.after not in PLAYED:
            jobs.withdraw_files_of_the_final(timezone.now())
    return chosen.news


def stored_run() -> RunRecord | None:
    """Return the record of the final that has begun, if there is one that can be read."""
    with suppress(ArenaError, OSError):
        return read_run(current().home.final)
    return None


def identity() -> str:
    """Return a hash that tells the stored final from every other, or "" if there is none."""
    run = stored_run()
    return hashlib.sha256(f"final {run.seed}".encode()).hexdigest()[:16] if run else ""


def present_field() -> list[BotSpec]:
    """Return the bots of a final that began now."""
    house = field.house_bots() if current().config.house_plays_final else []
    return [*house, *field.entered_bots()]


def changes_since_it_began() -> list[str]:
    """Say, in sentences, how a final that began now would differ from the stored one."""
    if ContestStatus.now().final not in ("due", *PLAYED) or not (run := stored_run()):
        return []
    setup, played = current(), run.config
    before, now = ({_label_of(bot) for bot in bots} for bots in (played.bots, present_field()))
    changes = []
    if gone := sorted(before - now):
        changes.append(f"It has {listed(gone)}, which a new final would not have.")
    if new := sorted(now - before):
        changes.append(f"It lacks {listed(new)}, which a new final would have.")
    try:
        wanted = setup.config.final(played.bots, setup.context.plugins)
        keys = (*PLAY_KEYS, "stages", "limits")
        is_same = all(getattr(played, key) == getattr(wanted, key) for key in keys)
    except ArenaError:
        is_same = False
    stated = [(target.bot.name, target.points) for target in setup.config.targets]
    decided = next(iter(marks.of_the_final().values()), None)
    if ContestStatus.now().final in PLAYED and field.entered_names():
        is_same &= stated == [
            (one.beat, one.points) for one in (decided.results if decided else ())
        ]
    return changes + ["It has other settings than the config has now."] * (not is_same)


def deadline_notice() -> str:
    """Say why uploads are closed, if the deadline or an extension would have them open."""
    deadline, final = current().contest.deadline, ContestStatus.now().final
    if final not in ("due", *PLAYED) or not deadline:
        return ""
    if deadline < timezone.now() and not extended().exists():
        return ""
    steps = "hide the final and then discard it" if final == "published" else "discard the final"
    what = (
        "An extension is running" if deadline < timezone.now() else "The deadline is still to come"
    )
    return f"{what}, but uploads stay closed until you {steps}."


def matches_set_aside() -> int:
    """Count the matches of the played final that the machine's failures left unfinished."""
    with suppress(OSError, ValueError):
        return _set_aside_at(Served(current().home.final).leaderboard.stat().st_mtime_ns)
    return 0


@lru_cache(maxsize=1)
def _set_aside_at(modified: int) -> int:
    return len(json.loads(Served(current().home.final).leaderboard.read_bytes())["set_aside"])


def _label_of(bot: BotSpec) -> str:
    return bot.bot if bot.bot and bot.bot.startswith(f"{bot.name}@") else bot.name
