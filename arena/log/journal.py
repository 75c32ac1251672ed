"""`journal.jsonl`: each match before it is played, and all else that happens to a run."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from arena.errors import ArenaError
from arena.game import Rules
from arena.limits import Level
from arena.log.config import BotSpec, Config
from arena.log.files import JOURNAL_FILE, open_log, require_plain
from arena.log.placings import StageResult
from arena.log.reading import refuse_newer_format
from arena.log.records import Count
from arena.log.run_record import BotRecord, RunRecord
from arena.log.writing import append_whole, drop_tail, open_to_append
from arena.text import shorten

_Positive = Annotated[int, Meta(gt=0, lt=2**53)]


class _RoundHeading(Struct, frozen=True, tag_field="type", tag="round"):
    """The heading of a round's matches, by which a round that was not written whole is told."""

    format: Literal[1]
    matches: _Positive


class MatchRecord(Struct, frozen=True, gc=False, tag_field="type", tag="match"):
    """A match as the journal keeps it.

    Game `first_id + n` is on the cards of pair `first_pair + n // 2`, and `players[n % 2]` has seat
    0.
    """

    number: Count
    players: tuple[str, str]
    variant: str
    rules: Rules
    games: _Positive
    first_id: Count
    first_pair: Count
    batch_pairs: _Positive
    """How many pairs one process of a bot plays. It decides the games of one that keeps state."""
    own_cards: bool = False
    """Whether no other match has its cards. Its processes may then go on to other matches."""
    stage: Count = 0

    @property
    def ids(self) -> range:
        return range(self.first_id, self.first_id + self.games)

    def pair_of(self, game_id: int) -> int:
        return self.first_pair + (game_id - self.first_id) // 2

    def players_of(self, game_id: int) -> tuple[str, str]:
        first, second = self.players
        return (second, first) if (game_id - self.first_id) % 2 else (first, second)


class Replay(Struct, frozen=True, tag_field="type", tag="replay"):
    """A note that the machine failed during a batch, which is played again from `game`."""

    match: Count
    game: Count
    reason: str


class SetAside(Struct, frozen=True, tag_field="type", tag="set-aside"):
    """A match that kept failing, so that the run went on without the rest of it."""

    match: Count
    players: tuple[str, str]
    variant: str
    unplayed: Count
    reason: str


class Reopened(Struct, frozen=True, tag_field="type", tag="reopened"):
    """A note that `resume` gave a match that was set aside another try."""

    match: Count


class FieldRecord(Struct, frozen=True, tag_field="type", tag="field"):
    """The config and bots as `arena update` read them. They replace those of `run.json`."""

    first_id: Count
    """The id of the first game that is planned after it."""
    time: str
    sandbox: Level
    config: Config
    bots: dict[str, BotRecord]
    left_out: dict[str, str]
    salt: str = ""
    """Text that is mixed with the run's seed to deal the matches that follow, if not empty."""
    keeps_games: bool = True
    """Whether games under the limits and sandbox before it go on counting, as in release 1.1."""

    @classmethod
    def of(cls, run: RunRecord, first_id: int, salt: str = "") -> "FieldRecord":
        config = replace(run.config, seed=None)  # that stays in run.json alone
        return cls(first_id, run.created, run.sandbox, config, run.bots, run.left_out, salt, False)


class EntrantRecord(Struct, frozen=True, tag_field="type", tag="entrant"):
    """A note that one entrant of a ladder has come, changed or gone."""

    first_id: Count
    time: str
    name: str
    spec: BotSpec | None
    """Its entry under the config's `bots`. With `bot`, None for one that has gone."""
    bot: BotRecord | None


Incident = Replay | SetAside | Reopened | FieldRecord | EntrantRecord | StageResult
_decode = msgspec.json.Decoder(_RoundHeading | MatchRecord | Incident).decode


