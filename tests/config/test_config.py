"""Configs as people write them."""

import json

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from arena import BotSpec, Context, Rules, UsageError, load_config
from arena.config.document import parse_document
from arena.server.config import read_server_config
from tests.support.docs import example
from tests.support.strategies import json_values
from tests.support.workspace import ROOT

TWO = "bots: [greedy, random]\n"


def load(arena, text):
    return load_config(arena.write("club.yaml", text))


def test_only_bots_is_required(arena):
    config = load(arena, TWO)
    assert (config.name, config.games, config.sandbox, config.seed) == ("club", 200, "strict", None)
    assert [(variant.name, variant.rules) for variant in config.variants] == [("classic", Rules())]
    assert (config.limits.move_ms, config.limits.start_ms, config.limits.memory_mb) == (
        1000,
        10_000,
        1024,
    )


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_encodings_and_windows_line_ends(arena, encoding):
    text = "name: Soirée\r\nbots:\r\n  - {name: 東京, bot: greedy}\r\n"
    text += "  - {name: Zoe\u0308, bot: random}\r\n"
    config = load(arena, text.encode(encoding))
    assert [config.name, *(bot.name for bot in config.bots)] == ["Soirée", "東京", "Zoë"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("schedule: Round_Robin", "schedule: round-robin"),
        ("variants: [Two-Trumps]", "variants: [two-trumps]"),
        ("variants: two trumps", "variants: [two-trumps]"),
        ("variants: classic, two-trumps", "variants: [classic, two-trumps]"),
        (
            "variants: {name: x, Pile-Lead: Non Dealer}",
            "variants: [{name: x, pile_lead: non_dealer}]",
        ),
        ("variants: [{name: x, trump_change: Yes}]", "variants: [{name: x, trump_change: true}]"),
        ('games: "400"', "games: 400"),
        ("limits:\n\xa0\xa0move_ms:\xa05", "limits: {move_ms: 5}"),
        ("games: 1e3", "games: 1000"),
        ("games: 1,000", "games: 1000"),
        ("games: 010", "games: 10"),
        ("Games: 20.0", "games: 20"),
        ("sandbox: None", "sandbox: none"),
        ("seed:\nworkers: ~", ""),
        (
            "x-quick: &q {move_ms: 5, start_ms: 9}\nlimits: {<<: *q, start_ms: 7}",
            "limits: {move_ms: 5, start_ms: 7}",
        ),
    ],
)
def test_what_the_person_meant(arena, text, same_as):
    assert load(arena, TWO + text) == load(arena, TWO + same_as)


def test_names_stay_as_written(arena):
    names = ["no", "007", "1e3", "null", "2026-12-25", "1:30", "True"]
    config = load(
        arena, "bots:\n" + "".join(f"  - name: {name}\n    bot: greedy\n" for name in names)
    )
    assert [bot.name for bot in config.bots] == names


def test_options_and_anchors(arena):
    text = """
        bots:
          - &deep {name: a, bot: champion, options: {rate: 1e-3, on: yes, when: 2026-12-25, n: "7"}}
          - {<<: *deep, name: b}
    """
    first, second = load(arena, text).bots
    assert (
        first.options
        == second.options
        == {"rate": 0.001, "on": True, "when": "2026-12-25", "n": "7"}
    )


def test_paths_are_relative_to_the_config(arena):
    arena.bot("contest/mine")
    config = load_config(
        arena.write("contest/c.yaml", "bots: [mine.py, {name: b, path: ../contest/mine.py}]")
    )
    assert {bot.path for bot in config.bots} == {str(arena.folder / "contest/mine.py")}


