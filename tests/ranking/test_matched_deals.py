import random

import msgspec
import pytest

from arena import GameRecord, Rules, leaderboard
from arena.log.verifying import replay
from arena.ranking.comparison import Judge, Question
from arena.ranking.matched_deals import unmatched_tricks
from tests.support.games import EVERY_COMBINATION, played, write_log


def leads_by_deal(game):
    *_, (state, _) = replay(msgspec.convert(game, GameRecord))
    return [sum(1 - 2 * trick.winner for trick in deal.tricks) for deal in state.history]


def test_a_deals_tricks_are_counted_as_the_engine_does():
    for seed, rules in enumerate(EVERY_COMBINATION):
        game = msgspec.convert(played(seed, rules), GameRecord)
        assert unmatched_tricks(game.deals, 0, rules) == game.score


def test_compare_and_the_leaderboard_count_the_deals_that_both_games_reached(tmp_path):
    games, lead, deals, rules = [], 0, 0, Rules(target=20)
    for pair in range(40):
        first = played(pair, rules, id=2 * pair)
        second = played(pair, rules, choices=-1 - pair, id=2 * pair + 1, players=["b", "a"])
        both = list(zip(leads_by_deal(first), leads_by_deal(second), strict=False))
        lead, deals = lead + sum(one - other for one, other in both), deals + 2 * len(both)
        games += first, second
    assert deals < sum(len(game["deals"]) for game in games)
    random.Random(0).shuffle(games)
    (row,) = (one for one in leaderboard(write_log(tmp_path, games)).standings if one.name == "a")
    assert row.margin.value == pytest.approx(lead / deals, abs=1e-6)

    judge = Judge(Question("a", "b", margin=0.001))
    for game in games:
        judge.hear(msgspec.convert(game, GameRecord))
    found = judge.comparison()
    assert (found.margin, found.margin_low, found.margin_high) == msgspec.structs.astuple(
        row.margin
    )
    assert found.tested_margin == pytest.approx(found.margin, abs=1e-6)
