import random
import shutil

import pytest

from arena import leaderboard
from tests.support.games import result, write_log

FORFEIT = {"seat": 0, "kind": "crash", "detail": ""}


def board_of(folder, games):
    return leaderboard(write_log(folder, games))


def match(scores, players=("a", "b"), first_id=0):
    """Mirrored pairs, with `scores` from the first player's side."""
    return [
        result(first_id + n, players[:: 1 - 2 * (n % 2)], score[:: 1 - 2 * (n % 2)], pair=n // 2)
        for n, score in enumerate(scores)
    ]


WIN, LOSS, DRAW = (54, 42), (42, 54), (54, 54)


def test_counts_margins_and_times_by_hand(tmp_path):
    games = match([WIN, (60, 24), DRAW, LOSS])
    games.append(result(4, ("a", "b"), (30, 0), winner=1, fault=FORFEIT))
    board = board_of(tmp_path, games)
    a = next(row for row in board.standings if row.name == "a")
    assert (a.games, a.wins, a.losses, a.draws, a.faults) == (5, 2, 2, 1, 1)
    assert a.win_rate.value == 0.5
    assert a.margin.value == pytest.approx((12 + 36 + 0 - 12 + 24) / (8 + 7 + 9 + 8 + 3), abs=1e-6)
    assert a.cpu_ms_per_move == pytest.approx((1 + 2 + 1 + 2) / (32 * 16), abs=1e-6)
    assert a.rating == pytest.approx(a.mu - 3 * a.sigma, abs=1e-5)


@pytest.mark.parametrize(
    ("score", "rules", "margin"),
    [
        ((0, 0), {}, -12),
        ((5, 0), {}, -2),
        ((12, 0), {}, 0),
        ((42, 54), {}, -1.5),
        ((54, 54), {}, -12 / 10),
        ((54, 54), {"tie": "draw"}, 0),
        ((50, 40), {}, 4 / 8),
        ((50, 40), {"finish": "trick"}, 10 / 7.5),
    ],
)
def test_the_rest_of_an_unfinished_deal_counts_against_the_forfeiter(
    tmp_path, score, rules, margin
):
    game = result(0, ("a", "b"), score, winner=1, fault=FORFEIT)
    b, a = board_of(tmp_path, [game | {"rules": game["rules"] | rules}]).standings
    assert a.margin.value == -b.margin.value == pytest.approx(margin, abs=1e-6)


@pytest.mark.parametrize("deals", [1, 2, 4, 6])
def test_giving_up_early_against_a_strong_bot_neither_pays_nor_costs_that_bot(tmp_path, deals):
    """`strong` takes 8 tricks a deal from `a`, and `a` takes 8 from `weak`."""
    others = match([(56, 28)] * 10, ("a", "weak")) + match([WIN, LOSS] * 5, ("strong", "peer"), 10)

    def margins(score, **ending):
        games = [result(20 + n, ("a", "strong"), score, **ending) for n in range(10)]
        return {row.name: row.margin.value for row in board_of(tmp_path, others + games).standings}

    honest = margins((28, 56))
    quitting = margins((4 * deals - 1, 8 * deals), winner=1, fault=FORFEIT)
    # `a` would lose by 4 to `peer` too, who is the equal of `strong`.
    assert quitting["a"] < honest["a"] == pytest.approx(-4 / 3, abs=1e-3)
    assert quitting["strong"] > honest["strong"]


def test_the_order_of_the_log_does_not_matter(tmp_path):
    rng = random.Random(1)
    games = [
        game
        for n, players in enumerate(["ab", "bc", "ca"])
        for game in match(rng.choices([WIN, LOSS, DRAW], [6, 4, 1], k=100), tuple(players), 100 * n)
    ]
    first = board_of(tmp_path / "first", games)
    second = board_of(tmp_path / "second", rng.sample(games, len(games)))
    assert (first.standings, first.matches) == (second.standings, second.matches)


def width(estimate):
    return estimate.high - estimate.low


def test_games_on_the_same_cards_are_not_counted_as_independent(tmp_path):
    agreeing = [WIN, WIN, LOSS, LOSS] * 50
    (alone,) = board_of(tmp_path / "alone", match(agreeing)).matches
    assert width(alone.score) == pytest.approx(2 * 1.96 * (0.25 / 100) ** 0.5, rel=0.02)

    copies = [g for n in range(5) for g in match(agreeing, ("a", f"copy{n}"), 200 * n)]
    a = next(row for row in board_of(tmp_path / "copies", copies).standings if row.name == "a")
    assert (a.games, a.win_rate, a.margin) == (1000, alone.score, alone.margin)

    (cancelling,) = board_of(
        tmp_path / "cancelling", match([WIN, LOSS] * 96 + agreeing[:8])
    ).matches
    assert width(cancelling.score) < width(alone.score) / 4


@pytest.mark.parametrize(
    ("scores", "apart"),
    [
        ([WIN] * 40, True),
        ([WIN] * 4, False),
        ([WIN] * 104 + [LOSS] * 96, False),
        ([WIN] * 140 + [LOSS] * 60, True),
        ([WIN, LOSS] * 100, False),
    ],
)
def test_neighbours_are_separated_only_by_enough_games(tmp_path, scores, apart):
    assert [row.separated for row in board_of(tmp_path, match(scores)).standings] == [apart, None]


def test_head_to_head_elo(tmp_path):
    (three_to_one,) = board_of(tmp_path / "a", match([WIN, WIN, WIN, LOSS] * 25)).matches
    assert three_to_one.elo_low < three_to_one.elo == pytest.approx(190.85, abs=0.01)
    (sweep,) = board_of(tmp_path / "b", match([WIN] * 100)).matches
    assert (sweep.elo, sweep.elo_high) == (None, None)
    assert sweep.elo_low > 400


def test_bots_that_no_games_link_are_not_passed_off_as_ranked(arena):
    write_log(arena.folder / "run", match([WIN] * 40) + match([WIN] * 40, ("c", "d"), 40))
    shown = arena("leaderboard", "run")
    assert ("do not compare" in shown.stderr, "vs field" in shown.stdout) == (True, False)


@pytest.mark.slow
def test_runs_combine_and_no_game_counts_twice(arena):
    arena.play(["greedy", "random"], out="first", games=4)
    arena.play(["counter", "random", "greedy"], out="overlapping", games=6, cards="shared")
    arena.play(["greedy", "random"], out="other-seed", games=4, seed=1)
    shutil.copytree("first", "copy")
    folders = "first", "overlapping", "other-seed", "copy"
    assert arena.json("leaderboard", *folders)["games"] == 18 + 4
    assert "8 games in more than one run" in arena("leaderboard", *folders).stderr


@pytest.mark.slow
def test_two_programs_under_one_name_are_kept_apart(arena):
    for out, play in (("old", "pass"), ("new", "return view.legal[-1]")):
        arena.play([arena.bot("mine", play), "greedy"], out=out)
    assert "'mine' has different code" in arena("leaderboard", "old", "new").stderr
    rows = arena.json("leaderboard", "old", "new")["standings"]
    assert sorted((row["name"][:5], row["games"]) for row in rows) == [
        ("greed", 4),
        ("mine#", 2),
        ("mine#", 2),
    ]


def test_two_rule_sets_under_one_name_are_kept_apart(tmp_path):
    game = result(0, ("a", "b"), WIN)
    other = game | {"rules": game["rules"] | {"target": 10}}
    board = leaderboard(write_log(tmp_path / "a", [game]), write_log(tmp_path / "b", [other]))
    assert list(board.variants) == ["classic#1", "classic#2"]


def test_on_uneven_games_a_bot_does_not_rise_by_playing_more(arena):
    """`few` beats `many`, which has played far more."""
    games = match([WIN] * 7 + [LOSS] * 3, ("few", "many"))
    for number in range(4):
        games += match([WIN] * 60 + [LOSS] * 40, ("many", f"other-{number}"), 100 * (number + 1))
    board = board_of(arena.folder / "run", games)
    few, many, *others = board.standings
    assert (few.name, few.mu > many.mu, few.rating < many.rating) == ("few", True, True)
    assert few.rating == pytest.approx(few.mu - 3 * few.sigma, abs=1e-5)
    assert [row.provisional for row in board.standings] == [True] + [False] * 5
    assert [row.rank for row in others] == [3] * 4
    assert few.field_score.low < many.field_score.value < few.field_score.value
    table = arena("leaderboard", "run").stdout
    assert ("won %" in table, "vs field %" in table, "? Provisional" in table) == (
        False,
        True,
        True,
    )


def test_a_clean_sweep_leaves_the_score_against_the_field_in_doubt(tmp_path):
    games = match([WIN, LOSS] * 20) + match([WIN] * 20, ("a", "c"), 40)
    assert 0.1 < board_of(tmp_path, games).standings[-1].field_score.high < 0.5


def test_equal_records_share_a_rank(tmp_path):
    scores = {"ab": 3, "ac": 1, "ad": 4, "bc": 3, "bd": 4, "cd": 4}
    games = [
        game
        for at, (players, wins) in enumerate(scores.items())
        for game in match([WIN] * wins + [LOSS] * (4 - wins), tuple(players), 4 * at)
    ]
    standings = board_of(tmp_path, games).standings
    assert [(row.rank, row.name) for row in standings] == [(1, "a"), (1, "b"), (1, "c"), (4, "d")]


@pytest.mark.slow
def test_an_unfinished_round_robin_is_still_even_by_design(arena):
    arena.play(["greedy", "random", "counter"], games=4)
    log = arena.folder / "run/games.jsonl"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:7]))
    assert arena.json("leaderboard", "run")["even"]
