"""Starting and resuming a run. Only this process writes the log."""

import logging
import platform
import secrets
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from arena import __version__
from arena.errors import ArenaError, UsageError
from arena.log.reading import RESULTS, RUN_FILE, GameLog, read_run
from arena.log.records import GameRecord, RunRecord
from arena.log.writing import RunWriter, create_run, require_unused
from arena.plugins.extensions import Extensions
from arena.plugins.store import arena_home
from arena.ranking.comparison import Judge, Question
from arena.sandbox.levels import level_in_force
from arena.sandbox.limits import Level
from arena.sandbox.policy import require_hidden
from arena.text import gist, shell_word
from arena.tournament.config.model import Config
from arena.tournament.entrants import Entrant, strangers
from arena.tournament.plan import Plan
from arena.tournament.pool import LocalPool, Pool, available_cores
from arena.tournament.preparing import prepared
from arena.tournament.progress import Progress
from arena.tournament.tasks import Result

logger = logging.getLogger(__name__)

_GUESSABLE_SEEDS = 2**64
_COMPARISON_BLOCK = 16
"""Pairs per batch: few, since what is played past the verdict is wasted."""


@dataclass(frozen=True)
class Venue:
    """Where the games are played. It has no effect on them."""

    workers: int | None = None
    scheduler: str | None = None
    progress: bool = False


def start(config: Config, out: Path | None, venue: Venue, question: Question | None = None) -> Path:
    """Play a new run, and return its folder. With a `question`, stop once it is answered."""
    if out:
        require_unused(out)
    hidden = _hidden(config, out or RESULTS)
    with prepared(config.bots, hidden) as entrants:
        level = _level(config.sandbox, entrants, venue, hidden)
        seed = _seed(config, entrants)
        config = replace(config, seed=seed, workers=venue.workers or config.workers)
        with _pool(level, config, entrants, venue) as pool:
            trials = pool.try_out(entrants, config.limits)
            left_out = _failures(trials)
            playing = [entrant for entrant in entrants if entrant.name not in left_out]
            extensions = Extensions()
            plan = Plan(config, playing, extensions)
            for name, reason in left_out.items():
                logger.warning("%s cannot start and is left out: %s", name, gist(reason))
            if not plan.games:
                raise ArenaError(
                    f"No match is left to play without {', '.join(left_out) or 'a pairing'}. "
                    "`arena check BOT` tests a bot step by step."
                )
            run = RunRecord(
                name=config.name,
                created=datetime.now(UTC).isoformat(timespec="seconds"),
                seed=seed,
                sandbox=level,
                versions={"padan-arena": __version__, "python": platform.python_version()},
                config=msgspec.to_builtins(config),
                bots={entrant.name: entrant.record() for entrant in entrants},
                left_out=left_out,
                games=plan.games,
                comparison=msgspec.to_builtins(question),
            )
            with create_run(out, run) as writer:
                scribe = _Scribe(writer, extensions)
                for trial in trials:
                    scribe.keep_output(trial)
                _play(run, plan, set(), pool, scribe, venue)
                return writer.folder


def resume(folder: Path, venue: Venue) -> None:
    """Play the games that the run in `folder` lacks."""
    run, config = _stored(folder)
    with RunWriter(folder) as writer:
        played = writer.mend()
        if len(played) == run.games or (run.comparison and _judge(run, folder).verdict):
            logger.info("The run in %s is already complete.", folder)
            return
        hidden = _hidden(config, folder)
        with prepared([b for b in config.bots if b.name not in run.left_out], hidden) as entrants:
            if changed := [one.name for one in entrants if one.record() != run.bots.get(one.name)]:
                raise ArenaError(
                    f"The code of {', '.join(changed)} has changed since this run began, so new "
                    "games would not match the old. Restore the code, or start a new run."
                )
            extensions = Extensions()
            plan = Plan(config, entrants, extensions)
            if plan.games != run.games:
                raise ArenaError(f"The schedule '{config.schedule}' has changed. Start a new run.")
            level = _level(config.sandbox, entrants, venue, hidden)
            with _pool(level, config, entrants, venue) as pool:
                for name, reason in _failures(pool.try_out(entrants, config.limits)).items():
                    raise ArenaError(f"{name} no longer starts here. Mend that first.", reason)
                _play(run, plan, played, pool, _Scribe(writer, extensions), venue)


