"""Planners, and the ids and cards that their matches get. No process is started."""

import msgspec
import pytest

from arena import BotSpec, Config, GameRecord, Question, Rules, Variant
from arena.formats.base import MatchPlan
from arena.log.journal import Journal
from arena.plugins.manager import Plugins
from arena.ranking.comparison import Judge
from arena.tournament.matches import Matches
from arena.tournament.planners import ComparisonPlanner
from arena.tournament.recovery import in_logged_order
from arena.tournament.stages import StagePlanner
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
    schedule = StagePlanner(settings, "acd", Journal(), Plugins.installed())
    matches = with_round(schedule.next_step(Matches()))
    assert [(*r.match.players, r.match.variant, r.match.first_id) for r in matches.tallies] == [
        ("a", "c", "classic", 0),
        ("a", "c", "long", 4),
        ("a", "d", "classic", 8),
        ("a", "d", "long", 12),
    ]
    assert not list(schedule.next_step(matches))
    assert not list(
        StagePlanner(settings, "bcd", Journal(), Plugins.installed()).next_step(Matches())
    )


def test_a_comparison_is_one_match_that_ends_at_its_verdict():
    comparison = ComparisonPlanner(config("ab", games=1000), "ab", Judge(Question("a", "b")))
    (pairing,) = comparison.next_step(Matches())
    assert (pairing.players, pairing.games, comparison.decided) == (("a", "b"), 1000, False)
    for pair in range(20):
        comparison.hear(game(2 * pair, "ab", (60, 24)))
        comparison.hear(game(2 * pair + 1, "ba", (24, 60)))
    assert comparison.decided


def test_fresh_cards_are_dealt_to_no_other_match():
    first = [
        MatchPlan(("a", "b"), CLASSIC, 4, own_cards=True),
        MatchPlan(("a", "c"), CLASSIC, 6),
        MatchPlan(("b", "c"), CLASSIC, 2),
    ]
    matches = with_round([MatchPlan(("a", "b"), CLASSIC, 2, own_cards=True)], with_round(first))
    pairs = [sorted(set(map(r.match.pair_of, r.match.ids))) for r in matches.tallies]
    assert pairs == [[3, 4], [0, 1, 2], [0], [5]]
    assert [game_id for r in matches.tallies for game_id in r.match.ids] == list(range(14))


def test_a_later_round_shares_cards_that_no_round_has_had():
    first = with_round([MatchPlan(pair, CLASSIC, 6) for pair in ("ab", "ac")])
    matches = with_round([MatchPlan(pair, CLASSIC, 4) for pair in ("ab", "bc")], first)
    assert [tally.match.first_pair for tally in matches.tallies] == [0, 0, 3, 3]


def test_a_tally_knows_copies_and_gives_a_forfeit_no_credit():
    def tally(*games):
        matches = with_round([MatchPlan(("a", "b"), CLASSIC, 2)])
        for one in games:
            matches.add_game(one)
        return matches.tallies[0].result("tricks")

    assert tally(game(0, "ab"), game(1, "ba")) == ("a", "b", 1, 1, 0, 0, True, 1)
    assert tally(game(0, "ab"), game(1, "ba", (55, 41)))[:7] == ("a", "b", 1, 1, 0, -2, False)
    forfeit = {"winner": 1, "fault": {"seat": 0, "kind": "crash", "detail": ""}}
    assert {tally(game(0, "ab", one, **forfeit)).lead for one in ((9, 3), (0, 49))} == {-62}
    assert tally(game(0, "ab", (49, 0), **forfeit)).credit == 0

    # One bot forfeits both games of a pair, at the same score.
    by_seat_1 = {"winner": 0, "fault": {"seat": 1, "kind": "crash", "detail": ""}}
    first = game(0, "ab", (0, 0), **forfeit)
    assert not tally(first, game(1, "ba", (0, 0), **by_seat_1)).mirrored
    assert tally(first, game(1, "ba", (0, 0), **forfeit)).mirrored


def test_batches_hold_what_is_unplayed_with_one_bot_in_seat_0():
    matches = with_round([MatchPlan(pair, CLASSIC, 6, batch_pairs=2) for pair in ("ab", "ac")])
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
    assert matches.tallies[0].result("wins")[2:6] == (1, 1, 0, 0)


@pytest.mark.parametrize("stray", [game(0, "ba"), game(0, "ab", pair=1), game(2, "ab")])
def test_a_game_of_no_match_is_refused(stray):
    with pytest.raises(ValueError, match=r"game [02]"):
        with_round([MatchPlan(("a", "b"), CLASSIC, 2)]).add_game(stray)


def test_without_a_journal_the_log_decides_the_order_of_the_matches():
    pairings = [MatchPlan(tuple(pair), CLASSIC, 2) for pair in ("ab", "ac", "bc", "cd")]
    placed = in_logged_order(pairings, [game(1, "bc")])
    assert ["".join(pairing.players) for pairing in placed] == ["cb", "ac", "ab", "cd"]
    with pytest.raises(ValueError, match="logged twice"):
        in_logged_order(pairings, [game(0, "ab"), game(2, "ab")])
