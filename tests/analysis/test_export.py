import gzip
import io
import json

import pytest

import arena as api
from arena import Rules
from tests.support.docs import example
from tests.support.games import AWKWARD_NAMES, forfeited, played, random_walk, write_log

RULES = [
    Rules(),
    Rules(14, True, "alternate", "trick", "draw", 2),
    Rules(1, tie="draw", tricks_per_pile=1),
]


@pytest.fixture
def run(arena):
    games = [played(seed, RULES[seed % 3], variant=f"v{seed % 3}") for seed in range(30)]
    games.append(forfeited(30, 45, "my secret", players=AWKWARD_NAMES[2:5:2]))
    games.append(forfeited(31, 0, "my secret", players=AWKWARD_NAMES[0:7:6]))
    return write_log(arena.folder / "run", games)


@pytest.mark.slow
def test_pandas_reads_each_table_and_they_add_up(arena, run):
    pandas = pytest.importorskip("pandas")
    texts = {by: arena("export", run, "--by", by).stdout for by in ("game", "deal", "trick")}
    assert not any("secret" in text or "\x1b" in text for text in texts.values())
    games, deals, tricks = (pandas.read_csv(io.StringIO(text)) for text in texts.values())
    games = games.set_index("game")
    assert list(games.bot_0[-2:]) == ["'=1+1", r"\x1b[2J\x07\x9b\r\nclear\u202e"]
    assert list(games.fault_kind.dropna()) == ["crash"] * 2
    assert (games.winner.isna() == (games.result_0 == 0.5)).all()
    assert games.winner.isna().any()
    assert (deals.groupby("game").size() == games.deals).all()
    assert (deals.groupby("game").tricks_1.sum() == games.score_1).all()
    assert (deals.finished.dtype, deals.second_trump.count() > 0) == (bool, True)
    assert (tricks.groupby("game").winner.sum() == games.score_1[:-1]).all()

    replies = [
        (view.trump, str(view.led), str(move), " ".join(map(str, view.hand)))
        for game in api.games(run)
        for view, move in game.decisions()
        if view.led
    ]
    hands = tricks.hand_0.where(tricks.leader == 1, tricks.hand_1)
    assert list(zip(tricks.trump, tricks.led, tricks.followed, hands, strict=True)) == replies


def test_a_file_is_replaced_only_by_a_whole_table(arena, run):
    assert api.export(run, "out/deals.csv", by="deal") > 32
    whole = (arena.folder / "out/deals.csv").read_text()
    assert whole == arena("export", run, "--by", "deal").stdout
    assert "part of a run" in arena("export", run, "--out", run / "games.jsonl", status=2).stderr
    with (run / "games.jsonl").open("a") as log:
        log.write(json.dumps(played(40, score=[1, 2])) + "\n")
    refused = arena("export", run, "--by", "deal", "--out", "out/deals.csv", status=1)
    assert "line 33" in refused.stderr
    assert [file.read_text() for file in (arena.folder / "out").iterdir()] == [whole]


def test_the_name_of_the_file_says_what_it_holds(arena, run):
    whole = arena("export", run, "--out", "-").stdout
    assert "32 rows of" in arena("export", run, "--out", "games.csv.gz").stderr
    assert gzip.decompress((arena.folder / "games.csv.gz").read_bytes()).decode() == whole
    assert ".csv.gz" in arena("export", run, "--out", "games.parquet", status=2).stderr
    assert {file.name for file in arena.folder.iterdir()} == {"run", "games.csv.gz"}


def test_an_unfinished_run_is_exported_with_a_warning(arena):
    arena.play(["greedy", "random"], games=4)
    assert "Warning" not in arena("export", "run").stderr
    log = arena.folder / "run/games.jsonl"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:3]))
    assert "has 3 of its 4 games" in arena("export", "run").stderr


def test_a_folder_of_runs_points_to_one_of_them(arena):
    write_log(arena.folder / "results/tuning/confirmation", [played()])
    for words in ([], ["results/tuning"]):
        assert "such as results/tuning/confirmation" in arena("export", *words, status=2).stderr


def test_the_docs_way_of_reading_keeps_names_that_look_like_other_things(
    arena, capsys, monkeypatch
):
    pytest.importorskip("pandas")
    names = ["007", "NA", "null"]
    games = [played(at, players=[name, "b"]) for at, name in enumerate(names)]
    arena("export", write_log(arena.folder / "run", games), "--by", "trick", "--out", "tricks.csv")
    monkeypatch.chdir(arena.folder)
    exec(example("research.md", "read.py"), {})
    assert capsys.readouterr().out == f"{names}\n"


def test_decisions_are_what_the_bots_were_shown(run):
    game = list(api.games(run))[1]
    shown = [state.view(state.turn) for state in random_walk(RULES[1], 1) if not state.over]
    decisions = list(game.decisions())
    assert [view for view, _ in decisions] == shown
    assert all(move in (view.legal or view.piles) for view, move in decisions)
    assert list(game.decisions("b")) == [one for one in decisions if one[0].seat == 1]
    with pytest.raises(TypeError, match="bot is a name"):
        list(game.decisions(0))
    with pytest.raises(api.UsageError, match="not a run's folder"):
        api.games(run / "none")
