"""Taking a config through its stages: asking each one's format, and seeding the next."""

import traceback
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from numbers import Integral

import msgspec

from arena.config.model import MAX_GAMES, Config
from arena.errors import ArenaError
from arena.formats.base import Format, Pairing, Rounds, Stage
from arena.formats.groups import group_name, merged, split
from arena.log.journal import Journal, MatchRecord
from arena.log.placings import GroupResult, StageResult
from arena.plugins.manager import Plugins
from arena.tournament.matches import Matches, MatchPlan, MatchTally, evening_out, results_of
from arena.tournament.planners import Planner


class _Unpaired(Format):
    """Gives the placings of a plain schedule."""

    def next_round(self, rounds: Rounds) -> Iterable[Pairing]:
        return []


def takes_updates(config: Config, plugins: Plugins) -> bool:
    """Whether its run ends in a leaderboard alone, and so can take another field."""
    if config.stages:
        return False
    kind = plugins.format(config.schedule)[1]
    return kind is None or kind.takes_updates


class StagePlanner(Planner):
    """It keeps nothing: `journal`, which the runner adds to, says how far the run has come."""

    def __init__(
        self, config: Config, playing: Collection[str], journal: Journal, plugins: Plugins
    ) -> None:
        self._config, self._playing = config, set(playing)
        self._journal, self._plugins = journal, plugins

    @property
    def is_one_round(self) -> bool:
        return not (self._config.stages or self._plugins.is_format(self._config.schedule))

    def title(self, matches: Matches) -> str:
        if self.is_one_round:
            return ""
        stage = matches.rounds[-1][0].match.stage
        number = sum(tallies[0].match.stage == stage for tallies in matches.rounds)
        return ", ".join(filter(None, [self._config.all_stages[stage].name, f"round {number}"]))

    def may_reopen(self, match: MatchRecord, matches: Matches) -> bool:
        in_last_round = match.number >= matches.rounds[-1][0].match.number
        return match.stage == len(self._journal.stages) and (in_last_round or self.is_one_round)

    def next_step(self, matches: Matches) -> list[MatchPlan] | StageResult:
        number, stages = len(self._journal.stages), self._config.all_stages
        if number == len(stages):
            return []
        since = self._journal.fields[-1].first_id if self._journal.fields else 0
        own = [one for one in matches.rounds if one[0].match.stage == number]
        rounds = [tallies for tallies in own if tallies[0].match.first_id >= since]
        if rounds and self.is_one_round:
            return []  # a schedule is asked once, and need not even be installed after that
        earlier = [
            tally
            for tally in chain(*own[: len(own) - len(rounds)])
            if tally.match.number not in matches.dropped
        ]
        stage, groups = stages[number], split(self._seeds(), stages[number].groups)
        kind = self._plugins.format(stage.schedule)[1]
        # A format sees results over all variants, so it cannot know that one has been added.
        if kind and (lacking := evening_out(earlier, stage.variants)):
            if not rounds:
                return lacking
            if _is_round_of(rounds[0], lacking):
                earlier += rounds.pop(0)
        with _failures_of(stage):
            formats = [
                (kind or _Unpaired)(self._present(names), stage, results_of(earlier))
                for names in groups
            ]
            results = [_rounds_of(one.names, rounds) for one in formats]
            if kind:
                plans = [
                    plan for pair in zip(formats, results, strict=True) for plan in _ask(*pair)
                ]
            else:
                plans = [] if rounds else list(self._lacking(stage, groups, earlier))
            if plans or takes_updates(self._config, self._plugins):
                return [plan._replace(stage=number) for plan in plans]
            return _ending(formats, results, is_last=number == len(stages) - 1)

    def _seeds(self) -> list[str]:
        if self._journal.stages:
            before = self._journal.stages[-1]
            return [placing.name for placing in before.placings[: before.advancing]]
        names = [bot.name for bot in self._config.bots]
        return self._present(names) if self._config.all_stages[0].groups > 1 else names

    def _present(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name in self._playing]

    def _lacking(
        self, stage: Stage, groups: Sequence[Sequence[str]], earlier: Iterable[MatchTally]
    ) -> Iterator[MatchPlan]:
        planned: Counter[tuple[frozenset[str], str]] = Counter()
        for match in (tally.match for tally in earlier):
            planned[frozenset(match.players), match.variant] += match.games
        # With the bots that were left out, so that none of the others becomes the challenger.
        for names in groups:
            for players in self._plugins.pairings(stage.schedule, names, stage.challengers):
                for variant in stage.variants if self._playing.issuperset(players) else ():
                    if (games := stage.games - planned[frozenset(players), variant.name]) > 0:
                        yield MatchPlan(players, variant, games, own_cards=stage.cards == "fresh")


@contextmanager
def _failures_of(stage: Stage) -> Iterator[None]:
    try:
        yield
    except ArenaError:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = "" if frame.filename == __file__ else f" at {frame.filename}, line {frame.lineno}"
        raise ArenaError(
            f"The schedule '{stage.schedule}' failed{place}: {error!r}. Mend its plugin.",
            command_advice="The games so far are kept, and `arena resume` goes on from them.",
        ) from None


def _ask(format: Format, rounds: Rounds) -> Iterator[MatchPlan]:
    names, stage = set(format.names), format.stage
    for pairing in format.next_round(rounds) if len(names) > 1 else ():
        if isinstance(pairing, str):
            raise ValueError("it gave a name, where a list of pairs is wanted")
        first, second, games = Pairing(*pairing)
        if first == second or not {first, second} <= names:
            raise ValueError(f"it paired {first!r} with {second!r}")
        games = stage.games if games is None else games
        if not isinstance(games, Integral) or games % 2 or not 0 < int(games) <= MAX_GAMES:
            raise ValueError(f"it asked for {games!r} games, and they come in pairs")
        for variant in stage.variants:
            yield MatchPlan((first, second), variant, int(games), own_cards=True)


def _is_round_of(tallies: Sequence[MatchTally], plans: Sequence[MatchPlan]) -> bool:
    """False where release 1.1, which evened out nothing, has planned the round."""
    held = [(one.match.players, one.match.variant, one.match.games) for one in tallies]
    return held == [(plan.players, plan.variant.name, plan.games) for plan in plans]


def _rounds_of(names: Collection[str], rounds: Sequence[Sequence[MatchTally]]) -> Rounds:
    """As one group has seen them."""
    members = set(names)
    own = ([one for one in tallies if one.match.players[0] in members] for tallies in rounds)
    return [results_of(tallies) for tallies in own if tallies]


def _ending(formats: Sequence[Format], results: Sequence[Rounds], is_last: bool) -> StageResult:
    stage, groups = formats[0].stage, []
    for number, (format, rounds) in enumerate(zip(formats, results, strict=True)):
        placings, bracket = tuple(format.placings(rounds)), tuple(format.bracket(rounds))
        group = GroupResult(group_name(number, len(formats)), placings, bracket)
        # Through JSON, since the journal must be able to read what a plugin has made.
        groups.append(msgspec.json.decode(msgspec.json.encode(group), type=GroupResult))
        if sorted(placing.name for placing in placings) != sorted(format.names):
            raise ValueError("its placings do not name each bot once")
    advancing = 0 if is_last else sum(len(group.placings[: stage.advance]) for group in groups)
    placings = merged(groups, list(chain(*chain(*results))), advancing)
    return StageResult(
        stage.name, stage.schedule, str(formats[0].tie_breaks), tuple(groups), placings, advancing
    )
