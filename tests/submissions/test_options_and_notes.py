"""A version is entered with its options and a note."""

import pytest

import arena as api
from tests.support.workspace import SHORT, needs

QUICK = "--variant", "{target: 1}"
TELLING = "def __init__(self, depth, style='plain'): print(depth, style)"


@pytest.mark.slow
def test_a_version_plays_with_its_options_and_a_config_may_change_them(arena):
    bot = arena.bot("mine", methods=TELLING)
    arena("submit", bot, *QUICK, status=1)
    arena(
        "submit", bot, *QUICK, "--set", "depth=2", "--set", "style=bold", "--note", "a\n \x1b[2Jb"
    )
    arena("submit", bot, *QUICK, "--set", "depth=3")
    changed = {"name": "changed", "bot": "mine@1", "options": {"depth": 9}}
    arena.play(["mine@1", "mine", changed], variants=SHORT)
    printed = [set(arena.output(name).splitlines()) for name in ("mine@1", "mine", "changed")]
    assert printed == [{"2 bold"}, {"3 plain"}, {"9 bold"}]
    arena("check", "mine@1", *QUICK)
    first, second = arena.json("bots", "--all")["bots"][-2:]
    assert (first["options"], first["note"]) == ({"depth": 2, "style": "bold"}, "a \\x1b[2Jb")
    assert (second["options"], second["note"]) == ({"depth": 3}, "")
    assert 'mine@1  a \\x1b[2Jb  depth=2 style="bold"\nmine@2' in arena("bots", "--all").stdout


@pytest.mark.parametrize(
    "given", [{"note": "x" * 201}, {"options": {"a": "x" * 10_000}}, {"options": {"a": 1e999}}]
)
def test_what_cannot_be_stored_is_refused_first(arena, given):
    with pytest.raises(api.UsageError):
        api.submit(arena.bot("mine"), **given)
    assert not api.Context().store.versions()


TOLD = {
    "javascript": (
        "bot.js",
        "function choosePile(view) {",
        "console.log(options.w, options.s, options.n ?? 7, +options.b, limits.move_ms);",
    ),
    "java": (
        "Bot.java",
        "int choosePile(View view) {",
        'System.out.println(Padan.option("w", 0.1) + " " + Padan.option("s", "") + " " + '
        'Padan.option("n", 7) + " " + (Padan.option("b", false) ? 1 : 0) + " " + '
        'Padan.limit("move_ms"));',
    ),
    "cpp": (
        "bot.cpp",
        "int choose_pile(const View& view) {",
        'printf("%g %s %g %g %d\\n", option("w", 0), option("s", "").c_str(), option("n", 7), '
        'option("b", false), limit("move_ms"));',
    ),
}


@pytest.mark.slow
@needs("node")
@needs("javac")
@needs("g++")
@pytest.mark.parametrize("language", TOLD)
def test_each_starter_is_told_its_options_and_limits(arena, language):
    arena("new", "mine", "--language", language)
    name, opening, line = TOLD[language]
    file = arena.folder / "mine" / name
    file.write_text(file.read_text().replace(opening, opening + line))
    bot = {"path": "mine", "options": {"w": 0.25, "s": "bold", "b": True}}
    answer = api.ask(bot, "trump=H", limits={"move_ms": 900})
    assert answer.output == "0.25 bold 7 1 900\n"
