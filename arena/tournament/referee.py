"""One game: a view goes out, and a move or a fault comes back."""

from collections.abc import Sequence

from arena.game import IllegalMove, ShuffledDeals, State, derive_seed
from arena.log.records import FORMAT, DealRecord, Fault, GameRecord, as_seat
from arena.sandbox.faults import Forfeit
from arena.sandbox.player import Player, Seatable
from arena.tournament.config.model import Variant

_DEALS_AHEAD = 16


def deal_game(seed: int, variant: Variant, pair: int) -> State:
    rules = variant.rules
    shuffled = ShuffledDeals(rules, derive_seed("cards", seed, variant.name, pair))
    # Shuffling in one go is several times cheaper than between moves, when the caches are cold.
    ready = list(map(shuffled, range(min(2 * rules.target // rules.tricks_per_deal, _DEALS_AHEAD))))
    return State(rules, lambda number: ready[number] if number < len(ready) else shuffled(number))


def bot_seed(seed: int, pair: int, seat: int) -> int:
    """Small enough for a JavaScript number."""
    return derive_seed("bot", seed, pair, seat) % 2**53


def start_failure(player: Seatable) -> str | None:
    """Load the bot and have it built once. Why that fails, if it does."""
    try:
        player.load()
        player.begin(0)
    except Forfeit as forfeit:
        return f"{forfeit.kind}: {forfeit.detail}"
    return None


def referee(state: State, players: Sequence[Seatable], seed: int, pair: int) -> Fault | None:
    """Play `state` to its end, or to the first fault."""
    seat = 0
    try:
        for seat in (0, 1):
            players[seat].load()
        for seat in (0, 1):
            players[seat].begin(bot_seed(seed, pair, seat))
        moves = [player.move for player in players]
        play, view = state.play, state.view
        while not state.over:
            seat = state.turn
            play(moves[seat](view(seat), state.choosing))
        for seat in (0, 1):
            players[seat].end(view(seat))
    except IllegalMove as error:
        forfeit = Forfeit("illegal", str(error))
    except Forfeit as error:
        forfeit = error
        if error.kind == "illegal" and state.moves:
            legal = " ".join(map(str, state.moves))
            forfeit = Forfeit("illegal", f"{error.detail}; the legal moves are {legal}")
    else:
        return None
    finally:
        for player in players:
            player.rest()
    players[seat].close()
    return Fault(as_seat(seat), forfeit.kind, forfeit.detail)


def record_game(
    game_id: int,
    pair: int,
    variant: Variant,
    names: tuple[str, str],
    players: Sequence[Player],
    state: State,
    fault: Fault | None,
) -> GameRecord:
    winner = 1 - fault.seat if fault else state.winner
    return GameRecord(
        format=FORMAT,
        id=game_id,
        pair=pair,
        variant=variant.name,
        rules=variant.rules,
        players=names,
        deals=tuple(DealRecord.of(played, variant.rules) for played in state.history),
        score=state.scores,
        winner=None if winner is None else as_seat(winner),
        fault=fault,
        cpu_ms=(round(players[0].cpu_ns / 1e6, 3), round(players[1].cpu_ns / 1e6, 3)),
    )
