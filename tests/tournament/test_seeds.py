"""No submission plays on cards that its author could know."""

import json
import shutil

import pytest

import arena as api
from tests.support.tuning import PARAMS, PLANTED
from tests.support.workspace import SECRET_SEED, SHORT

pytestmark = pytest.mark.slow

MIXED = "mixed with the store's secret"


def submit(arena, name="mine", index=0):
    api.submit(arena.bot(name, f"return view.legal[{index}]"), variants=["one-deal"])


def cards_in(games):
    return {json.dumps(game["deals"][0]["piles"]) for game in games}


def cards(arena, out, bots=("mine", "greedy"), **settings):
    return cards_in(arena.play(list(bots), out=out, games=4, variants=SHORT, **settings))


def test_a_small_seed_is_mixed_with_the_store_and_the_field(arena):
    known = cards(arena, "at-home", ["random", "greedy"], seed=1)
    assert MIXED not in arena.last.stderr
    submit(arena)
    first = cards(arena, "first", seed=1)
    assert (MIXED in arena.last.stderr, "Warning" in arena.last.stderr) == (True, False)
    assert first.isdisjoint(known)
    assert cards(arena, "again", seed=1) == first
    submit(arena, index=-1)
    assert cards(arena, "next-version", seed=1).isdisjoint(first | known)

    shutil.rmtree(arena.base / "home")
    arena("verify", "first")
    submit(arena)
    assert cards(arena, "other-store", seed=1).isdisjoint(first | known)


def test_a_mixed_run_resumes_and_takes_its_own_config_as_an_update(arena):
    submit(arena)
    whole, log = cards(arena, "run", seed=1), arena.folder / "run/games.jsonl"
    log.write_text(log.read_text().splitlines(keepends=True)[0])
    arena("resume", "run")
    assert cards_in(arena.games()) == whole
    assert arena("update", "run").stdout.startswith("Nothing has changed.")


@pytest.mark.parametrize("trace", ["in the store", "beside"])
def test_a_seed_that_was_played_before_a_version_was_entered_is_mixed(arena, trace):
    known = cards(arena, "elsewhere/at-home", ["random", "greedy"], seed=SECRET_SEED + 1)
    submit(arena)
    shutil.rmtree("elsewhere")
    assert cards(arena, "a/first", seed=SECRET_SEED + 1) == known
    assert cards(arena, "a/again", seed=SECRET_SEED + 1) == known
    submit(arena, index=-1)
    shutil.rmtree("a" if trace == "in the store" else arena.base / "home/seeds")
    later = cards(arena, "a/later", seed=SECRET_SEED + 1)
    assert "was played before mine@2 was entered" in arena.last.stderr
    assert later.isdisjoint(known)
    assert cards(arena, "a/later-again", seed=SECRET_SEED + 1) == later


def test_an_update_deals_cards_that_the_runs_seed_does_not_tell(arena):
    submit(arena)
    cards(arena, "run")
    shutil.copytree("run", "copy")
    weeks = []
    for folder, play in (("run", "return view.legal[-1]"), ("copy", "return min(view.legal)")):
        api.submit(arena.bot("mine", play), variants=["one-deal"])
        arena("update", folder)
        arena("verify", folder)
        weeks.append(cards_in(arena.games(folder)[4:]))
    assert weeks[0].isdisjoint(weeks[1])


def test_a_comparison_and_a_tuning_of_a_submission_are_mixed_too(arena):
    pytest.importorskip("optuna")
    api.submit(arena.write("planted.py", PLANTED), variants=["one-deal"])
    common, found = ["--seed", 1, "--variant", "one-deal", "--out"], []
    for bot, out in (("planted.py", "file"), ("planted", "stored")):
        arena("compare", bot, "greedy", "--max-games", 2, *common, out)
        found.append(cards_in(arena.games(out)))
    assert found[0].isdisjoint(found[1])
    assert MIXED in arena("tune", "planted", *PARAMS, "--budget", 200, *common, "t").stderr
    assert int(json.loads((arena.folder / "t/tuning.json").read_text())["seed"]) > 2**64


def test_a_knockout_draws_lots_where_nothing_seeds_it(arena):
    def order(out, bots, seed):
        arena.play(bots, out=out, schedule="knockout", variants=["one-deal"], seed=seed)
        run = json.loads((arena.folder / out / "run.json").read_text())
        return tuple(bot["name"] for bot in run["config"]["bots"])

    for name, index in (("ann", 0), ("bob", -1), ("cy", "len(view.legal) // 2")):
        submit(arena, name, index)
    orders = [order(f"run{n}", "all-submissions", SECRET_SEED + n) for n in range(5)]
    assert len({one[0] for one in orders}) > 1
    assert order("again", "all-submissions", SECRET_SEED) == orders[0]
    assert order("named", ["cy", "bob", "ann"], SECRET_SEED) == ("cy", "bob", "ann")
    assert order("first", ["all-submissions", "cy"], SECRET_SEED)[0] == "cy"