class _Scribe:
    def __init__(self, writer: RunWriter, extensions: Extensions) -> None:
        self.folder = writer.folder
        self._writer, self._extensions = writer, extensions
        self._listeners = extensions.has_listeners

    def keep_output(self, result: Result) -> None:
        for name, output in result.output.items():
            self._writer.keep_output(name, output)

    def log(self, result: Result) -> None:
        self._writer.append(result.line)
        self.keep_output(result)
        if self._listeners:
            self._extensions.game_finished(_game(result))


def _play(
    run: RunRecord, plan: Plan, played: set[int], pool: Pool, scribe: _Scribe, venue: Venue
) -> None:
    try:
        if run.comparison:
            with closing(Progress(venue.progress, len(played))) as progress:
                _play_until_answered(run, plan, played, pool, scribe, progress)
            return
        with closing(Progress(venue.progress, len(played), run.games)) as progress:
            for result in pool.results(plan.batches(played)):
                scribe.log(result)
                progress.advance()
    except KeyboardInterrupt:
        logger.warning("Interrupted. To finish the run: arena resume %s", shell_word(scribe.folder))
        raise


def _play_until_answered(
    run: RunRecord, plan: Plan, played: set[int], pool: Pool, scribe: _Scribe, progress: Progress
) -> None:
    """Games are logged in the schedule's order, so the log ends exactly at the verdict."""
    judge = _judge(run, scribe.folder)
    early: dict[int, Result] = {}
    for result in pool.results(plan.batches(played, _COMPARISON_BLOCK)):
        early[result.game_id] = result
        while due := early.pop(judge.next_game, None):
            scribe.log(due)
            judge.hear(_game(due))
            progress.advance(judge.summary)
            if judge.verdict:
                return


def _judge(run: RunRecord, folder: Path) -> Judge:
    return Judge.of(run, GameLog(folder))


def _game(result: Result) -> GameRecord:
    return msgspec.json.decode(result.line, type=GameRecord)


def _stored(folder: Path) -> tuple[RunRecord, Config]:
    if (run := read_run(folder)) is None:
        raise UsageError(f"{folder} has no {RUN_FILE}, so what is left to play is not known.")
    try:
        config = msgspec.convert(run.config, Config)
    except msgspec.ValidationError as error:
        raise ArenaError(f"{folder / RUN_FILE} is damaged: {error}. Restore it.") from None
    return run, replace(config, seed=run.seed, sandbox=run.sandbox)


def _hidden(config: Config, out: Path) -> list[Path]:
    return [out, *([Path(config.file)] if config.file else [])]


def _level(wanted: Level, entrants: Sequence[Entrant], venue: Venue, hidden: list[Path]) -> Level:
    if venue.scheduler:
        return wanted  # each of the cluster's workers is asked for itself
    level = level_in_force(wanted, strangers(entrants))
    if level == "strict" and strangers(entrants):
        require_hidden([*hidden, arena_home()])
    return level


def _seed(config: Config, entrants: Sequence[Entrant]) -> int:
    if config.seed is None:
        return secrets.randbits(128)
    if config.seed < _GUESSABLE_SEEDS and strangers(entrants):
        logger.warning(
            "The seed %d could be guessed, and a bot that guesses it can work out every card. "
            "For a contest, leave the seed out: a random one is drawn and recorded.",
            config.seed,
        )
    return config.seed


def _failures(trials: list[Result]) -> dict[str, str]:
    return dict(sorted(failure for trial in trials for failure in trial.failures.items()))


@contextmanager
def _pool(
    level: Level, config: Config, entrants: Sequence[Entrant], venue: Venue
) -> Iterator[Pool]:
    pool: Pool
    if venue.scheduler:
        from arena.tournament.cluster import ClusterPool

        pool = ClusterPool(venue.scheduler, level, [entrant.program for entrant in entrants])
    else:
        pool = LocalPool(level, venue.workers or config.workers or available_cores())
    with closing(pool):
        yield pool
