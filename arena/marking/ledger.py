"""Keeps `$ARENA_HOME/marks.json`: every decided attempt, so that none is made twice."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.catalog.store import Store
from arena.files import lock, write_private
from arena.log.config import Config
from arena.log.marking import Attempt, Mark
from arena.log.reading import stored_json
from arena.log.run_record import RunRecord

_FILE = "marks.json"


class _Entry(Struct, frozen=True):
    submission: str
    """The name that the bot was submitted under, or empty if it was not submitted."""
    identity: str
    attempt: Attempt


class _Ledger(Struct):
    format: Literal[1] = 1
    tests: dict[str, list[_Entry]] = {}
    """By a hash of the cards, the opponent, the rules and the limits."""


def with_earlier_attempts(run: RunRecord, store: Store) -> Config:
    """Return the run's config, with what is known of each bot's code and of its other versions."""
    marking, tests, submissions = run.config.marking, _read(store).tests, _submissions(run)
    assert marking

    def informed(mark: Mark) -> Mark:
        entries = tests.get(_key(run, mark), [])
        # A bot that has got an alias since keeps its attempts.
        names = {one.submission: store.present_name(one.submission) for one in entries}
        decided, earlier = {}, {}
        for bot in marking.bots:
            own = [one for one in entries if names[one.submission] == submissions.get(bot)]
            if same := [one for one in (*own, *entries) if one.identity == run.bots[bot].identity]:
                decided[bot] = same[0].attempt
            elif own:
                earlier[bot] = tuple(one.attempt for one in own)
        return replace(mark, decided=decided, earlier=earlier)

    marks = tuple(map(informed, marking.marks))
    return replace(run.config, marking=replace(marking, marks=marks))


def record(run: RunRecord, attempts: dict[tuple[str, str], Attempt], store: Store) -> None:
    """Add the run's decided attempts, which are by bot and opponent, unless they are there."""
    assert run.config.marking
    keys = {mark.opponent: _key(run, mark) for mark in run.config.marking.marks}
    submissions = _submissions(run)
    with _changing(store) as ledger:
        for (bot, opponent), attempt in attempts.items():
            entries = ledger.tests.setdefault(keys[opponent], [])
            whose = submissions.get(bot, ""), run.bots[bot].identity
            is_new = all((one.submission, one.identity) != whose for one in entries)
            if is_new and attempt.passed is not None:
                entries.append(_Entry(*whose, attempt))


def forget(submission: str, store: Store) -> None:
    if (store.home / _FILE).exists():
        with _changing(store) as ledger:
            for entries in ledger.tests.values():
                entries[:] = [one for one in entries if one.submission != submission]


def _submissions(run: RunRecord) -> dict[str, str]:
    labels = {bot.name: bot.bot or "" for bot in run.config.bots}
    return {name: label.partition("@")[0] for name, label in labels.items() if "@" in label}


def _key(run: RunRecord, mark: Mark) -> str:
    variants = sorted(run.config.variants, key=lambda variant: variant.name)
    parts = [str(run.seed), run.bots[mark.opponent].identity, variants, run.config.limits]
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]


def _read(store: Store) -> _Ledger:
    mend = "Restore it from a backup, or delete it, and every bot is marked as if it were new."
    try:
        with stored_json(store.home / _FILE, mend) as text:
            return msgspec.json.decode(text, type=_Ledger)
    except FileNotFoundError:
        return _Ledger()


@contextmanager
def _changing(store: Store) -> Iterator[_Ledger]:
    with lock(store.home):
        yield (ledger := _read(store))
        write_private(store.home / _FILE, msgspec.json.encode(ledger))