LAUGHS = "x-0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
MISTAKES = {
    "duplicate key": (TWO + "games: 2\ngames: 4", 3, "given twice, first on line 2"),
    "duplicate key in another spelling": (TWO + "games: 2\nGames: 4", 3, "given twice"),
    "misspelt key": (TWO + "gmaes: 2", 2, "Did you mean 'games'?"),
    "misspelt limit": (TWO + "limits:\n  move_sm: 2", 3, "Did you mean 'move_ms'?"),
    "no space": (TWO + "limits: {move_ms:5}", 2, "Put a space after the colon"),
    "unknown bot": ("bots:\n  - greedy\n  - conter", 3, "Did you mean 'counter'?"),
    "unknown variant": (TWO + "variants: [clasic]", 2, "Did you mean 'classic'?"),
    "unknown schedule": (TWO + "schedule: pyramid", 2, "round-robin, gauntlet"),
    "unknown challenger": (TWO + "challengers: [gredy]", 2, "Did you mean 'greedy'?"),
    "needless challenger": (
        TWO + "challengers: greedy\nschedule: round-robin",
        3,
        "use a gauntlet",
    ),
    "two of a name": ("bots:\n  - greedy\n  - Greedy", 3, "the first is on line 2"),
    "two variants of a name": (TWO + "variants:\n - classic\n - Classic", 4, "Rename or remove"),
    "one bot": ("name: x\nbots: [greedy]", 2, "needs two bots"),
    "no bots": ("games: 2", 1, "Add: bots"),
    "odd games": (TWO + "games: 7", 2, "Use 8."),
    "negative games": (TWO + "games: -2", 2, "whole number from 1"),
    "fraction": (TWO + "games: 2.5", 2, "whole number"),
    "huge number": (TWO + "games: 1e999", 2, "whole number"),
    "bad target": (TWO + "variants: [{name: x, target: 0}]", 2, "from 1 to 10,000"),
    "tab": ("bots:\n\t- greedy", 2, "Use spaces"),
    "open bracket": ("bots: [greedy, random\ngames: 2", 2, "begun on line 1"),
    "missing path": ("bots:\n - greedy\n - path: gone.py", 3, "Check the path"),
    "bot and path": ("bots:\n - greedy\n - {bot: random, path: x.py}", 3, "Remove one"),
    "options as a list": (
        "bots:\n - greedy\n - {bot: random, options: [1]}",
        3,
        "must be a mapping",
    ),
    "infinite option": ("bots:\n - greedy\n - {bot: random, options: {a: .inf}}", 3, "finite"),
    "command in-process": (
        "bots: [greedy, {name: x, command: x}]\nsandbox: none",
        2,
        "needs a process",
    ),
    "empty": ("# nothing\n", 1, "is empty"),
    "a list": ("- greedy\n- random", 1, "must be a mapping"),
    "two documents": (TWO + "---\n" + TWO, 2, "one YAML document"),
    "python tag": (TWO + "name: !!python/name:os.system ''", 2, "not supported"),
    "latin-1": ((TWO + "name: café").encode("latin-1"), 2, "Save it as UTF-8"),
    "half an escape": (TWO + 'name: "\\ud800"', 2, "half of a Unicode escape"),
    "alias bomb": (LAUGHS + TWO, 6, "over 100,000 values"),
    "alias cycle": (TWO + "x-a: &a [*a]", 2, "holds it"),
    "deep": (TWO + "x-a: " + "[" * 5000, 2, "more than 32 deep"),
}


@pytest.mark.slow
@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_gets_its_file_line_and_mend(arena, mistake):
    text, line, mend = MISTAKES[mistake]
    with pytest.raises(UsageError) as raised:
        load(arena, text)
    assert f"club.yaml:{line}: " in str(raised.value)
    assert mend in str(raised.value)


@pytest.mark.parametrize(
    "text",
    [TWO + "games: 7", TWO + "#" * 2**20, TWO + '"\\e[2J": 1'],
    ids=["odd", "large", "escape"],
)
def test_the_command_exits_with_2_before_any_game(arena, text):
    failed = arena("run", arena.write("club.yaml", text).name, status=2)
    assert failed.stderr.startswith("Error: club.yaml")
    assert "\x1b" not in failed.stderr
    assert not (arena.folder / "results").exists()


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*.yaml")), ids=lambda path: path.name)
def test_the_example_configs_load(arena, path):
    assert len(load_config(path).bots) >= 2


@pytest.mark.slow
@given(json_values)
def test_json_means_what_json_means(value):
    text = json.dumps([value])
    assume("\\u0000" not in text)
    assert parse_document(text, None).data() == [value]


KEYS = "bots variants name bot path command options games seed limits move_ms target challengers <<"
WORDS = [
    *(f"{key}: " for key in KEYS.split()),
    *"[]{},-?|>'\"\n\t",
    "\n  ",
    "&a ",
    "*a",
    "greedy",
    "2",
    ".",
]


@pytest.mark.slow
@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.booleans(), st.lists(st.sampled_from(WORDS) | st.text(max_size=2), max_size=14))
def test_any_text_is_a_config_or_a_located_error(arena, with_bots, words):
    try:
        outcome = load(arena, (TWO * with_bots + "".join(words)).encode())
    except UsageError as error:
        outcome = str(error)
    assert "club.yaml:" in outcome if isinstance(outcome, str) else len(outcome.bots) >= 2


@pytest.mark.slow
def test_a_servers_config(arena):
    context, file = Context(), arena.write("spring.yaml", example("server.md", "spring.yaml"))
    contest, plain = read_server_config(file, context), read_server_config(None, context)
    assert (contest.ladder.limits.move_ms, contest.ladder.limits.game_ms) == (200, 30_000)
    assert not contest.house_plays_final
    field = [BotSpec(str(number)) for number in range(200)]
    stages = contest.final(field, context.plugins).stages
    assert [(one.games, len(one.variants)) for one in stages] == [(100, 2), (400, 2)]
    assert len(plain.ladder.bots) == 4
    assert [plain.final(field[:size], context.plugins).games for size in (21, 200)] == [200, 20]


@pytest.mark.parametrize("key", ["file", "unseeded", "hides_reference_bots"])
def test_a_field_that_the_arena_fills_in_is_no_key(arena, key):
    config = arena.write("c.yaml", f"bots: [greedy, random]\n{key}: true")
    assert key in arena("run", config, status=2).stderr
