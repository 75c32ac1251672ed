"""Plays the editor's code against a house bot. It is installed just as an upload is."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from time import monotonic

from arena.catalog.entrants import Entrant
from arena.errors import ArenaError, UsageError
from arena.execution.events import BotPrinted, Event, GamePlayed, TaskBlocked, TaskLost
from arena.execution.tasks import Batch
from arena.execution.worker import Worker
from arena.game import Variant
from arena.log.files import GAMES_FILE
from arena.log.output import OutputWriter
from arena.log.reading import GameLog, decode_game
from arena.log.records import Fault, GameRecord, last_deal
from arena.report.faults import locate_fault
from arena.sandbox.failures import SandboxFailure
from arena.server import field
from arena.server.background.shared import OutOfTime, Shared, Stopped
from arena.server.game_list import GameListWriter
from arena.server.home import Served
from arena.server.jobs import PRACTICE_SECONDS, TRY_GAMES, TRY_SECONDS, TRY_VERSION, tries
from arena.server.models import Job
from arena.server.setup import current
from arena.submissions.check.advice import CheckFailure, advice_for
from arena.submissions.check.mistakes import misspelt_method
from arena.temporary import TemporaryFolder


def play_try(shared: Shared, job: Job) -> str:
    """Play a try into its folder, up to the code's first forfeit. Return a note for its page."""
    config, began = shared.setup.config.ladder, monotonic()
    name, opponent, variant = job.subjects
    games: list[GameRecord] = []

    def go_on() -> bool:
        if not shared.may_play:
            raise Stopped
        # A slow bot may finish its first game, as long as that holds up nobody.
        if (seconds := monotonic() - began) > TRY_SECONDS and (
            games or seconds > PRACTICE_SECONDS or tries().filter(status="queued").exists()
        ):
            raise OutOfTime
        return True

    def show(text: str) -> None:
        go_on()

    examiner = shared.examiner(name, show)
    (source := job.folder / "code/bot.py").parent.mkdir()
    source.write_bytes(job.code.encode())
    (job.folder / GAMES_FILE).touch()
    note = "It ran out of time. To see more games, let your bot think less while you try it."
    with (
        TemporaryFolder("padan-code-") as work,
        shared.setup.preparer() as preparer,
        suppress(OutOfTime),
    ):
        try:
            hand_in = examiner.install(str(source), work.path, (), name)
        except SandboxFailure:
            raise
        except ArenaError as error:
            text = f"{error}\n\n{error.detail}".strip()
            raise UsageError(text.replace(f"{source.parent}/", "")) from None
        house = field.bot_named(opponent, field.house_bots())
        try:
            entrants = Entrant(name, preparer.read_only(hand_in.code), {}), preparer.entrant(house)
        except ArenaError:  # its text may name the server's files
            raise UsageError("That opponent cannot be started. Tell the organiser.") from None
        with closing(Worker(config.sandbox)) as worker:
            events = _events(worker, entrants, field.variant_named(variant), go_on)
            for game in _recorded(events, job):
                games.append(game)
                if game.fault and game.players[game.fault.seat] == name:
                    note = advice_for(_failure(game, game.fault), hand_in, source.name)
                    break
            else:
                note = misspelt_method(hand_in)
    _list_games(job.folder)
    return note


def _failure(game: GameRecord, fault: Fault) -> CheckFailure:
    state = last_deal(game)
    has_moved = len(game.deals) > 1 or state.history[-1].picks[fault.seat]
    method = "choose_pile" if state.choosing else "play_card"
    is_in_move = locate_fault(game).on_own_turn and (has_moved or fault.kind == "illegal")
    return CheckFailure(fault.kind, f"{fault.kind}: {fault.message}", method if is_in_move else "")


def _events(
    worker: Worker, entrants: Sequence[Entrant], variant: Variant, go_on: Callable[[], bool]
) -> Iterator[Event]:
    """Play each set of cards from both seats. The editor's code is the first of `entrants`."""
    seed = secrets.randbits(128)
    for seat in (0, 1):
        batch = Batch(
            entrants=(entrants[seat], entrants[1 - seat]),
            limits=current().config.ladder.limits,
            variant=variant,
            seed=seed,
            games=tuple((2 * pair + seat, pair) for pair in range(TRY_GAMES // 2)),
            versions=(None, TRY_VERSION) if seat else (TRY_VERSION, None),
        )
        for events in worker.run(batch, go_on):
            yield from events


def _recorded(events: Iterator[Event], job: Job) -> Iterator[GameRecord]:
    """Log each game with the prints of the editor's code, and yield it."""
    name, output = job.subjects[0], OutputWriter(job.folder)
    with (job.folder / GAMES_FILE).open("ab", buffering=0) as log:
        for event in events:
            match event:
                case BotPrinted(bot=bot) if bot == name:
                    output.add(name, event.output, event.game_id)
                case GamePlayed():
                    log.write(event.line)
                    yield decode_game(event.line)
                case TaskBlocked():
                    raise SandboxFailure(event.reason, event.detail)
                case TaskLost():
                    raise UsageError("The server failed while it played. Try again.")


def _list_games(folder: Path) -> None:
    files, log = Served(folder), GameLog(folder)
    files.folder.mkdir()
    with closing(GameListWriter(files.games, folder)) as writer:
        for game in log:
            writer.add(game, log.game_start)
        writer.commit()
