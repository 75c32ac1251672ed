"""Reading and verifying logs, sound and damaged."""

import copy
import json
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from arena import ArenaError
from arena.log.reading import MAX_LINE_BYTES, DamagedLog, GameLog
from arena.log.verifying import verify_run
from tests.support.games import EVERY_COMBINATION, played, write_log
from tests.support.strategies import json_values
from tests.support.workspace import ROOT

GAMES = [played(seed) for seed in range(3)]


def test_games_under_every_combination_of_options_verify(tmp_path):
    games = [played(n, rules, variant=str(n)) for n, rules in enumerate(EVERY_COMBINATION)]
    assert verify_run(write_log(tmp_path, games)) == len(games)


def changed(game, path, change):
    game = holder = copy.deepcopy(game)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = change(holder[path[-1]])
    return game


CARDS = ("deals", 1, "rounds", 0, "cards")
FORGERIES = {
    "score": (("score", 0), lambda points: points + 1, "the moves give"),
    "winner": (("winner",), lambda seat: 1 - seat, "the winner is given"),
    "order of play": (CARDS, lambda cards: " ".join(cards.split()[::-1]), "in deal 2"),
    "unknown card": (CARDS, lambda cards: "2" + cards[1:], "not a valid Card"),
    "short round": (CARDS, lambda cards: cards[:-6], "before the last has ended"),
    "card twice": (("deals", 0, "piles", 0), lambda piles: [piles[1], *piles[1:]], "a card twice"),
    "pile twice": (("deals", 0, "rounds"), lambda rounds: rounds[:1] * 4, "chose pile"),
    "dealer": (("deals", 1, "dealer"), lambda seat: 1 - seat, "did not alternate"),
    "trumps": (("deals", 0, "trumps"), lambda _: ["H", "S"], "trumps do not fit"),
    "missing deal": (("deals",), lambda deals: deals[:-1], "the moves give"),
    "extra deal": (("deals",), lambda deals: deals + deals[-2:-1], "no deal is due"),
    "id": (("id",), lambda _: 0, "logged twice"),
    "pair": (("pair",), lambda _: 0, "other cards"),
    "shape": (("players",), lambda _: ["a"], "not a game record"),
    "rules": (("rules", "target"), lambda _: 0, "not a game record"),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_verify_names_the_first_bad_line(tmp_path, forgery):
    path, change, problem = FORGERIES[forgery]
    write_log(tmp_path, [GAMES[0], *(changed(game, path, change) for game in GAMES[1:])])
    with pytest.raises(DamagedLog, match=f"line 2: .*{problem}"):
        verify_run(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["leaderboard", "verify", "report"])
@pytest.mark.parametrize("damage", [b"{oops", b"\xff\0", b"x" * (MAX_LINE_BYTES + 1)], ids=len)
def test_commands_name_the_line_of_any_damage(arena, command, damage):
    first, second, _ = (json.dumps(game).encode() for game in GAMES)
    arena.write("run/games.jsonl", b"\n".join([first, damage, second, b""]))
    assert "games.jsonl, line 2: " in arena(command, "run", status=1).stderr


def test_a_log_that_has_lost_its_line_ends_is_not_taken_for_one_torn_line(arena):
    arena.play(["random", "greedy"], games=4)
    log = arena.folder / "run/games.jsonl"
    log.write_bytes(damaged := log.read_bytes().replace(b"\n", b"\r"))
    assert "line 1: " in arena("resume", "run", status=1).stderr
    assert log.read_bytes() == damaged


def test_a_log_from_a_later_release_asks_for_an_upgrade(tmp_path):
    with pytest.raises(ArenaError, match="Upgrade padan-arena"):
        verify_run(write_log(tmp_path, [played(format=2)]))


def test_a_log_saved_by_a_windows_editor_is_read(tmp_path):
    text = "\r\n".join(map(json.dumps, GAMES)) + "\r\n\r\n"
    (tmp_path / "games.jsonl").write_bytes(text.encode("utf-8-sig"))
    assert verify_run(tmp_path) == 3


REUSE_FOLDER = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@REUSE_FOLDER
@given(st.integers(0, 9000))
def test_a_log_cut_anywhere_gives_its_whole_lines(tmp_path, length):
    log = write_log(tmp_path, GAMES) / "games.jsonl"
    whole = log.read_bytes()
    log.write_bytes(whole[:length])
    assert len(list(GameLog(tmp_path))) == whole[: length + 1].count(b"\n")


@pytest.mark.slow
@REUSE_FOLDER
@given(st.data())
def test_any_change_to_a_record_is_harmless_or_named(tmp_path, data):
    path, value = [], GAMES[1]
    while isinstance(value, dict | list) and (not path or data.draw(st.integers(0, 3))):
        path.append(
            data.draw(
                st.sampled_from(list(value if isinstance(value, dict) else range(len(value))))
            )
        )
        value = value[path[-1]]
    write_log(tmp_path, [GAMES[0], changed(GAMES[1], path, lambda _: data.draw(json_values))])
    try:
        outcome = verify_run(tmp_path)
    except ArenaError as error:
        outcome = 2 if "line 2" in str(error) or "Upgrade" in str(error) else error
    assert outcome == 2


def test_a_run_of_format_1_opens_whole(arena):
    shutil.copytree(ROOT / "tests/samples/run-format-1", "run")
    assert "12 games" in arena("verify", "run").stdout
    board = arena.json("leaderboard", "run")
    assert {row["name"]: row["faults"] for row in board["standings"]} == {
        "greedy": 0,
        "random": 0,
        "clumsy": 8,
    }
    assert list(board["left_out"]) == ["broken"]
    assert "clumsy forfeits" in arena("replay", "run", 11).stdout
    arena("report", "run")
    assert "already complete" in arena("resume", "run").stderr
