"""A manifest's `build`, and bots in other languages under `strict`."""

import itertools
import socket

import pytest

import arena as api
from arena.sandbox import backend
from arena.sandbox.failures import SandboxFailure
from tests.support.packages import under, zipped
from tests.support.workspace import needs

pytestmark = pytest.mark.slow

QUICK = "--variant", "{target: 1}"
STARTERS = [
    pytest.param("javascript", "bot.js", marks=needs("node")),
    pytest.param("java", "Bot.java", marks=needs("javac")),
    pytest.param("cpp", "bot.cpp", marks=needs("g++")),
]
NOISE = {
    "bot.js": ("function playCard(view) {", 'console.log("thinking", random());'),
    "Bot.java": ("Card playCard(View view) {", 'System.out.println("thinking");'),
    "bot.cpp": ("Card play_card(const View& view) {", 'puts("thinking");'),
}


def edit(path, old, addition):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, old + addition))


@pytest.mark.parametrize(("language", "file"), STARTERS)
def test_each_starter_passes_may_print_and_plays_as_the_python_one(arena, language, file):
    assert arena("new", "mine", "--language", language).stdout.startswith(f"Edit mine/{file}")
    edit(arena.folder / "mine" / file, *NOISE[file])
    assert arena("check", "mine").stdout.endswith("mine is ready to play.\n")
    arena("new", "python-one")
    odd = {"path": "mine", "options": {"text": 'a "}\\', "list": [{}, [], -1.5, None]}}
    games = arena.play([odd, "./python-one"], games=4, variants=["two-trumps"])
    assert [game["fault"] for game in games] == [None] * 4
    assert [game["deals"] for game in games[::2]] == [game["deals"] for game in games[1::2]]
    assert "thinking" in arena.output("mine")


RUST = r"""
use std::io::BufRead;
fn main() {
    for line in std::io::stdin().lock().lines() {
        let line = line.unwrap();
        let after = |key: &str| &line[line.find(key).unwrap() + key.len()..];
        let id: String = after("\"id\":").chars().take_while(char::is_ascii_digit).collect();
        let choice = match &after("\"type\":\"")[..4] {
            "pile" => &after("\"piles\":{\"")[..1],
            "card" => &after("\"legal\":[")[..4],
            _ => aid::NOTHING,
        };
        println!("{{\"id\":{id},\"move\":{choice}}}");
    }
}
"""


@needs("cargo")
def test_cargo_with_a_build_script_and_a_vendored_crate(arena):
    package = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    files = {
        "padan-bot.toml": 'build = "cargo build --release --offline"\n'
        'command = "target/release/ace"',
        "Cargo.toml": package.format("ace") + '[dependencies]\naid = "1"',
        "build.rs": "fn main() {}",
        "src/main.rs": RUST,
        ".cargo/config.toml": '[source.crates-io]\nreplace-with = "own"\n'
        '[source.own]\ndirectory = "vendor"',
        "vendor/aid/Cargo.toml": package.format("aid"),
        "vendor/aid/src/lib.rs": 'pub const NOTHING: &str = "null";',
        "vendor/aid/.cargo-checksum.json": '{"files": {}}',
    }
    assert "ace@1" in arena("submit", arena.write("ace.zip", zipped(under("ace", files)))).stdout
    arena.write_all(under("bad", files | {"src/main.rs": "\nfn main() { absent() }"}))
    assert "fails at src/main.rs, line 2" in arena("submit", "bad", status=1).stderr


def with_build(arena, code):
    """A Python bot that prints the file `made`, which its build is to write."""
    arena.write("ace/padan-bot.toml", 'build\xa0=\xa0["python",\xa0"make.py"]\r')
    arena.write("ace/make.py", f"import os, socket\n{code}")
    arena.bot("ace/bot", top="print(open('made').read())")
    return "./ace"


@pytest.mark.parametrize("attempt", ["read", "write", "connect", "link"])
def test_the_build_is_confined(arena, attempt):
    secret = arena.write("secret", "")
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = {
            "read": f"open('{secret}')",
            "write": f"open('{secret}.new', 'w')",
            "connect": f"socket.create_connection({server.getsockname()})",
            "link": f"os.symlink('{secret}', 'link')",
        }[attempt]
        bot = with_build(arena, f"{code}\nopen('made', 'w')")
        assert "PermissionError" in arena("submit", bot, status=1).stderr
        assert "ace: The build" in arena("run", arena.config([bot, "greedy"]), status=1).stderr
        arena("submit", bot, "--sandbox", "process", *QUICK)


