"""Referees one game: a view goes out, and a move or a fault comes back."""

from collections.abc import Sequence

from arena.game import IllegalMove, ShuffledDeals, State, Variant, derive_seed, format_position
from arena.game.position_text import DETAIL_MARK
from arena.log.records import FORMAT, DealRecord, Fault, GameRecord, as_seat
from arena.players.faults import DETAIL_CHARACTERS, Forfeit
from arena.players.player import BotPlayer, Player
from arena.sandbox.failures import SandboxFailure
from arena.text import shorten

_DEALS_AHEAD = 16


def deal_game(seed: int, variant: Variant, pair: int) -> State:
    rules = variant.rules
    shuffled = ShuffledDeals(rules, derive_seed("cards", seed, variant.name, pair))
    # Shuffling in one go is several times cheaper than between moves, when the caches are cold.
    ready = list(map(shuffled, range(min(2 * rules.target // rules.tricks_per_deal, _DEALS_AHEAD))))
    return State(rules, lambda number: ready[number] if number < len(ready) else shuffled(number))


def bot_seed(seed: int, pair: int, seat: int) -> int:
    """Return a bot's seed for one game, small enough for a JavaScript number."""
    return derive_seed("bot", seed, pair, seat) % 2**53


def start_failure(player: Player) -> str | None:
    """Return why the bot cannot start, if it cannot, as the text that a run stores."""
    forfeit = start_forfeit(player)
    return f"{forfeit.kind}: {forfeit.detail}" if forfeit else None


def start_forfeit(player: Player) -> Forfeit | None:
    """Load the bot and have it built once. Return its forfeit if that fails."""
    try:
        player.load()
        player.begin(0)
        if forfeit := player.broken_limit():
            raise forfeit
    except Forfeit as forfeit:
        _raise_excuse(forfeit, player)
        return forfeit
    finally:
        player.leave_game()
    return None


def referee(state: State, players: Sequence[Player], seed: int, pair: int) -> Fault | None:
    """Play `state` to its end, or to the first fault.

    Raises `SandboxFailure` in place of a fault that the machine may have caused.
    """
    seat, has_begun = 0, False
    try:
        for seat in (0, 1):
            if not players[seat].loaded:
                with players[1 - seat].paused():
                    players[seat].load()
        for seat in (0, 1):
            players[seat].begin(bot_seed(seed, pair, seat))
        moves = [player.move for player in players]
        play, view, has_begun = state.play, state.view, True
        while not state.over:
            seat = state.turn
            play(moves[seat](view(seat), state.choosing))
        for seat in (0, 1):
            players[seat].end(view(seat))
    except IllegalMove as error:
        return _with_position(fault_for(players, seat, Forfeit("illegal", str(error))), state)
    except Forfeit as error:
        fault = fault_for(players, seat, error, " ".join(map(str, state.moves)))
        return _with_position(fault, state) if has_begun else fault
    finally:
        for player in players:
            player.leave_game()
    return None


def fault_for(players: Sequence[Player], seat: int, forfeit: Forfeit, legal: str = "") -> Fault:
    forfeit = players[seat].disqualify(forfeit)
    # A bot that went over a limit out of turn failed first, and may have made the other fail.
    if forfeit.kind != "memory" and (earlier := players[1 - seat].broken_limit()):
        seat, forfeit = 1 - seat, earlier
    _raise_excuse(forfeit, players[seat])
    if forfeit.kind == "illegal" and legal:
        forfeit = Forfeit("illegal", f"{forfeit.detail}; the legal moves are {legal}")
    return Fault(as_seat(seat), forfeit.kind, forfeit.detail)


def _with_position(fault: Fault, state: State) -> Fault:
    if state.over or state.turn != fault.seat:
        return fault
    line = DETAIL_MARK + format_position(state.view(fault.seat))
    return Fault(
        fault.seat, fault.kind, shorten(fault.detail, DETAIL_CHARACTERS - len(line)) + line
    )


def _raise_excuse(forfeit: Forfeit, player: Player) -> None:
    if forfeit.excuse:
        detail = f"{player.name} failed, and is not blamed:\n{forfeit.detail}"
        raise SandboxFailure(str(forfeit.excuse), detail)


def play_game(
    game_id: int,
    pair: int,
    variant: Variant,
    seed: int,
    players: Sequence[BotPlayer],
    versions: tuple[str | None, str | None] = (None, None),
) -> GameRecord:
    for player in players:
        player.meet((seed, variant.name, pair))
    state = deal_game(seed, variant, pair)
    before = [player.clock.all_moves_ns for player in players]
    fault = referee(state, players, seed, pair)
    first, second = (
        round((player.clock.all_moves_ns - earlier) / 1e6, 3)
        for player, earlier in zip(players, before, strict=True)
    )
    names = players[0].name, players[1].name
    return game_record(state, fault, variant, names, game_id, pair, (first, second), versions)


def game_record(
    state: State,
    fault: Fault | None,
    variant: Variant,
    players: tuple[str, str],
    game_id: int = 0,
    pair: int = 0,
    cpu_ms: tuple[float, float] = (0, 0),
    versions: tuple[str | None, str | None] = (None, None),
) -> GameRecord:
    """Return the record of a game that the referee has ended."""
    winner = 1 - fault.seat if fault else state.winner
    return GameRecord(
        format=FORMAT,
        id=game_id,
        pair=pair,
        variant=variant.name,
        rules=variant.rules,
        players=players,
        deals=tuple(DealRecord.of(played, variant.rules) for played in state.history),
        score=state.scores,
        winner=None if winner is None else as_seat(winner),
        fault=fault,
        cpu_ms=cpu_ms,
        versions=versions if any(versions) else None,
    )
