"""Takes a config through its stages: it asks each one's format, and seeds the next."""

import traceback
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import msgspec

from arena.errors import ArenaError, UsageError
from arena.formats.base import Format, MatchPlan
from arena.formats.builtin import format_named
from arena.formats.groups import group_name, merged, split
from arena.formats.results import Rounds
from arena.log.config import Config, Evidence, Stage
from arena.log.journal import Journal, MatchRecord
from arena.log.placings import GroupResult, StageResult
from arena.plugins.manager import Plugins
from arena.tournament.matches import Matches, MatchTally, evening_out, results_of
from arena.tournament.planners import Planner


def takes_updates(config: Config, plugins: Plugins) -> bool:
    """Tell whether the run ends in a leaderboard alone, and so can take another field."""
    return not config.stages and format_named(config.schedule, plugins).takes_updates


class StagePlanner(Planner):
    """Plans a config's rounds and stages. It keeps no state: the journal has the progress."""

    def __init__(
        self, config: Config, playing: Collection[str], journal: Journal, plugins: Plugins
    ) -> None:
        self._config, self._playing = config, set(playing)
        self._journal, self._plugins = journal, plugins

    @property
    def is_one_round(self) -> bool:
        if self._config.stages:
            return False
        try:
            return format_named(self._config.schedule, self._plugins).is_one_round
        except UsageError:  # a run of one round can be finished without its plugin
            return True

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
            return []
        earlier = [
            tally
            for tally in chain(*own[: len(own) - len(rounds)])
            if tally.match.number not in matches.dropped
        ]
        stage, groups = stages[number], split(self._seeds(), stages[number].groups)
        kind = format_named(stage.schedule, self._plugins)
        # Results are over all variants, so a format that goes by them misses an added one.
        if not kind.is_one_round and (lacking := evening_out(earlier, stage.variants)):
            if not rounds:
                return lacking
            if _is_round_of(rounds[0], lacking):
                earlier += rounds.pop(0)
        evidence = self._config.evidence
        with _failures_of(stage):
            formats = [
                kind(self._present(names), stage, results_of(earlier, evidence)) for names in groups
            ]
            results = [_rounds_of(one.names, rounds, evidence) for one in formats]
            planned = [tally.match for tally in earlier]
            plans = [
                plan
                for format, seen, seeds in zip(formats, results, groups, strict=True)
                for plan in format.plan_round(seen, seeds, planned)
            ]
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


@contextmanager
def _failures_of(stage: Stage) -> Iterator[None]:
    try:
        yield
    except ArenaError:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        is_own = Path(frame.filename).is_relative_to(Path(__file__).parents[1])
        place = "" if is_own else f" at {frame.filename}, line {frame.lineno}"
        raise ArenaError(
            f"The schedule '{stage.schedule}' failed{place}: {error!r}. Mend its plugin.",
            command_advice="The games so far are kept, and `arena resume` goes on from them.",
        ) from None


def _is_round_of(tallies: Sequence[MatchTally], plans: Sequence[MatchPlan]) -> bool:
    """Tell whether a round is those plans. Release 1.1 planned no evening-out round."""
    held = [(one.match.players, one.match.variant, one.match.games) for one in tallies]
    return held == [(plan.players, plan.variant.name, plan.games) for plan in plans]


def _rounds_of(
    names: Collection[str], rounds: Sequence[Sequence[MatchTally]], evidence: Evidence
) -> Rounds:
    """Return the results of one group's matches, round by round."""
    members = set(names)
    own = ([one for one in tallies if one.match.players[0] in members] for tallies in rounds)
    return [results_of(tallies, evidence) for tallies in own if tallies]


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
