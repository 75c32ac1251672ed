"""What is said of a fault: its kind and place to anyone, and its bot's own words to few."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from arena.log.reading import GameLog
from arena.log.records import FaultKind, GameRecord, last_deal
from arena.text import gist, printable, printable_lines, shell_word, shorten

_SUMMARY_CHARACTERS = 160

Audience = Callable[[str], bool]
"""A function that tells whether the readers may see what the named bot wrote or said."""

MEANINGS: dict[FaultKind, str] = {
    "timeout": "It took more time than the limits allow.",
    "memory": "It took more memory or space than the limits allow.",
    "crash": "It raised an error, or its process ended.",
    "illegal": "It made a move that the rules do not allow.",
    "protocol": "It sent something that was no valid reply.",
}
"""What each kind of fault means, in words that give nothing of a bot away."""


class FaultPlace(NamedTuple):
    text: str
    """Words such as "in deal 2, round 1, while choosing a pile"."""
    on_own_turn: bool
    """Whether the bot that forfeited was due to move."""


def organiser(bot: str) -> bool:
    return True


def everyone(bot: str) -> bool:
    return False


def fault_place(game: GameRecord) -> str:
    return locate_fault(game).text


def locate_fault(game: GameRecord) -> FaultPlace:
    """Work out where in a game its fault came. Raises `BadGame` if the game breaks the rules."""
    assert game.fault
    state, seat = last_deal(game), game.fault.seat
    on_the_trick = game.rules.finish == "trick" and max(game.score) >= game.rules.target
    if on_the_trick or not state.moves:
        return FaultPlace("after the last trick", False)
    on_own_turn = state.turn == seat
    if len(game.deals) == 1 and not state.history[-1].picks[seat]:
        text = "at the start" + (", or while choosing its first pile" if on_own_turn else "")
        return FaultPlace(text, on_own_turn)
    if not on_own_turn:
        doing = "during the other bot's turn"
    elif state.choosing:
        doing = "while choosing a pile"
    else:
        doing = "while replying to a lead" if state.led else "while leading"
    round_number = len(state.tricks) // game.rules.tricks_per_pile + 1
    return FaultPlace(f"in deal {len(game.deals)}, round {round_number}, {doing}", on_own_turn)


def fault_summary(detail: str) -> str:
    line = gist(detail).strip()
    if line.endswith(":"):  # as before a bot's last output
        line = f"{line} {detail.strip().splitlines()[-1].strip()}"
    return shorten(printable_lines(line), _SUMMARY_CHARACTERS)


def first_faults_text(folder: str, bots: Collection[str] | None = None) -> str:
    """Describe the first forfeit of each bot, or of each of `bots`, and how to replay it."""
    first: dict[str, tuple[int, str]] = {}
    for game in GameLog(Path(folder)):
        if game.fault and (bots is None or game.players[game.fault.seat] in bots):
            name, found = game.players[game.fault.seat], (game.id, game.fault.message)
            first[name] = min(first.get(name, found), found)
    return "\n".join(
        printable(line)
        for name, (game_id, message) in sorted(first.items())
        for line in (
            f"The first forfeit of {name}: {fault_summary(message)}",
            f"  arena replay {shell_word(folder)} {game_id}",
            f"  arena ask {shell_word(folder)} {game_id}",
        )
    )


def start_failure_text(name: str, reason: str, audience: Audience) -> str:
    """Say why a bot was left out: in full, or only by its kind of fault.

    A run stores the reason as one text, which begins with the kind if there was one.
    """
    if audience(name):
        return reason
    kinds = (kind for kind in MEANINGS if reason.startswith(f"{kind}:"))
    return next((f"{kind}: {MEANINGS[kind]}" for kind in kinds), "")
