"""Whole runs: what is played, and that it is fair and repeatable."""

import json
from collections import Counter, defaultdict

import pexpect
import pytest

import arena as api
from tests.support.workspace import SECRET_SEED, SHORT, without_times


@pytest.mark.slow
def test_a_round_robin_is_logged_verified_and_ranked(arena):
    games = arena.play(
        ["random", "greedy", "counter"], games=60, variants=["classic", "two-trumps"], workers=2
    )
    assert [game["id"] for game in games] == list(range(3 * 2 * 60))
    assert set(Counter((g["variant"], *g["players"]) for g in games).values()) == {30}
    assert all(len(g["deals"][0]["trumps"]) == 1 + g["rules"]["trump_change"] for g in games)
    assert "360 games" in arena("verify", "run").stdout
    assert arena("leaderboard", "run").stdout == arena.last.stdout
    for variant in ([], ["--variant", "Two_Trumps"]):
        standings = arena.json("leaderboard", "run", *variant)["standings"]
        assert [row["name"] for row in standings] == ["counter", "greedy", "random"]
        assert standings[0]["games"] == (120 if variant else 240)
    run = json.loads((arena.folder / "run/run.json").read_text())
    assert (run["seed"], run["sandbox"], run["config"]["games"]) == (SECRET_SEED, "strict", 60)
    assert len(run["bots"]["greedy"]["digest"]) == 64


def test_a_pair_picks_the_cards_in_every_match(arena):
    cards = defaultdict(set)
    for game in arena.play(["random", "greedy", "counter"], games=6, cards="shared"):
        opening = [
            [deal[key] for key in ("dealer", "trumps", "piles")] for deal in game["deals"][:4]
        ]
        cards[game["pair"]].add(json.dumps(opening))
    assert [len(deals) for deals in cards.values()] == [1, 1, 1]
    assert len(set.union(*cards.values())) == 3


@pytest.mark.slow
def test_the_same_seed_gives_the_same_games_for_any_workers_and_level(arena):
    careless = arena.bot("careless", "return list(set(view.legal))[0]")
    bots, settings = ["random", careless, "greedy"], {"games": 60, "variants": SHORT}
    runs = [
        without_times(arena.play(bots, out=out, **settings, **more))
        for out, more in {"one": {}, "five": {"workers": 5}, "none": {"sandbox": "none"}}.items()
    ]
    assert runs[0] == runs[1] == runs[2]
    assert runs[0] != without_times(arena.play(bots, out="other", seed=1, **settings))


@pytest.mark.slow
@pytest.mark.parametrize(("cards", "keeping"), [("shared", "CALLS.append(0)"), ("fresh", "")])
def test_a_bot_that_uses_the_global_generator_repeats_and_on_shared_cards_may_keep_state(
    arena, cards, keeping
):
    play = f"""
        {keeping}
        luck = random.randrange(9) + numpy.random.randint(9) + Bot().rng.randrange(9)
        return view.legal[(len(CALLS) + luck) % len(view.legal)]
    """
    bots = [arena.bot("stateful", play, top="import random, numpy\nCALLS = []"), "greedy"]
    one, three = (
        without_times(
            arena.play(bots, out=f"run{n}", games=120, variants=SHORT, workers=n, cards=cards)
        )
        for n in (1, 3)
    )
    assert one == three


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stranger", "seed", "warned"), [(True, 7, True), (True, None, False), (False, 7, False)]
)
def test_a_guessable_seed_is_warned_of_when_it_matters(arena, stranger, seed, warned):
    arena.play([arena.bot("mine") if stranger else "random", "greedy"], seed=seed)
    assert ("could be guessed" in arena.last.stderr) is warned
    recorded = json.loads((arena.folder / "run/run.json").read_text())["seed"]
    assert recorded == seed or recorded > 2**64


def test_each_game_gets_a_new_bot_with_its_options_and_every_move_is_asked_for(arena):
    methods = """
        def __init__(self, depth, tags):
            self.calls, self.settings = 0, (depth, tags)
        def game_over(self, view):
            print(self.settings, self.calls == sum(view.scores))
    """
    bot = {
        "path": arena.bot("mine", "self.calls += 1", methods=methods),
        "options": {"depth": 2, "tags": ["a"]},
    }
    arena.play([bot, "random"], games=4, variants=[{"name": "all", "tricks_per_pile": 6}])
    assert arena.output("mine").splitlines() == ["(2, ['a']) True"] * 4


def test_a_gauntlet_plays_only_the_challengers_matches(arena):
    bots = ["random", "greedy", "counter", arena.bot("new")]
    games = arena.play(bots, schedule="gauntlet", challengers=["new"])
    assert {frozenset(game["players"]) for game in games} == {
        frozenset(["new", other]) for other in bots[:3]
    }


@pytest.mark.slow
def test_a_run_never_overwrites_another(arena):
    games = arena.play(["random", "greedy"])
    assert "arena resume run" in arena("run", "config.yaml", "--out", "run", status=2).stderr
    assert arena.games() == games
    for _ in range(2):
        arena("run", "config.yaml")
    assert len(list(arena.folder.glob("results/*/games.jsonl"))) == 2
    assert arena.json("leaderboard")["games"] == 2


@pytest.mark.slow
def test_progress_shows_on_a_terminal_and_nowhere_else(arena):
    arena.play(["random", "greedy"], games=100)
    assert "left" not in arena.last.stderr
    terminal = arena.terminal("run", "config.yaml")
    terminal.expect(r"\d+/100 games, \d\d:\d\d left")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0


def test_from_python(arena):
    bots = ["greedy", {"path": arena.folder / arena.bot("mine")}]
    board = api.run({"bots": bots, "games": 10}, out="run", workers=1)
    assert {row.name: row.games for row in board.standings} == {"greedy": 10, "mine": 10}
    assert api.leaderboard("run").standings == api.resume("run").standings == board.standings
    with pytest.raises(api.UsageError, match="Did you mean 'greedy'"):
        api.run({"bots": ["gredy", "random"]})
