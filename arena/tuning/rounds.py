"""Plays a tuning's rounds. Each is a gauntlet on new cards, which all its candidates share."""

import dataclasses
import logging
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import msgspec
from msgspec.structs import replace

from arena.building.adapting import imports_of
from arena.context import Context
from arena.errors import ArenaError
from arena.execution.trials import try_out
from arena.files import private_folder
from arena.game import derive_seed
from arena.log.config import BotSpec, Config
from arena.log.reading import GameLog, read_run
from arena.log.writing import has_begun, new_folder, require_unused
from arena.progress import Progress
from arena.ranking.comparison import Outcome, outcomes_of_pair
from arena.ranking.intervals import Estimate, Ratio
from arena.ranking.matched_deals import pairs_of
from arena.ranking.results import read_results
from arena.ranking.standings import Leaderboard
from arena.text import shell_word
from arena.tournament import runs, seeds
from arena.tournament.own_store import with_own_store
from arena.tournament.playing import RunOptions, pool_for, prepared, require_not_a_servers
from arena.tuning.folder import CONFIRMATION, DUEL, TuningSetup, read_setup, write_setup
from arena.tuning.parameters import declared_type, read_parameter
from arena.tuning.result import Tuning
from arena.tuning.search import Options, Round, Search

logger = logging.getLogger(__name__)

_DEFAULTS = "its defaults"


def start(
    config: Config,
    ranges: Mapping[str, str],
    out: Path | None,
    options: RunOptions,
    context: Context,
) -> Tuning:
    """Begin a tuning and play it. `config` has the bot, its opponent, and the budget as `games`."""
    if out:
        require_not_a_servers(out, options)
        require_unused(out)
    with prepared(config, config.bots, out or context.results, options, context) as field:
        bot, opponent = field.entrants
        first_run = partial(_seed_of, "round-01")
        seed = seeds.dealing_seed(config.seed, field.entrants, context.store, (), first_run)
        files = imports_of(bot.code).own_files
        parameters = [
            read_parameter(name, text, declared_type(name, files)) for name, text in ranges.items()
        ]
        first = (
            Search(parameters, config.games, derive_seed(seed), duels=True).next_round().candidates
        )
        trials = [
            replace(bot, name=str(at), options=bot.options | one) for at, one in enumerate(first)
        ]
        with pool_for(field, config, options) as pool:
            others = replace(opponent, name=""), replace(bot, name=_DEFAULTS)
            failures = try_out(pool, [*trials, *others], config.limits).failures
    tries_defaults = failures.pop(_DEFAULTS, None) is None
    if "" in failures:
        raise ArenaError(f"{opponent.name} cannot start.", failures[""])
    if len(failures) == len(trials):
        example = _described(trials[0].options)
        raise ArenaError(f"{bot.name} cannot start with options such as {example}.", failures["0"])
    setup = TuningSetup(
        config=replace(config, seed=None),
        seed=str(seed),
        digests=(bot.record().digest, opponent.record().digest),
        parameters=tuple(parameters),
        budget=config.games,
        tries_defaults=tries_defaults,
    )
    folder = private_folder(out or new_folder("tune", context.results))
    write_setup(folder, setup)
    context.vetting.note_new_run(config, folder)
    logger.info("Searching %s.", "; ".join(map(str, parameters)))
    return resume(folder, options, context)


def resume(folder: Path, options: RunOptions, context: Context) -> Tuning:
    """Play a tuning to its end. The rounds that have been played are only read."""
    context = with_own_store(folder / "round-01", context)
    with closing(Progress(options.progress)) as progress:
        return _Rounds(folder, options, context, progress).finish()


