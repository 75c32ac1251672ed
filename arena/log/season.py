"""A run's field as it has changed with each update, and which games are among the current one."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from arena.log.journal import Journal, MatchRecord
from arena.log.records import GameRecord, RunRecord

_DAMAGED_CONFIG = (LookupError, TypeError, AttributeError)


class Season:
    """A game counts if both its bots still have the code and options that they played it with."""

    def __init__(self, run: RunRecord, journal: Journal) -> None:
        self._journal = journal
        self._starts = [0, *(field.first_id for field in journal.fields)]
        self._fields = [run] + [
            replace(
                run, sandbox=one.sandbox, config=one.config, bots=one.bots, left_out=one.left_out
            )
            for one in journal.fields
        ]
        self._labels = list(map(_labels, self._fields))
        self.current = self._fields[-1]
        """`run.json` as it would be for the current field."""
        self.labels = self._labels[-1]
        """Such as `mine@2`, for each of its bots that is a submission."""
        self._variants = _variant_names(self.current)

    def counts(self, match: MatchRecord) -> bool:
        at = self._field_of(match.first_id)
        return self._is_played(match.variant, at) and all(
            self._is_current(name, at) for name in match.players
        )

    def logged_version(self, name: str) -> str | None:
        """What the log says of a bot of the current field."""
        first = self._fields[0]
        # A log that 1.0 began keeps its form until the first update.
        if first is self.current and first.versions.get("padan-arena", "").startswith("1.0."):
            return None
        unchanged = first.bots.get(name) == self.current.bots[name]
        return self.labels.get(name) or (None if unchanged else self._hashed(name, self.current))

    def games(self, log: Iterable[GameRecord], all_versions: bool) -> Iterator[GameRecord]:
        """Those that count. Or all, with each other version under a name of its own."""
        if len(self._fields) == 1:
            yield from apart_by_version(log)
            return
        rows: list[dict[str, str]] = [{} for _ in self._fields]
        for at, name, row in self._rows():
            if all_versions or row == name:
                rows[at][name] = row
        for game in log:
            at, (first, second) = self._field_of(game.id), game.players
            if first in rows[at] and second in rows[at]:
                players = rows[at][first], rows[at][second]
                if all_versions or self._is_played(game.variant, at):
                    yield game if players == game.players else replace(game, players=players)

    def earlier_labels(self) -> dict[str, str]:
        """By the names that `games` gives to other versions."""
        rows = [(row, self._labels[at].get(name)) for at, name, row in self._rows() if row != name]
        return {row: label for row, label in reversed(rows) if label}

    def planned_games(self) -> int:
        """Those that count, less those set aside."""
        journal = self._journal
        if not journal.rounds:
            return self.current.games
        aside = {number: entry.unplayed for number, entry in journal.set_aside.items()}
        counted = filter(self.counts, journal.matches)
        return sum(match.games - aside.get(match.number, 0) for match in counted)

    def is_even_by_design(self) -> bool:
        """Whether, once it is complete, all bots will have played each other equally often."""
        if not self._journal.rounds:
            return self.current.config.get("schedule") == "round-robin"
        games: Counter[frozenset[str]] = Counter()
        for match in filter(self.counts, self._journal.matches):
            games[frozenset(match.players)] += match.games
        bots = len({name for pair in games for name in pair})
        return len(games) == bots * (bots - 1) // 2 and len(set(games.values())) <= 1

    def _field_of(self, game_id: int) -> int:
        return bisect_right(self._starts, game_id) - 1

    def _is_played(self, variant: str, at: int) -> bool:
        return at == len(self._fields) - 1 or variant in self._variants

    def _is_current(self, name: str, at: int) -> bool:
        then, now = self._fields[at], self.current
        return then is now or (
            name not in now.left_out and now.bots.get(name) == then.bots.get(name)
        )

    def _rows(self) -> Iterator[tuple[int, str, str]]:
        """Each field's number, each of its bots, and the name of that version's row."""
        rows: dict[tuple[str, str], str] = {}
        taken = {name for field in self._fields for name in field.bots}
        for at, field in enumerate(self._fields):
            for name, bot in field.bots.items():
                if (name, bot.identity) not in rows:
                    _, _, number = self._labels[at].get(name, "").partition("@")
                    row = f"{name}@{number}"
                    row = row if number and row not in taken else self._hashed(name, field)
                    taken.add(row)
                    rows[name, bot.identity] = row
                yield at, name, name if self._is_current(name, at) else rows[name, bot.identity]

    @staticmethod
    def _hashed(name: str, field: RunRecord) -> str:
        return f"{name}#{field.bots[name].identity[:6]}"


def apart_by_version(log: Iterable[GameRecord]) -> Iterator[GameRecord]:
    """For a log that has lost its journal. A name's first version keeps the name."""
    firsts: dict[str, str | None] = {}

    def row(name: str, version: str | None) -> str:
        first = firsts.setdefault(name, version)
        return name if version in (first, None) else f"{name} ({version})"

    for game in log:
        if game.versions is None:
            firsts.setdefault(game.players[0])
            firsts.setdefault(game.players[1])
        elif (players := tuple(map(row, game.players, game.versions))) != game.players:
            game = replace(game, players=players)
        yield game


def _labels(field: RunRecord) -> dict[str, str]:
    with suppress(*_DAMAGED_CONFIG):
        return {
            bot["name"]: bot["bot"] for bot in field.config["bots"] if "@" in bot.get("bot", "")
        }
    return {}


def _variant_names(field: RunRecord) -> set[str]:
    with suppress(*_DAMAGED_CONFIG):
        return {variant["name"] for variant in field.config["variants"]}
    return set()
