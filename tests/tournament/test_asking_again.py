"""`arena ask DIR GAME` puts a logged game's question again."""

import pytest

import arena as api
from tests.support.workspace import SHORT

pytestmark = pytest.mark.slow

REMEMBERS = """
self.seen = getattr(self, "seen", 0) + self.rng.randrange(9) + len(view.unseen)
print("seen", self.seen)
return view.legal[self.seen % len(view.legal)]
"""


def test_every_move_is_given_again(arena):
    piles = "def choose_pile(self, view): return self.rng.choice(list(view.piles))"
    arena.play([arena.bot("mine", REMEMBERS, methods=piles), "random"], variants=[{"target": 8}])
    game = list(api.games("run"))[1]
    last_deal = [one for one in game.decisions() if one[0].deal_number == len(game.deals) - 1]
    for step in (0, 1, 2, 3, 10, 11, 30, 31):
        answer = api.ask_again("run", game.id, (len(game.deals), step))
        assert (answer.view, answer.move) == last_deal[step]
        assert (answer.is_as_logged, answer.notes) == (True, ())
        assert answer.output.count("seen") == (answer.bot == "mine" and bool(answer.view.legal))


@pytest.mark.parametrize(
    "parts",
    [
        {"play": "assert self.rng.random() < 0.8"},
        {"play": "if self.rng.random() > 0.8: return view.unseen[0]"},
        {"methods": "def game_over(self, view): 1 / 0"},
        {"methods": "def __init__(self): assert self.rng.random() > 0.8"},  # as its trial's is
    ],
    ids=["a crash", "an illegal card", "at the end", "at the start"],
)
def test_a_forfeit_is_shown_again(arena, parts):
    games = arena.play([arena.bot("mine", **parts), "greedy"], games=4, variants=SHORT)
    forfeited = [game for game in games if game["fault"]]
    assert {game["fault"]["seat"] for game in forfeited} == {0, 1}
    for game in forfeited:
        answer = api.ask_again("run", game["id"])
        assert answer.is_as_logged
        assert game["fault"]["detail"].startswith(answer.fault.detail)
    arena.bot("mine")
    said = arena("ask", "run", forfeited[0]["id"]).stdout
    assert "In the game it forfeited" in said
    assert "This is not the code" in said


def test_a_crash_that_needs_earlier_games(arena):
    count = "def __init__(self): GAMES.append(1)"
    bot = arena.bot("mine", "assert len(GAMES) < 3", top="GAMES = []", methods=count)
    games = arena.play([bot, "greedy"], games=12, variants=SHORT, cards="shared")
    last = [game["id"] for game in games if game["fault"]][-1]
    said = arena("ask", "run", last, status=1).stdout
    assert "It did the same in the game." in said
    assert "only after the 2 games" in said


def test_a_season_asks_the_version_that_played_with_that_games_seed(arena):
    for options in ("a=1", "a=2"):
        bot = arena.bot("mine", REMEMBERS, methods="def __init__(self, a): self.seen = a")
        arena("submit", bot, "--set", options, "--variant", "{target: 1}")
        if options == "a=1":
            arena.play(["mine", "random"], variants=SHORT)
    arena("update", "run")
    for game in arena.games():
        for step in (26, 27):
            assert api.ask_again("run", game["id"], (1, step)).is_as_logged
    other = arena.json("ask", "run", 0, "--at", "1:0", "--bot", "counter")
    assert other["bot"] == "counter"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("run 0", "Nobody forfeited"),
        ("run 0 --at 9:0", "no moves in deal 9"),
        ("run 7 --at 1:0", "game 7"),
        ("run 0 --at 1:0 --seed 4", "has its own"),
        ("run 0 --at 1:0 --set a=1", "needs --bot"),
        ("greedy hand=AS --at 1:0", "is for a logged game"),
    ],
)
def test_a_question_that_was_never_put(arena, words, said):
    arena.play(["greedy", "random"], variants=SHORT)
    assert said in arena("ask", *words.split(), status=2).stderr
