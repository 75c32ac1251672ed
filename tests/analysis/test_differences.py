import json
import shlex

import pytest

import arena as api
from tests.support.workspace import SECRET_SEED

pytestmark = pytest.mark.slow

# Each is `counter` but for one decision.
PATCHES = {
    ("lead", 3): "def lead(self, view):\n"
    "        return view.legal[0] if view.round_index == 2 else super().lead(view)",
    ("reply", 1): "def play_card(self, view):\n"
    "        slips = view.led and not view.round_index\n"
    "        return view.legal[0] if slips else super().play_card(view)",
    ("pile", 2): "def choose_pile(self, view):\n"
    "        return max(view.piles) if view.round_index == 1 else min(view.piles)",
}


def patched(arena, decision):
    code = "from padan_bots.counter import Counter\nclass Patch(Counter):\n    "
    return arena.write("patch.py", code + PATCHES[decision]).name


@pytest.mark.parametrize("decision", PATCHES)
def test_it_finds_the_one_decision_in_which_two_bots_differ(arena, decision):
    arena.play([patched(arena, decision), "counter"], games=40, seed=SECRET_SEED, sandbox="none")
    found = arena.json("differences", "run")
    whole, own = found["decisions"]
    assert (found["bot"], own["decision"], own["round"]) == ("patch", *decision)
    assert whole == own | {"round": None}
    assert found["alike"] + own["deals"] == found["deals"]
    rows = {row["name"]: row for row in arena.json("leaderboard", "run")["standings"]}
    assert own["contribution"] == found["margin"] == pytest.approx(rows["patch"]["margin"])
    assert own["share"]["value"] * own["margin"]["value"] == pytest.approx(
        found["margin"]["value"], abs=1e-5
    )
    if decision[0] != "pile":
        assert own["margin"]["high"] < 0
    games = {game.id: game for game in api.games("run")}
    for example in own["examples"]:
        for number, key in ((example["game"], "move"), (example["mirror"], "opponents_move")):
            decisions = games[number].decisions()
            deal = [one for one in decisions if one[0].deal_number + 1 == example["deal"]]
            view, move = deal[example["step"]]
            assert (view.seat, str(move)) == (example["seat"], example[key])
        assert games[example["game"]].players[example["seat"]] == "patch"


def test_an_example_leads_to_its_position_and_to_each_bots_move(arena):
    arena("compare", patched(arena, ("lead", 3)), "counter", "--out", "my run", "--sandbox", "none")
    printed = arena("differences", "my run").stdout
    command = next(line for line in printed.splitlines() if "arena replay" in line)
    shown = arena(*shlex.split(command)[1:]).stdout
    example = arena.json("differences", "my run")["decisions"][1]["examples"][0]
    assert f"{example['position']}\n\npatch plays {example['move']}." in shown
    assert arena.json("ask", "counter", example["position"])["move"] == example["opponents_move"]
    assert "no moves in deal 99" in arena("replay", "my run", 0, "--at", "99:0", status=2).stderr


def test_a_field_with_a_forfeiting_bot(arena):
    quitter = arena.bot("quitter", "assert view.deal_number < 1")
    arena.play([quitter, "greedy", "counter"], games=4, variants=["classic"], sandbox="none")
    assert "Choose one with --bot" in arena("differences", "run", status=2).stderr
    assert "counter" in arena("differences", "run", "--bot", "countr", status=2).stderr
    found = arena.json("differences", "run", "--bot", "QUITTER")
    assert (found["opponents"], found["deals"], found["forfeits"]) == (["counter", "greedy"], 4, 8)
    found = api.differences("run", bot="counter", against="greedy")
    assert {row.decision for row in found.decisions} == {"lead"}

    log = arena.folder / "run/games.jsonl"
    games = [game for game in arena.games() if game["id"] % 2]
    log.write_text("".join(json.dumps(game) + "\n" for game in games))
    assert "both seats" in arena("differences", "run", "--bot", "greedy", status=2).stderr
