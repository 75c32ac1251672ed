import shutil

import pytest

import arena as api
from tests.support.workspace import ROOT, needs

pytestmark = pytest.mark.slow


def test_a_faults_position_shows_the_fault_again(arena):
    bot = arena.bot("mine", "print('thinking'); assert len(view.tricks) < 7, 'my bug'")
    games = arena.play([bot, "greedy"], variants=["two-trumps"])
    message, position = games[0]["fault"]["detail"].split("\nPosition: ")
    assert api.parse_position(position).round_index == 2
    assert next(api.games("run")).fault.message == message
    answer = arena("ask", bot, position, status=1).stdout
    assert all(part in answer for part in (position, "thinking", "forfeit (crash)", "my bug"))


def test_only_what_matters_need_be_stated(arena):
    words = ["trump=H", "hand=AS,KH,9H", "led=TH"]
    assert arena("ask", "greedy", *words).stdout.endswith("\ngreedy plays KH.\n")
    assert arena.json("ask", "greedy", "piles=-/?/?/?", "--variant", "one-deal")["move"] == 1
    assert "no card" in arena("ask", "greedy", "hand=1S", status=2).stderr
    answer = api.ask(arena.bot("revoker", "return Card('AS')"), " ".join(words))
    assert (answer.move, answer.fault.kind) == (None, "illegal")
    assert "must follow suit" in answer.fault.detail
    state = api.new_game(seed=1)
    state.play(0)
    with pytest.raises(api.UsageError, match="No move is due"):
        api.ask("greedy", state.view(1 - state.turn))


@needs("node")
def test_a_bot_in_another_language(arena):
    shutil.copytree(ROOT / "bots/javascript", "js")
    assert arena.json("ask", "./js", "trump=H hand=AS,KH,9H led=TH round=3")["move"] == "KH"
