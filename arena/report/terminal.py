"""Cards, tricks and whole games as text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from arena.errors import UsageError
from arena.game import (
    Card,
    Move,
    PlayedDeal,
    Rules,
    Suit,
    Trick,
    View,
    format_cards,
    format_position,
)
from arena.log.output import START, UNKNOWN, Prints
from arena.log.records import GameRecord, replay
from arena.report.faults import MEANINGS, Audience, fault_place, organiser
from arena.text import count, printable, printable_lines, shorten


def card_text(card: Card) -> str:
    return f"{str(card)[0].replace('T', '10')}{card.suit.symbol}"


def cards_text(cards: Iterable[Card]) -> str:
    return " ".join(f"{card_text(card):>3}" for card in cards)


def suit_text(suit: Suit) -> str:
    return f"{suit.symbol} {suit.name.lower()}"


def rules_text(rules: Rules) -> str:
    changed = [f"{name}: {value}".lower() for name, value in rules.changes.items()]
    return ", ".join(changed) or "classic rules"


def variant_text(name: str, rules: Rules) -> str:
    plain = name == "classic" and rules == Rules()
    return printable(name) + ("" if plain else f" ({rules_text(rules)})")


def view_text(view: View) -> str:
    """Describe a view for a bot's author, with cards as the bot's code spells them."""
    tricks = ", ".join(f"{trick.led} {trick.followed}" for trick in view.tricks)
    rows = {
        "rules": rules_text(view.rules),
        "seat": f"{view.seat} (dealer {view.dealer}, leader {view.leader}, scores {view.scores})",
        "trump": view.trump,
        "piles": "; ".join(f"{at}: {format_cards(cards)}" for at, cards in view.piles.items()),
        "tricks": tricks,
        "hand": format_cards(view.hand),
        "led": view.led,
        "legal": format_cards(view.legal),
        "line": format_position(view) if view.legal or (view.piles and not view.hand) else "",
    }
    return "\n".join(f"{name:<7}{value}" for name, value in rows.items() if value)


def game_text(
    game: GameRecord, audience: Audience = organiser, prints: Sequence[Prints] = ({}, {})
) -> str:
    """Describe a game move by move, with each seat's `prints` under the moves that made them."""
    *_, (state, _) = replay(game)
    names = [shorten(printable(name), 24) for name in game.players]
    variant = variant_text(game.variant, game.rules)
    lines = [f"Game {game.id}: {names[0]} against {names[1]}, pair {game.pair}, {variant}"]
    scores, unshown = [0, 0], [dict(own) for own in prints]

    def printed(*places: str) -> Iterator[str]:
        for place, seat in product(places, (0, 1)):
            for line in unshown[seat].pop(place, "").splitlines():
                yield f"        {names[seat]} │ {line}"

    lines += printed(UNKNOWN, START)
    for number, played in enumerate(state.history, 1):
        lines += ["", f"Deal {number}: {names[played.deal.dealer]} deals"]
        for line, steps in _rounds(played, game.rules, names, scores):
            lines += [line, *printed(*(f"{number}:{step}" for step in steps))]
    lines += printed(*unshown[0], *unshown[1])  # in a move that failed, or at the end
    lines.append("")
    if fault := game.fault:
        detail = fault.detail if audience(game.players[fault.seat]) else MEANINGS[fault.kind]
        lines.append(f"{names[fault.seat]} forfeits here ({fault.kind}), {fault_place(game)}:")
        lines += [f"  {line}" for line in printable_lines(detail).split("\n")]
    result = "Drawn" if game.winner is None else f"{names[game.winner]} wins"
    return "\n".join([*lines, f"{result}. The score is {game.score[0]}–{game.score[1]}."])


def decision_number(
    game: GameRecord, decisions: Sequence[tuple[View, Move]], deal: int, step: int
) -> int:
    """Return which of a game's `decisions` comes after `step` moves of a deal, counted from 1.

    The step at which the game was forfeited is the one after the last.
    """
    numbers = [at for at, (view, _) in enumerate(decisions) if view.deal_number + 1 == deal]
    numbers += [len(decisions)] if game.fault and deal == len(game.deals) else []
    if step >= len(numbers):
        held = f"steps 0 to {len(numbers) - 1}" if numbers else "no moves"
        deals = count(len(game.deals), "deal")
        raise UsageError(f"Game {game.id} has {deals}, and {held} in deal {deal}.")
    return numbers[step]


def decision_text(game: GameRecord, deal: int, step: int, prints: Sequence[Prints] = ()) -> str:
    """Describe the position after `step` moves of a deal, counted from 1, and the move made."""
    decisions, heading = list(game.decisions()), f"Game {game.id}, deal {deal}, step {step}"
    lines = [line for own in prints for line in own.get(f"{deal}:{step}", "").splitlines()]
    printed = "\n  ".join(["\n\nIt printed:", *lines]) if lines else ""
    if (number := decision_number(game, decisions, deal, step)) == len(decisions):
        assert game.fault
        return f"{heading}\n\n{printable(game.players[game.fault.seat])} forfeits here.{printed}"
    view, move = decisions[number]
    done = f"{printable(game.players[view.seat])} {move_words(move)}."
    return f"{heading}\n\n{view_text(view)}\n\n{done}{printed}"


def move_words(move: Move, past: bool = False) -> str:
    if isinstance(move, Card):
        return f"{'played' if past else 'plays'} {move}"
    return f"{'took' if past else 'takes'} pile {move}"


def _rounds(
    played: PlayedDeal, rules: Rules, names: Sequence[str], scores: list[int]
) -> Iterator[tuple[str, list[int]]]:
    """Yield each line of a deal, with the steps of the moves that it shows."""
    pad, step = max(map(len, names)), 0
    for index, one in enumerate(rounds := played.rounds(rules)):
        yield f"  Round {index + 1}, trump {suit_text(one.trump)}", []
        for seat, picks in enumerate(played.picks):
            if index < len(picks):
                hand = cards_text(played.deal.piles[seat][picks[index]])
                line = f"    {names[seat]:<{pad}}  takes pile {picks[index]}: {hand}"
                yield line, [step + (seat != one.leader)]
        step += 2
        for trick in one.tricks:
            scores[trick.winner] += 1
            yield f"      {_trick(trick, names, pad)}  {scores[0]}–{scores[1]}", [step, step + 1]
            step += 2
    if played.led:
        yield f"      {names[rounds[-1].next_leader]:<{pad}} {cards_text([played.led])}", [step]


def _trick(trick: Trick, names: Sequence[str], pad: int) -> str:
    plays = (trick.leader, trick.led), (1 - trick.leader, trick.followed)
    cards = "   ".join(f"{names[seat]:<{pad}} {cards_text([card])}" for seat, card in plays)
    return f"{cards}   → {names[trick.winner]:<{pad}}"
