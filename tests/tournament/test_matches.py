"""Formats, and the ids and cards that their matches get. No process is started."""

import msgspec
import pytest

from arena import ArenaError, BotSpec, Config, GameRecord, Question, Rules, Variant
from arena.plugins.manager import Plugins
from arena.tournament.formats import Pairing, format_for
from arena.tournament.matches import Matches
from arena.tournament.recovery import in_logged_order
from tests.support.games import result

CLASSIC, LONG = Variant("classic", Rules()), Variant("long", Rules(target=100))


def config(names, **settings):
    return Config(bots=tuple(BotSpec(name, name) for name in names), **settings)


def game(game_id, players, score=(54, 42), **changes):
    return msgspec.convert(result(game_id, tuple(players), score, **changes), GameRecord)


def with_round(pairings, matches=None):
    matches = matches or Matches()
    matches.add_round(matches.plan_round(pairings))
    return matches


def test_a_schedule_is_one_round_without_the_bots_left_out():
    settings = config("abcd", schedule="gauntlet", variants=(CLASSIC, LONG), games=4)
    schedule = format_for(settings, "acd", None, Plugins.installed())
    matches = with_round(schedule.next_round([]))
    assert [(*r.match.players, r.match.variant, r.match.first_id) for r in matches.results] == [
        ("a", "c", "classic", 0),
        ("a", "c", "long", 4),
        ("a", "d", "classic", 8),
        ("a", "d", "long", 12),
    ]
    assert not list(schedule.next_round(matches.rounds))
    assert not list(format_for(settings, "bcd", None, Plugins.installed()).next_round([]))


def test_a_comparison_is_one_match_that_ends_at_its_verdict():
    comparison = format_for(config("ab", games=1000), "ab", Question("a", "b"), Plugins())
    (pairing,) = comparison.next_round([])
    assert (pairing.players, pairing.games, comparison.decided) == (("a", "b"), 1000, False)
    for pair in range(20):
        comparison.hear(game(2 * pair, "ab", (60, 24)))
        comparison.hear(game(2 * pair + 1, "ba", (24, 60)))
    assert comparison.decided


def test_fresh_cards_are_dealt_to_no_other_match():
    first = [
        Pairing(("a", "b"), CLASSIC, 4, fresh_cards=True),
        Pairing(("a", "c"), CLASSIC, 6),
        Pairing(("b", "c"), CLASSIC, 2),
    ]
    matches = with_round([Pairing(("a", "b"), CLASSIC, 2, fresh_cards=True)], with_round(first))
    pairs = [sorted(set(map(r.match.pair_of, r.match.ids))) for r in matches.results]
    assert pairs == [[3, 4], [0, 1, 2], [0], [5]]
    assert [game_id for r in matches.results for game_id in r.match.ids] == list(range(14))


@pytest.mark.parametrize(
    "rounds",
    [
        [[Pairing(("a", "b"), CLASSIC, 2), Pairing(("b", "a"), CLASSIC, 2)]],
        [[Pairing(("a", "b"), CLASSIC, 2)], [Pairing(("a", "c"), CLASSIC, 2)]],
        [[Pairing(("a", "a"), CLASSIC, 2)]],
        [[Pairing(("a", "b"), CLASSIC, 3)]],
    ],
    ids=["rematch", "later round on old cards", "itself", "half a pair"],
)
def test_a_format_cannot_ask_for_an_unfair_match(rounds):
    matches = Matches()
    for pairings in rounds[:-1]:
        with_round(pairings, matches)
    with pytest.raises(ArenaError, match="A format asked for"):
        matches.plan_round(rounds[-1])


def test_batches_hold_what_is_unplayed_with_one_bot_in_seat_0():
    matches = with_round([Pairing(pair, CLASSIC, 6, batch_pairs=2) for pair in ("ab", "ac")])
    matches.add_game(game(2, "ab"))
    matches.add_game(game(1, "ba"))
    assert [plan.ids for plan in matches.batches()] == [
        [0],
        [3],
        [6, 8],
        [7, 9],
        [4],
        [5],
        [10],
        [11],
    ]
    assert (matches.results[0].wins, matches.results[0].tricks) == ([1, 1], [96, 96])


@pytest.mark.parametrize("stray", [game(0, "ba"), game(0, "ab", pair=1), game(2, "ab")])
def test_a_game_of_no_match_is_refused(stray):
    with pytest.raises(ValueError, match=r"game [02]"):
        with_round([Pairing(("a", "b"), CLASSIC, 2)]).add_game(stray)


def test_without_a_journal_the_log_decides_the_order_of_the_matches():
    pairings = [Pairing(tuple(pair), CLASSIC, 2) for pair in ("ab", "ac", "bc", "cd")]
    placed = in_logged_order(pairings, [game(1, "bc")])
    assert ["".join(pairing.players) for pairing in placed] == ["cb", "ac", "ab", "cd"]
    with pytest.raises(ValueError, match="logged twice"):
        in_logged_order(pairings, [game(0, "ab"), game(2, "ab")])
