import random

import msgspec
import pytest

from arena import GameRecord, Rules, leaderboard
from arena.log.records import replay
from arena.ranking.comparison import Judge, Question
from arena.ranking.matched_deals import unmatched_tricks
from arena.ranking.results import Collector
from tests.support.games import EVERY_COMBINATION, forfeited, played, write_log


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


def test_a_forfeit_counts_its_mirrors_extra_deals_but_never_its_own():
    rules, per_deal = Rules(target=20), 32

    def unmatched(*games):
        collector = Collector()
        collector.add((msgspec.convert(game, GameRecord) for game in games), {})
        rows = collector.results().games
        return (rows["unmatched0"] + rows["unmatched1"]).tolist()

    pairs = (
        (seed, played(seed, rules), played(seed, rules, choices=-1 - seed, players=["b", "a"]))
        for seed in range(40)
    )
    seed, _, mirror = next(one for one in pairs if len(one[1]["deals"]) > len(one[2]["deals"]))
    shared = len(mirror["deals"])
    for moves in range(shared * per_deal + 1, (shared + 1) * per_deal):
        late = forfeited(seed, moves, rules=rules)
        extra = sum(late["score"]) - 12 * shared
        assert unmatched(late, mirror) == unmatched(mirror, late)[::-1] == [extra, 0]
    assert extra == 11
    early = forfeited(seed, 5, rules=rules)
    assert unmatched(early, mirror) == unmatched(mirror, early) == [0, 0]