class _Rounds:
    def __init__(
        self, folder: Path, options: RunOptions, context: Context, progress: Progress
    ) -> None:
        self._folder, self._setup, self._context = folder, read_setup(folder), context
        self._bot, self._opponent = self._setup.config.bots
        self._progress, self._earlier_games, self._shown = progress, 0, 0
        self._doing = ""
        self._options = dataclasses.replace(
            options, progress=False, watch=self._watch, part_of=folder
        )

    def finish(self) -> Tuning:
        setup = self._setup
        search = Search(
            setup.parameters, setup.budget, derive_seed(setup.seed), setup.tries_defaults
        )
        self._progress.expect(setup.budget)
        for number in range(1, search.rounds + 1):
            self._doing = f"round {number} of {search.rounds} "
            run = self._play(f"round-{number:02}", search.next_round())
            if number == 1:
                self._require_a_whole_game(run)
            search.hear(*self._results(run))
        gain, chosen = None, search.winner
        if setup.tries_defaults:
            self._doing = "against the defaults "
            gain = self._gain(self._play(DUEL, search.duel()))
            chosen = chosen if gain.low is not None and gain.low > 0 else {}
        searched, self._doing = self._earlier_games, "confirming the winner "
        run = self._play(CONFIRMATION, Round([chosen], 2 * ((setup.budget - searched) // 2)))
        (winner,) = self._candidates(run)
        board = Leaderboard.of(read_results([run]), self._context.plugins.rating_system)
        (row,) = (one for one in board.standings if one.name == winner.name)
        assert row.margin
        return Tuning(
            bot=self._bot.name,
            opponent=self._opponent.name,
            options=winner.options,
            entry=msgspec.to_builtins(replace(winner, name=self._bot.name.removesuffix(" (A)"))),
            margin=row.margin,
            win_rate=row.win_rate,
            games=row.games,
            faults=row.faults,
            candidates=search.tried,
            search_games=searched,
            folder=str(self._folder),
            keeps_defaults=not chosen,
            gain=gain,
        )

    def _play(self, name: str, planned: Round) -> Path:
        run = self._folder / name
        if has_begun(run):
            try:
                runs.resume(run, self._options, self._context)
            except ArenaError:
                self._require_same_code()  # a run's own advice for that does not suit a tuning
                raise
        else:
            self._require_same_code()
            runs.start(self._config(name, planned), run, self._options, self._context)
        self._earlier_games += sum(1 for _ in GameLog(run))
        self._watch(0, 0)
        return run

    def _config(self, name: str, planned: Round) -> Config:
        bot, opponent = self._bot, self._opponent
        candidates = [
            replace(bot, name=f"{at}: {_described(one)}", options=bot.options | one)
            for at, one in enumerate(planned.candidates, 1)
        ]
        return replace(
            self._setup.config,
            name=f"tuning {bot.name}, {name}",
            bots=(*candidates, opponent),
            schedule="gauntlet",
            challengers=(opponent.name,),
            games=planned.games,
            seed=_seed_of(name, self._setup.seed),
        )

    def _candidates(self, run: Path) -> Sequence[BotSpec]:
        """Return a run's candidates as they were played, whatever Optuna would suggest today."""
        record = read_run(run)
        assert record
        return list(record.config.bots[:-1])

    def _outcomes(self, log: GameLog) -> Iterator[tuple[str, int, Sequence[Outcome]]]:
        """Yield each pair's candidate, its number, and how its games went for that candidate."""
        for pair in pairs_of(log):
            (name,) = set(pair[0].players) - {self._opponent.name}
            yield name, pair[0].pair, outcomes_of_pair(*pair, name)

    def _results(self, run: Path) -> tuple[list[tuple[Options, float, float]], int]:
        """Return what `Search.hear` takes. Forfeits weigh as in `compare`, so never look good."""
        leads, deals = defaultdict[str, float](float), defaultdict[str, float](float)
        log = GameLog(run)
        for name, _, outcomes in self._outcomes(log):
            for outcome in outcomes:
                leads[name] += outcome.margin * outcome.deals
                deals[name] += outcome.deals
        names = [one.name for one in self._setup.parameters]
        return [
            ({key: one.options[key] for key in names}, round(leads[one.name]), deals[one.name])
            for one in self._candidates(run)
        ], log.games

    def _gain(self, duel: Path) -> Estimate:
        """Return the winner's margin less that of the defaults, over the cards that both played."""
        margins: defaultdict[str, dict[int, float]] = defaultdict(dict)
        for name, pair, outcomes in self._outcomes(GameLog(duel)):
            lead = sum(one.margin * one.deals for one in outcomes)
            margins[name][pair] = lead / sum(one.deals for one in outcomes)
        winner, defaults = (margins[one.name] for one in self._candidates(duel))
        gains = [winner[pair] - defaults[pair] for pair in sorted(winner.keys() & defaults.keys())]
        if len(gains) < 2:
            return Estimate.of(sum(gains))
        variance = statistics.variance(gains) / len(gains)
        return Ratio(statistics.fmean(gains), variance, len(gains)).interval() or Estimate.of(0)

    def _require_a_whole_game(self, run: Path) -> None:
        """Raise if every game was forfeited, since the search would have nothing to go by."""
        games = iter(GameLog(run))
        first = next(games, None)
        if first and first.fault and all(game.fault for game in games):
            raise ArenaError(
                f"Every game of the first round was forfeited, the first by "
                f"{first.players[first.fault.seat]}. Mend the bot or narrow the ranges, and tune "
                "afresh.",
                first.fault.detail,
            )

    def _require_same_code(self) -> None:
        config = self._setup.config
        with prepared(config, config.bots, self._folder, self._options, self._context) as field:
            for entrant, digest in zip(field.entrants, self._setup.digests, strict=True):
                if entrant.record().digest != digest:
                    raise ArenaError(
                        f"The code of {entrant.name} has changed since this tuning began. Restore "
                        f"it and run `arena resume {shell_word(self._folder)}`, or tune afresh."
                    )

    def _watch(self, played: int, planned: int) -> None:
        while self._shown < self._earlier_games + played:
            self._shown += 1
            self._progress.advance(lambda: self._doing)


def _seed_of(round_name: str, seed: int | str) -> int:
    return derive_seed("tuning", seed, round_name)


def _described(options: Options) -> str:
    return " ".join(f"{key}={value}" for key, value in options.items()) or _DEFAULTS
