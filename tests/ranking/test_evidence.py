"""Ratings that learn from tricks, against bots that are built to exploit them."""

import itertools
import random

import pytest

from arena import UsageError, leaderboard
from tests.support.games import result, write_log

FIELD = ("f1", "f2", "f3", "f4")


def rated(folder, leads, **named):
    """`leads` maps two bots to the first one's lead in each game, or None where it forfeits."""
    games, ids = [], itertools.count()
    for players, own in leads.items():
        for lead in own:
            seat = (number := next(ids)) % 2
            way, ending = 1 - 2 * seat, {}
            if lead is None:
                ending = {
                    "winner": 1 - seat,
                    "fault": {"seat": seat, "kind": "crash", "detail": ""},
                }
            score = (48 + (lead or 0) // 2, 48 - (lead or 0) // 2)
            games.append(result(number, players[::way], score[::way], **ending))
    return {row.name: row for row in leaderboard(write_log(folder, games), **named).standings}


def ordinary(rng, games, mean=0):
    return [2 * round(rng.gauss(mean, 11) / 2) or rng.choice([2, -2]) for _ in range(games)]


def a_class(games, seed=0, names=("x", "y", *FIELD)):
    rng = random.Random(seed)
    return {pair: ordinary(rng, games) for pair in itertools.combinations(names, 2)}


def test_tricks_order_two_bots_with_equal_wins_unless_wins_alone_are_asked_for(tmp_path):
    leads = {("x", "y"): [20, -4] * 5}
    by_tricks, by_wins = rated(tmp_path, leads), rated(tmp_path, leads, evidence="wins")
    assert (by_tricks["x"].rank, by_tricks["y"].rank) == (1, 2)
    assert by_wins["x"].rank == by_wins["y"].rank == 1
    assert by_tricks["x"].sigma < by_wins["x"].sigma
    assert rated(tmp_path, leads, system="elo")["x"].mu > 1500
    with pytest.raises(UsageError, match="tricks or wins"):
        leaderboard(tmp_path, evidence="margin")


@pytest.mark.parametrize("system", ["trueskill", "elo"])
def test_running_up_the_score_on_weak_bots_gains_nothing(tmp_path, system):
    def ratings(lead):
        sweeps = {(name, "weak"): [lead if name == "x" else 20] * 20 for name in ("x", "y", *FIELD)}
        rows = rated(tmp_path, a_class(20) | sweeps, system=system)
        return {name: (row.rank, row.mu) for name, row in rows.items()}

    assert ratings(60) == ratings(2)


@pytest.mark.parametrize("system", ["trueskill", "elo"])
@pytest.mark.parametrize(("games", "more", "fewer"), [(20, 14, 10), (200, 112, 100)])
def test_winning_narrowly_and_often_ends_above_winning_hugely_and_less_often(
    tmp_path, system, games, more, fewer
):
    leads = a_class(games) | {("x", "y"): [2, -2] * (games // 2)}
    for other in FIELD:
        leads["x", other] = [2] * more + [-40] * (games - more)
        leads["y", other] = [40] * fewer + [-2] * (games - fewer)
    rows = rated(tmp_path, leads, system=system)
    assert rows["x"].rank < rows["y"].rank


@pytest.mark.parametrize("seed", range(12))
def test_a_forfeit_is_never_better_than_playing_on(tmp_path, seed):
    rng, leads = random.Random(seed), a_class(10, seed)
    for other in FIELD:  # uneven in every other case
        leads["x", other] = ordinary(rng, 10 + seed % 2 * rng.choice([0, 30]), rng.gauss(0, 8))
    before = rated(tmp_path, leads)["x"].mu
    for worst in (-30, -14, -6, 0, 6):
        for other in FIELD:
            leads["x", other] = [None if (one or -99) < worst else one for one in leads["x", other]]
        before, earlier = rated(tmp_path, leads)["x"].mu, before
        assert before <= earlier + 1e-6


def test_on_uneven_games_the_order_follows_the_wins_against_the_field(tmp_path):
    """`x` beats `y`, whom it has mostly played, but `y` does better against everyone else."""
    rng, leads = random.Random(1), a_class(400)
    leads["x", "y"] = ordinary(rng, 4000, 4)
    leads |= {("y", other): ordinary(rng, 400, 4) for other in FIELD}
    rows = rated(tmp_path, leads)
    assert rows["x"].win_rate.value > rows["y"].win_rate.value
    assert rows["y"].rank == 1
    for name, chance, margin in (("x", 0.528, 0.1), ("y", 0.585, 0.3)):
        assert rows[name].field_score.low < chance < rows[name].field_score.high
        assert rows[name].margin.low < margin < rows[name].margin.high


def test_a_margin_on_uneven_games_does_not_depend_on_whom_a_bot_has_met(tmp_path):
    leads = {("x", "y"): [8] * 10, ("y", "weak"): [24] * 100, ("x", "weak"): [32] * 2}
    margins = {name: row.margin.value for name, row in rated(tmp_path, leads).items()}
    assert margins == pytest.approx({"x": 2.5, "y": 1, "weak": -3.5}, abs=0.05)


def test_a_bot_that_always_crashes_bends_nobodys_margin(tmp_path):
    games = [
        result(n, ("x", "y")[:: 1 - 2 * (n % 2)], (54, 42)[:: 1 - 2 * (n % 2)]) for n in range(20)
    ]
    fault = {"seat": 0, "kind": "crash", "detail": ""}
    games += [result(n, ("dead", "y"), (0, 0), winner=1, fault=fault) for n in range(20, 40)]
    margins = {
        row.name: row.margin.value for row in leaderboard(write_log(tmp_path, games)).standings
    }
    # As in a round-robin, where a game against it counts for 5 deals and the others have 8.
    expected = {"x": (5 * 12 + 8 * 1.5) / 13, "y": (5 * 12 - 8 * 1.5) / 13, "dead": -12}
    assert margins == pytest.approx(expected, abs=0.01)


def test_how_the_opponents_differ_is_not_taken_for_luck(tmp_path):
    leads = {("x", "weak"): [8] * 98 + [-8] * 2, ("x", "strong"): [-8] * 98 + [8] * 2}
    x = rated(tmp_path, leads | {("strong", "weak"): [8] * 100})["x"]
    assert 0.46 < x.win_rate.low < x.win_rate.value == 0.5