@dataclass
class Journal:
    """What a run's journal says. It is empty for a run that has none."""

    rounds: list[list[MatchRecord]] = field(default_factory=list)
    replays: list[Replay] = field(default_factory=list)
    set_aside: dict[int, SetAside] = field(default_factory=dict)
    fields: list[FieldRecord | EntrantRecord] = field(default_factory=list)
    stages: list[StageResult] = field(default_factory=list)
    whole_bytes: int = 0
    """Its length, without a last line or round that was cut short."""

    @property
    def matches(self) -> Iterator[MatchRecord]:
        return chain(*self.rounds)

    @property
    def games(self) -> int:
        return self.rounds[-1][-1].ids.stop if self.rounds else 0

    @property
    def is_of_a_ladder(self) -> bool:
        return any(isinstance(change, EntrantRecord) for change in self.fields)

    @property
    def updates(self) -> int:
        return sum(isinstance(change, FieldRecord) for change in self.fields)

    def note(self, incident: Incident) -> None:
        if isinstance(incident, Replay):
            self.replays.append(incident)
        elif isinstance(incident, SetAside):
            self.set_aside[incident.match] = incident
        elif isinstance(incident, FieldRecord | EntrantRecord):
            self.fields.append(incident)
        elif isinstance(incident, StageResult):
            self.stages.append(incident)
        else:
            self.set_aside.pop(incident.match, None)


def read_journal(folder: Path, so_far: Journal | None = None) -> Journal:
    """Read a run's journal. With `so_far`, read only what has been added, into that."""
    path, journal = folder / JOURNAL_FILE, so_far or Journal()
    begun: list[MatchRecord] = []
    expected, offset, next_id = 0, journal.whole_bytes, journal.games
    next_number = journal.rounds[-1][-1].number + 1 if journal.rounds else 0
    with suppress(FileNotFoundError, NotADirectoryError), open_log(path) as file:
        if offset:
            file.seek(offset)
        for line, text in enumerate(file, 1):
            offset += len(text)
            try:
                entry = _decode(text.removeprefix(b"\xef\xbb\xbf")) if text.strip() else None
                if entry and isinstance(entry, MatchRecord) != bool(expected):
                    raise ValueError("a round has another number of matches than it says")
                if isinstance(entry, MatchRecord):
                    if (entry.number, entry.first_id) != (next_number, next_id):
                        raise ValueError("a match does not follow on from the one before")
                    next_number, next_id = entry.number + 1, entry.ids.stop
            except (msgspec.DecodeError, ValueError, RecursionError) as error:
                refuse_newer_format(text, path)
                if not text.endswith(b"\n") and text.count(b'"type"') <= 1:
                    break
                raise ArenaError(
                    f"{path}, line {line} is damaged: {shorten(str(error), 200)}. Restore it.",
                    command_advice="For a schedule that was never updated you may instead delete "
                    "the file: `arena resume` writes it again.",
                ) from None
            if isinstance(entry, _RoundHeading):
                begun, expected = [], entry.matches
            elif isinstance(entry, MatchRecord):
                begun.append(entry)
                if not (expected := expected - 1):
                    journal.rounds.append(begun)
            elif entry:
                journal.note(entry)
            if not expected:
                journal.whole_bytes = offset
    return journal


def lost_journal(folder: Path) -> ArenaError:
    return ArenaError(
        f"{folder / JOURNAL_FILE} is missing or cut short, so it is not known which games count. "
        "Restore it from a backup. To rank every game without it, each version on its own, "
        "use `arena leaderboard --all-versions`."
    )


class JournalWriter:
    """Adds entries to a journal, each on disk before it returns. Hold the `RunWriter` first."""

    def __init__(self, folder: Path, journal: Journal) -> None:
        """Open the file, whose present content is `journal`. That is then kept up to date."""
        self.journal, self._path = journal, folder / JOURNAL_FILE
        self._path.touch(0o600)
        self._fd = open_to_append(require_plain(self._path))
        drop_tail(self._fd, journal.whole_bytes, self._path)

    def add_round(self, matches: Sequence[MatchRecord]) -> None:
        self._write([_RoundHeading(1, len(matches)), *matches])
        self.journal.rounds.append(list(matches))

    def add(self, incident: Incident) -> None:
        self._write([incident])
        self.journal.note(incident)

    def close(self) -> None:
        os.close(self._fd)

    def _write(self, entries: Sequence[Struct]) -> None:
        append_whole(self._fd, msgspec.json.Encoder().encode_lines(entries), self._path, sync=True)
