"""Puts a logged game's question to a bot again, with the seed and the history that it had."""

import dataclasses
from pathlib import Path

from msgspec.structs import replace

from arena.catalog.entrants import Entrant
from arena.errors import ArenaError, UsageError
from arena.game import Move
from arena.limits import Level, Limits
from arena.log.journal import read_journal
from arena.log.reading import GameLog, read_run
from arena.log.records import Fault, GameRecord, replay
from arena.log.season import Season
from arena.log.verifying import sound
from arena.players.asking import Answer, Showing, show
from arena.players.factory import lone_player
from arena.players.referee import bot_seed
from arena.report.terminal import decision_number, move_words
from arena.text import count, gist


class LoggedQuestion:
    """One decision of a logged game: that after `step` moves of `deal`, or else its forfeit's."""

    def __init__(self, folder: Path, game_id: int, at: tuple[int, int] | None) -> None:
        self._log, self._journal = GameLog(folder), read_journal(folder)
        self._game = game = sound(self._log.game(game_id), self._log)
        if (run := read_run(folder)) is None or run.seed is None:
            raise ArenaError(
                f"{folder} has no run.json with a seed, so the bot's own seed is not known. "
                "`arena replay --at` gives a position, which `arena ask BOT` takes."
            )
        so_far = [change for change in self._journal.fields if change.first_id <= game.id]
        season = Season(run, dataclasses.replace(self._journal, fields=so_far))
        self._seed, self._then = season.seed_at(run.seed, game.id), season.current
        decisions = list(game.decisions())
        number = len(decisions) if at is None else decision_number(game, decisions, *at)
        self._fault = game.fault if number == len(decisions) else None
        if not self._fault and at is None:
            raise UsageError(
                f"Nobody forfeited game {game.id}. Name a move, as in --at 1:0 for the first."
            )
        self._seat = self._fault.seat if self._fault else decisions[number][0].seat
        own = [one for one in decisions[: number + 1] if one[0].seat == self._seat]
        self._moves = [move for _, move in own]
        self._showing = (
            self._whole(game, is_last=True)
            if self._fault
            else Showing(bot_seed(self._seed, game.pair, self._seat), [view for view, _ in own])
        )
        name, self.limits = game.players[self._seat], self._then.config.limits
        self.spec = next((bot for bot in self._then.config.bots if bot.name == name), None)
        """The bot that was asked, as the run had it then. None if the run no longer says."""

    def put_to(self, entrant: Entrant, level: Level, limits: Limits) -> Answer:
        """Ask after that game's own moves, and if need be after its process's earlier games too."""
        is_same_bot = entrant.record() == self._then.bots.get(self._game.players[self._seat])
        answer, notes = self._ask(entrant, level, limits, [])
        if notes and is_same_bot and (earlier := self._earlier_games()):
            answer, notes = self._ask(entrant, level, limits, earlier)
            if not notes:
                kept = (
                    f"It does so only after the {count(len(earlier), 'game')} that its process had "
                    "played before, so it keeps something between games."
                )
                return replace(answer, is_as_logged=True, notes=(kept,))
        if notes:
            notes.append(
                "The code is the same, so it may depend on the time, on a random source other than "
                "its seed, or on something that it kept from other games."
                if is_same_bot
                else "This is not the code, or not the options, that played the game."
            )
        return replace(answer, is_as_logged=not notes, notes=tuple(notes))

    def _ask(
        self, entrant: Entrant, level: Level, limits: Limits, earlier: list[Showing]
    ) -> tuple[Answer, list[str]]:
        """Return the answer, and how the log differs from it."""
        with lone_player(level, entrant, limits) as player:
            for game in earlier:
                show(player, game)
            answer, moves = show(player, self._showing)
        views, fault = self._showing.views, self._fault
        if (
            answer.fault
            and fault
            and _cause(answer.fault) == _cause(fault)
            and answer.view is views[-1]
        ):
            return answer, []
        if not fault and not answer.fault and answer.move == self._moves[-1]:
            return answer, []
        if answer.view is not views[-1]:
            return answer, [
                "That is before the move that was asked for, and in the game it went on."
            ]
        did = f"forfeited ({fault.kind}): {gist(fault.message).rstrip('.')}" if fault else ""
        notes = [f"In the game it {did or move_words(self._moves[-1], past=True)}."]
        if other := _differing(moves[: len(views) - 1], self._moves):
            notes.append(f"It would also have made {count(other, 'earlier move')} otherwise.")
        return answer, notes

    def _whole(self, game: GameRecord, is_last: bool = False) -> Showing:
        """Return all that the bot was shown of a game, up to its end or its forfeit."""
        views = [view for view, _ in game.decisions() if view.seat == self._seat]
        *_, (state, _) = replay(game)
        if state.over or (is_last and (state.turn == self._seat or not views)):
            if not state.over and state.turn != self._seat:  # it failed as it was being built
                state.play(state.moves[0])
            views.append(state.view(self._seat))
        return Showing(bot_seed(self._seed, game.pair, self._seat), views, state.over)

    def _earlier_games(self) -> list[Showing]:
        """Return the games before this one in its batch, since the bot's last forfeit."""
        game = self._game
        match = next((one for one in self._journal.matches if game.id in one.ids), None)
        first = game.id - (game.id - match.first_id) % (2 * match.batch_pairs) if match else game.id
        games: list[Showing] = []
        for game_id in range(game.id - 2, first - 1, -2):
            earlier = sound(self._log.game(game_id), self._log)
            if earlier.fault and earlier.fault.seat == self._seat:
                break
            games.insert(0, self._whole(earlier))
        return [one for one in games if one.views]


def _cause(fault: Fault) -> str:
    """Return a fault's kind or its exception's, without figures that differ each time."""
    return gist(fault.message).partition(":")[0] if fault.kind == "crash" else fault.kind


def _differing(moves: list[Move], logged: list[Move]) -> int:
    return sum(one != other for one, other in zip(moves, logged, strict=False))
