import csv
import json

import pytest
from wcwidth import wcswidth

from arena import leaderboard
from arena.report.tables import format_leaderboard
from tests.support.games import AWKWARD_NAMES, result, write_log


@pytest.fixture
def board(tmp_path):
    games = [
        result(n, (name, "plain")[:: 1 - 2 * (n % 2)], (54, 42), variant=AWKWARD_NAMES[n % 2])
        for n, name in enumerate(AWKWARD_NAMES * 4)
    ]
    return leaderboard(write_log(tmp_path, games))


@pytest.mark.parametrize("style", ["table", "markdown", "csv", "json"])
@pytest.mark.parametrize("head_to_head", [False, True])
def test_no_control_code_reaches_the_terminal(board, style, head_to_head):
    text = format_leaderboard(board, style, head_to_head)
    assert "007" in text
    assert not set(text) & set("\x1b\x07\r\x9b\u202e")


def test_the_table_fits_100_columns_and_lines_up(board):
    text = format_leaderboard(board, "table", head_to_head=True)
    assert max(map(wcswidth, text.split("\n"))) <= 100
    assert len(set(map(wcswidth, text.split("\n\n")[1].split("\n")))) == 1
    assert "≈ The games do not yet separate" in text


def test_json_keeps_names_exactly(board):
    standings = json.loads(format_leaderboard(board, "json"))["standings"]
    assert {row["name"] for row in standings} == {"plain", *AWKWARD_NAMES}
    fixed = "rank name rating mu sigma games wins losses draws faults"
    assert " ".join(standings[0]).startswith(fixed)


def test_csv_holds_no_formula_and_keeps_numbers_as_numbers(board):
    rows = list(csv.DictReader(format_leaderboard(board, "csv").split("\n")))
    assert len(rows) == len(AWKWARD_NAMES) + 1
    assert not any(row["name"].lstrip().startswith(tuple("=+-@")) for row in rows)
    assert min(float(row["margin"]) for row in rows) == pytest.approx(-27 / 16, abs=0.05)


def test_markdown_keeps_its_columns_and_holds_no_markup(board):
    text = format_leaderboard(board, "markdown")
    assert {line.replace("\\|", "").count("|") for line in text.split("\n\n")[1].split("\n")} == {
        11
    }
    assert "<" not in text
    assert "\\[x\\](y)" in text


@pytest.mark.parametrize("style", ["table", "markdown", "csv", "json"])
def test_a_run_with_no_game_yet(arena, style):
    arena.write("run/games.jsonl", "")
    assert "games" in arena("leaderboard", "run", "--format", style).stdout
