"""A run's field as it has changed with each update, and which games are among the current one."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from arena.game import derive_seed
from arena.limits import Level, Limits
from arena.log.config import BotSpec
from arena.log.journal import EntrantRecord, FieldRecord, Journal, MatchRecord
from arena.log.records import GameRecord
from arena.log.run_record import BotRecord, RunRecord


class _Version(NamedTuple):
    bot: BotRecord
    label: str | None


class _History:
    """What one name has stood for, from each game id on. None while it was not in the field."""

    def __init__(self) -> None:
        self._starts = [0]
        self.versions: list[_Version | None] = [None]

    def add(self, first_id: int, version: _Version | None) -> None:
        if version != self.versions[-1]:
            self._starts.append(first_id)
            self.versions.append(version)

    def bot_at(self, game_id: int) -> BotRecord | None:
        version = self.versions[bisect_right(self._starts, game_id) - 1]
        return version.bot if version else None


class _Period(NamedTuple):
    """What holds for the games from `first_id` on, until the next period."""

    first_id: int
    conditions: tuple[Limits, Level]
    salt: str = ""


class Season:
    """Says which games count: those of the current bots, variants, limits and sandbox."""

    def __init__(self, run: RunRecord, journal: Journal) -> None:
        self._first, self._journal = run, journal
        self._histories: defaultdict[str, _History] = defaultdict(_History)
        self._changes = self.last_change = 0
        """The id of the first game since the field last changed."""
        self.current = run
        """`run.json` as it would be for the current field."""
        self._periods = [_Period(0, (run.config.limits, run.sandbox))]
        self._take_field(0)
        self.follow_journal()

    def follow_journal(self) -> None:
        entrants: dict[str, EntrantRecord] = {}
        for change in self._journal.fields[self._changes :]:
            self.last_change = change.first_id
            if isinstance(change, EntrantRecord):
                entrants[change.name] = change
                label = _labels([change.spec]).get(change.name)
                version = _Version(change.bot, label) if change.bot else None
                self._histories[change.name].add(change.first_id, version)
            else:
                entrants = {}
                kept = {key: getattr(change, key) for key in ("sandbox", "bots", "left_out")}
                self.current = replace(self._first, config=change.config, **kept)
                self._take_field(change.first_id)
                self._begin_period(change)
        self._changes = len(self._journal.fields)
        self.current = _with_entrants(self.current, entrants) if entrants else self.current
        self.labels = _labels(self.current.config.bots)
        """The version of each current bot that is a submission, such as `mine@2`."""
        self.variants = {variant.name for variant in self.current.config.variants}

    def counts(self, match: MatchRecord) -> bool:
        return match.first_id >= self.last_change or (
            match.variant in self.variants
            and not self.earlier_limits_at(match.first_id)
            and all(self.is_current(one, self.bot_at(one, match.first_id)) for one in match.players)
        )

    def earlier_limits_at(self, game_id: int) -> int:
        """Number the limits and sandbox of a game: 0 for the current ones, others from 1."""
        if (own := self._period_at(game_id).conditions) == self._periods[-1].conditions:
            return 0
        return 1 + [period.conditions for period in self._periods].index(own)

    def under_earlier_limits(self) -> list[range]:
        """Return the ids of the games played under other limits, or another sandbox."""
        return [
            range(period.first_id, following.first_id)
            for period, following in pairwise(self._periods)
            if period.conditions != self._periods[-1].conditions
        ]

    def seed_at(self, seed: int, game_id: int) -> int:
        salt = self._period_at(game_id).salt
        return derive_seed("update", seed, salt) if salt else seed

    def bot_at(self, name: str, game_id: int) -> BotRecord | None:
        return self._histories[name].bot_at(game_id)

    def is_current(self, name: str, bot: BotRecord | None) -> bool:
        return name not in self.current.left_out and self.current.bots.get(name) == bot

    def logged_version(self, name: str) -> str | None:
        """Return the version that the log names for a bot of the current field."""
        first, bot = self._first, self.current.bots[name]
        # A log that 1.0 began keeps its form until the first update.
        if not self._changes and first.release == "1.0":
            return None
        return self.labels.get(name) or (
            None if first.bots.get(name) == bot else _hashed(name, bot)
        )

    def games(self, log: Iterable[GameRecord], all_versions: bool) -> Iterator[GameRecord]:
        """Yield the games that count, or all, with other versions and limits named apart."""
        if not self._changes:
            yield from apart_by_version(log) if all_versions else log
            return
        rows: dict[tuple[str, BotRecord | None], str] = {
            (name, version.bot): row
            for name, version, row in self._rows()
            if all_versions or row == name
        }
        for game in log:
            is_latest = game.id >= self.last_change
            if is_latest and self.current.bots.keys() >= set(game.players):
                yield game
                continue
            limits = self.earlier_limits_at(game.id)
            if all_versions or (game.variant in self.variants and not limits):
                first, second = (rows.get((one, self.bot_at(one, game.id))) for one in game.players)
                if first and second:
                    mark = f" (limits {limits})" if limits else ""
                    yield replace(game, players=(first + mark, second + mark))

    def earlier_labels(self) -> dict[str, str]:
        """Return the versions that are no longer current, by the names that `games` gives them."""
        rows = [(row, version.label) for name, version, row in self._rows() if row != name]
        return {row: label for row, label in reversed(rows) if label}

    def planned_games(self) -> int:
        """Count the planned games that count, less those set aside."""
        journal = self._journal
        if not journal.rounds:
            return self.current.games
        aside = {number: entry.unplayed for number, entry in journal.set_aside.items()}
        counted = filter(self.counts, journal.matches)
        return sum(match.games - aside.get(match.number, 0) for match in counted)

    def is_even_by_design(self) -> bool:
        """Tell whether all bots will have played each other equally often in the end."""
        if not self._journal.rounds:
            return self.current.config.schedule == "round-robin"
        games: Counter[frozenset[str]] = Counter()
        for match in filter(self.counts, self._journal.matches):
            games[frozenset(match.players)] += match.games
        bots = len({name for pair in games for name in pair})
        return len(games) == bots * (bots - 1) // 2 and len(set(games.values())) <= 1

    def _period_at(self, game_id: int) -> _Period:
        return self._periods[bisect_right(self._periods, game_id, key=lambda one: one.first_id) - 1]

    def _begin_period(self, change: FieldRecord) -> None:
        before, now = self._periods[-1].conditions, (change.config.limits, change.sandbox)
        if change.keeps_games:
            self._periods = [
                one._replace(conditions=now) if one.conditions == before else one
                for one in self._periods
            ]
        self._periods.append(_Period(change.first_id, now, change.salt))

    def _take_field(self, first_id: int) -> None:
        bots, labels = self.current.bots, _labels(self.current.config.bots)
        for name in [*self._histories, *bots]:
            version = _Version(bots[name], labels.get(name)) if name in bots else None
            self._histories[name].add(first_id, version)

    def _rows(self) -> Iterator[tuple[str, _Version, str]]:
        """Yield each name, each of its versions, and the name of that version's row."""
        taken = set(self._histories)
        for name, history in self._histories.items():
            rows: dict[str, str] = {}
            for version in filter(None, history.versions):
                bot = version.bot
                if bot.identity not in rows:
                    number = (version.label or "").partition("@")[2]
                    row = f"{name}@{number}"
                    rows[bot.identity] = row if number and row not in taken else _hashed(name, bot)
                    taken.add(rows[bot.identity])
                yield name, version, name if self.is_current(name, bot) else rows[bot.identity]


def apart_by_version(log: Iterable[GameRecord]) -> Iterator[GameRecord]:
    """Give each version a name of its own, in a log without a journal. The first keeps its name."""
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


def _hashed(name: str, bot: BotRecord) -> str:
    return f"{name}#{bot.identity[:6]}"


def _with_entrants(field: RunRecord, entrants: dict[str, EntrantRecord]) -> RunRecord:
    specs = [spec for spec in field.config.bots if spec.name not in entrants]
    specs += [one.spec for one in entrants.values() if one.spec]
    bots = {name: bot for name, bot in field.bots.items() if name not in entrants}
    bots |= {name: one.bot for name, one in entrants.items() if one.bot}
    left_out = {name: why for name, why in field.left_out.items() if name not in entrants}
    config = replace(field.config, bots=tuple(specs))
    return replace(field, config=config, bots=bots, left_out=left_out)


def _labels(specs: Iterable[BotSpec | None]) -> dict[str, str]:
    return {spec.name: spec.bot for spec in specs if spec and spec.bot and "@" in spec.bot}