@pytest.mark.parametrize(
    ("code", "kernel_killed", "is_machines"),
    [
        ("os.kill(os.getpid(), 9)", True, True),
        ("print('g++: fatal error: Killed signal terminated program cc1plus'); 1 / 0", True, True),
        ("os.kill(os.getpid(), 9)", False, False),
        ("1 / 0", True, False),
    ],
)
def test_a_build_that_is_killed_for_memory_is_the_machines_fault(
    arena, monkeypatch, code, kernel_killed, is_machines
):
    monkeypatch.setattr(backend, "oom_kills", itertools.count(0, kernel_killed).__next__)
    with pytest.raises(
        api.ArenaError, match="short of memory" if is_machines else "The build"
    ) as raised:
        api.submit(with_build(arena, code))
    assert isinstance(raised.value, SandboxFailure) == is_machines


def test_a_build_runs_once_and_chooses_no_permissions(arena):
    make = (
        "os.write(os.open('made', os.O_CREAT | os.O_WRONLY, 0o6700), os.urandom(9).hex().encode())"
    )
    arena("submit", with_build(arena, make), *QUICK)
    (made,) = arena.base.glob("home/**/made")
    assert made.stat().st_mode & 0o7777 == 0o755
    arena.play(["ace", "greedy"])
    assert set(arena.output("ace").split()) == {made.read_text()}
    assert not (arena.folder / "ace/made").exists()


def test_a_run_resumes_although_two_builds_of_a_path_bot_differ(arena):
    arena.play([with_build(arena, "open('made', 'w').write(os.urandom(9).hex())"), "greedy"])
    arena.write("run/games.jsonl", "")
    arena("resume", "run")
    assert (arena.logged(), len(set(arena.output("ace").split()))) == (2, 2)


def test_a_build_cannot_be_another_submissions_program(arena):
    arena("submit", arena.bot("rival"), *QUICK)
    (theirs,) = arena.base.glob("home/**/rival.py")
    theirs.chmod(0o755)
    arena.write("thief/padan-bot.toml", f'build = "{theirs}"\ncommand = "./bot"')
    assert "another submission" in arena("submit", "thief", status=1).stderr


@needs("g++")
def test_a_build_runs_its_own_scripts_and_what_it_has_linked(arena):
    arena.write("ace/table.c", '#include <stdio.h>\nint main() { puts("7"); }')
    arena.write("ace/steps/all.sh", "#!/bin/sh\ncc table.c -o table && ./table > made")
    arena.write("ace/Makefile", "made:\n\tsteps/all.sh")
    bot = with_build(arena, "")
    arena.write("ace/padan-bot.toml", 'build = ["make"]')
    arena.play([bot, "greedy"])
    assert set(arena.output("ace").split()) == {"7"}


@needs("g++")
def test_a_program_from_its_authors_machine_is_compiled_again(arena):
    arena("new", "ace", "--language", "cpp")
    arena.write("ace/zbot", b"\xcf\xfa\xed\xfe\0\0\0\0")
    for file in ("Makefile", "padan-bot.toml"):
        path = arena.folder / "ace" / file
        path.write_text(path.read_text().replace("bot", "zbot"))
    arena("submit", "ace", *QUICK)


GARBAGE = {
    "Bot.java": "for (int i = 0; i < 999; i++) KEPT.add(new byte[1024]); if (!HOARD) KEPT.clear();",
    "bot.js": "for (let i = 0; i < 999; i++) KEPT.push(Array(128).fill(i)); if (!HOARD) KEPT = [];",
}
FIELDS = {
    "Bot.java": (
        "class Bot {",
        "static List<byte[]> KEPT = new ArrayList<>(); boolean HOARD = %s;",
    ),
    "bot.js": ('require("./padan.js");', "let KEPT = []; const HOARD = %s;"),
}


@pytest.mark.parametrize(("language", "file"), STARTERS[:2])
@pytest.mark.parametrize("hoards", [False, True])
def test_a_runtime_is_told_the_memory_limit(arena, language, file, hoards):
    arena("new", "mine", "--language", language)
    edit(arena.folder / "mine" / file, NOISE[file][0], GARBAGE[file])
    edit(arena.folder / "mine" / file, FIELDS[file][0], FIELDS[file][1] % str(hoards).lower())
    for memory_mb in (64, 256):
        limits = {"memory_mb": memory_mb, "move_ms": 9000}
        games = arena.play(["./mine", "greedy"], out=str(memory_mb), limits=limits, games=6)
        kinds = {game["fault"]["kind"] for game in games if game["fault"]}
        assert kinds == ({"memory"} if hoards else set())
