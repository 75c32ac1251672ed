"""Which entrants of different runs are one bot, and so get one row."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence

from arena.log.run_record import RunRecord

logger = logging.getLogger(__name__)

_Key = tuple[str, str]
"""An identity, and what tells apart two bots that share it."""


def row_names(runs: Sequence[RunRecord | None]) -> list[dict[str, str]]:
    """Return, for each run, the name of each entrant's row.

    The same code with the same options is one bot, whatever a run called it. Two stay apart if
    a run has entered both, or if they were asked for as different bots, as two students' are.
    """
    keys = _keys(runs)
    first_names: dict[_Key, str] = {}
    merged: dict[tuple[str, str], None] = {}
    for run_keys in keys:
        for name, key in run_keys.items():
            if first_names.setdefault(key, name) != name:
                merged[name, first_names[key]] = None
    identities: defaultdict[str, set[str]] = defaultdict(set)
    for (identity, _), name in first_names.items():
        identities[name].add(identity)
    for name, first in merged:
        logger.warning(
            "'%s' is the same bot as '%s' of another run. They share a row.", name, first
        )
    for name in sorted(name for name, different in identities.items() if len(different) > 1):
        logger.warning(
            "'%s' has different code or options in these runs. Each version is ranked apart, "
            "with its hash after the name.",
            name,
        )
    rows = {
        key: f"{name}#{key[0][:6]}" if len(identities[name]) > 1 else name
        for key, name in first_names.items()
    }
    return [{name: rows[key] for name, key in run_keys.items()} for run_keys in keys]


def _keys(runs: Sequence[RunRecord | None]) -> list[dict[str, _Key]]:
    fields = [_entrants(run) if run else {} for run in runs]
    entered_twice = set()
    origins: defaultdict[str, set[str]] = defaultdict(set)
    for entrants in fields:
        counts = Counter(identity for identity, _ in entrants.values())
        entered_twice |= {identity for identity, times in counts.items() if times > 1}
        for identity, origin in entrants.values():
            origins[identity].update(filter(None, [origin]))

    def key(name: str, identity: str, origin: str) -> _Key:
        if identity in entered_twice:
            return identity, name
        return identity, (origin or name) if len(origins[identity]) > 1 else ""

    return [{name: key(name, *known) for name, known in entrants.items()} for entrants in fields]


def _entrants(run: RunRecord) -> dict[str, tuple[str, str]]:
    """Return each name's identity, and the bot of the catalog that was asked for, if any."""
    origins = {spec.name: (spec.bot or "").partition("@")[0] for spec in run.config.bots}
    return {
        name: (bot.identity, origins.get(name, ""))
        for name, bot in run.bots.items()
        if name not in run.left_out
    }
