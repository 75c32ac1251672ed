import io
import subprocess
import sys
import zipfile

import pytest
import yaml

import arena as api
from arena.config.reading import read_entry_rules
from tests.support.workspace import SECRET_SEED

COURSE = f"""
name: Autumn
seed: {SECRET_SEED}  # a remark of the teacher's
bots: [all-submissions, ./answer.py]
variants: [classic, {{name: one-deal, tie: extra_deal}}, blitz]
limits: {{move_ms: 200, game_ms: 9000}}
contest:
  invite: open-sesame
  roster: students.csv
  final: {{variants: [two-trumps]}}
  marks:
    - {{beat: random, points: 60}}
    - {{beat: {{name: <b>, bot: champion, options: {{effort: 0.1}}}}, points: 2.5}}
    - {{beat: ./answer.py, points: 30}}
"""
PLUGIN = """
import arena
@arena.hookimpl
def padan_variants(): return {"blitz": arena.Rules(target=5)}
"""


def unpacked(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.slow
def test_it_has_the_rules_and_nothing_private(arena):
    arena.install("house", "[padan_arena]\nhouse = house", {"house.py": PLUGIN})
    arena.bot("answer", top="SOLUTION = 1")
    arena.write("students.csv", "Name\nStudent 01\n")
    done = arena("kit", arena.write("course.yaml", COURSE), "--out", "kit.zip")
    assert "cannot try the mark for beating answer" in done.stderr
    files = unpacked(arena.folder / "kit.zip")
    (wheel,) = (name for name in files if name.endswith(".whl"))
    inside = unpacked(io.BytesIO(files.pop(wheel)))
    assert {name.split("/")[0].partition("-")[0] for name in inside} == {
        *("arena", "padan_bots", "padan_arena")
    }
    assert not [name for name in inside if "__pycache__" in name]
    everything = b"".join(files.values()).decode() + " ".join(files)
    for secret in (
        SECRET_SEED,
        "remark",
        "sesame",
        "students.csv",
        "SOLUTION",
        "answer.py",
        arena.base,
    ):
        assert str(secret) not in everything

    config = yaml.safe_load(files["contest.yaml"])
    variants, limits, _ = read_entry_rules(config, api.Context().plugins)  # without the plugin
    rules = [api.Rules(), api.Rules(target=1), api.Rules(target=5), api.Rules(trump_change=True)]
    assert [variant.rules for variant in variants] == rules
    assert limits == api.Limits(move_ms=200, game_ms=9000)
    assert [mark["points"] for mark in config["contest"]["marks"]] == [60, 2.5]
    page = files["START-HERE.html"].decode()
    for text in ("&lt;b&gt;", "30 points are for", "9,000 ms", "arena mark contest.yaml ./mine"):
        assert text in page


def test_it_replaces_no_other_file(arena):
    arena.write("notes.zip", "mine")
    for out in ("notes.zip", "kit"):
        with pytest.raises(api.UsageError):
            api.kit({}, out)
    assert "mine/Bot.java" in unpacked(api.kit({}, "kit.zip", language="java"))


@pytest.mark.slow
@pytest.mark.index
def test_two_commands_lead_to_a_verdict_with_only_python(arena):
    with zipfile.ZipFile(api.kit({}, "kit.zip")) as kit:
        kit.extractall("a kit")
    env = arena.env | {"PATH": "/usr/bin:/bin", "SHELL": "sh", "PIP_COMPILE": "no"}
    for expected in ("Installing", "This window"):
        printed = subprocess.check_output(
            [sys.executable, "a kit/begin.py"],
            input="arena compare ./mine random",
            env=env,
            text=True,
        )
        assert printed.startswith(expected)
        assert "mine is stronger than random" in printed


@pytest.mark.slow
def test_the_whole_kit_may_be_handed_in(arena):
    assert api.submit(api.kit({}, "kit.zip"), variants=[{"target": 1}]).label == "mine@1"
