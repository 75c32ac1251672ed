"""Whose a submission is, where it came from, and naming it by a part of its name."""

import subprocess

import pytest

import arena as api
from arena.sandbox.linux import policy
from tests.support.workspace import needs

pytestmark = pytest.mark.slow

SHORT = {"variants": [{"name": "short", "target": 1}]}


def test_one_author_never_replaces_anothers_bot_in_silence(arena):
    first, second = (arena.bot(f"{place}/mybot") for place in ("first", "second"))
    labels = [api.submit(source, **SHORT).label for source in (first, f"./{first}")]
    assert labels == ["mybot@1", "mybot@2"]
    with pytest.raises(api.ArenaError, match=f"mybot@2 came from {arena.folder / first}"):
        api.submit(second, author="Student 2", **SHORT)
    assert api.submit(second, name="mybot", author="Student 2", **SHORT).label == "mybot@3"
    for options in ({}, {"author": "Student 1"}, {"author": "Student 1", "name": "mybot"}):
        with pytest.raises(api.ArenaError, match=r"(the bot of|is by) Student 2"):
            api.submit(first, **options, **SHORT)
    assert api.submit(second, **SHORT).author == "Student 2"
    assert api.submit(first, name="mybot", **SHORT).label == "mybot@5"
    assert api.bots()[-1].provenance.author == "Student 2"


@needs("git")
def test_the_commit_and_lateness(arena):
    arena.bot("mine/bot")
    who = "-c user.name=a -c user.email=a@example.org"
    script = f"git init -q; git add .; git {who} commit -qm 1; git {who} tag -am 1 v1"
    subprocess.run(script, shell=True, cwd="mine", check=True)
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd="mine", text=True).strip()
    for source, deadline, late in (
        ("mine", "2001-01-01", True),
        (f"git+file://{arena.folder}/mine@v1", "2999-03-01T18:00+02:00", False),
    ):
        api.submit(source, name="mine", config={"contest": {"deadline": deadline}, **SHORT})
        told = api.bots()[-1].provenance
        assert (told.commit, told.late) == (commit, late)
    assert f"  late {commit[:7]}" in arena("bots", "--all").stdout
    with pytest.raises(api.UsageError, match="Write it as 2027"):
        api.load_config({"bots": ["greedy", "random"], "contest": {"deadline": "1/2/27"}})


def test_part_of_a_name_will_do_on_the_command_line(arena):
    long = "Élève with a very long name that no table may cut, number"
    for number, author in ((1, "Student A"), (12, "Student B")):
        api.submit(arena.bot("mine"), name=f"{long} {number}", author=author, **SHORT)
    assert f"{long} 12  Student B" in arena("bots").stdout
    assert api.check("ber 12", **SHORT).name == f"{long} 12"
    with pytest.raises(api.UsageError, match=r"fits .* 1 and .* 12\. Give more"):
        api.withdraw("eleve")
    with pytest.raises(api.UsageError, match="no bot 'ber 12'"):
        api.load_config({"bots": ["ber 12", "greedy"]})
    answer = api.compare("student a@1", "GREED", max_games=2, settings=SHORT)
    assert (answer.question.bot, answer.question.opponent) == (f"{long} 1@1", "greedy")
    assert api.withdraw(f"{long} 1") == [f"{long} 1@1"]
    with pytest.raises(api.UsageError, match="already withdrawn"):
        api.withdraw(f"{long} 1")


def test_the_reference_bots_are_hidden_among_other_libraries_too(tmp_path, monkeypatch):
    for name in ("lib/site/padan_bots", "lib/site/numpy", "lib/other", "private"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "lib/link").symlink_to(tmp_path / "private")
    monkeypatch.setattr(policy, "_libraries", lambda: [str(tmp_path / "lib")])
    monkeypatch.setattr(
        policy, "own_packages", lambda: {"padan_bots": str(tmp_path / "lib/site/padan_bots")}
    )
    allowed = policy.restrictions("python", 1, [], [], "", hides_reference_bots=True)
    own = sorted(path for path in allowed.readable if path.startswith(str(tmp_path)))
    assert own == [str(tmp_path / "lib/other"), str(tmp_path / "lib/site/numpy")]
    assert allowed.listable == [str(tmp_path / "lib")]
