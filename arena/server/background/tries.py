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
from arena.sandbox.failures import SandboxFailure
from arena.server import field
from arena.server.background.shared import OutOfTime, Shared, Stopped
from arena.server.game_list import GameListWriter
from arena.server.home import Served
from arena.server.jobs import TRY_GAMES, TRY_SECONDS, TRY_VERSION
from arena.server.models import Job
from arena.server.setup import current
from arena.submissions.check.mistakes import misspelt_method
from arena.temporary import TemporaryFolder


def play_try(shared: Shared, job: Job) -> str:
    """Play a try into its folder, up to the code's first forfeit. Return a note for its page."""
    config, deadline = shared.setup.config.ladder, monotonic() + TRY_SECONDS
    name, opponent, variant = job.subjects

    def go_on() -> bool:
        if not shared.may_play:
            raise Stopped
        if monotonic() > deadline:
            raise OutOfTime
        return True

    def show(text: str) -> None:
        go_on()

    examiner = shared.examiner(name, show)
    (source := job.folder / "code/bot.py").parent.mkdir()
    source.write_bytes(job.code.encode())
    (job.folder / GAMES_FILE).touch()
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
            _record(_events(worker, entrants, field.variant_named(variant), go_on), job)
        _list_games(job.folder)
        return misspelt_method(hand_in)
    _list_games(job.folder)
    return f"It was cut short after {TRY_SECONDS} seconds."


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


def _record(events: Iterator[Event], job: Job) -> None:
    name, output = job.subjects[0], OutputWriter(job.folder)
    with (job.folder / GAMES_FILE).open("ab") as log:
        for event in events:
            match event:
                case BotPrinted(bot=bot) if bot == name:
                    output.add(name, event.output, event.game_id)
                case GamePlayed():
                    log.write(event.line)
                    game = decode_game(event.line)
                    if game.fault and game.players[game.fault.seat] == name:
                        return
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
