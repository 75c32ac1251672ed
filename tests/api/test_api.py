"""The Python API, as a program that embeds the arena uses it."""

import inspect
import logging
import pickle
import pydoc
import sys
import typing

import numpy as np
import pytest

import arena as api
from arena.plugins.hooks import ArenaHooks
from tests.support.cluster import Cluster
from tests.support.packages import pyproject
from tests.support.workspace import SECRET_SEED, bot_source

EXPORTS = {name: getattr(api, name) for name in api.__all__}
FUNCTIONS = [name for name, one in EXPORTS.items() if "arena.api" in getattr(one, "__module__", "")]


def test_help_lists_every_export():
    shown = pydoc.plain(pydoc.render_doc(api))
    assert "Padan Arena" in shown
    assert [name for name in FUNCTIONS if f"\n    {name}(" not in shown] == []
    assert "class Leaderboard" in shown


def test_every_annotation_resolves():
    for export in [*EXPORTS.values(), ArenaHooks]:
        members = vars(export).values() if inspect.isclass(export) else ()
        for one in (export, *members):
            if inspect.isfunction(one) or inspect.isclass(one):
                assert isinstance(typing.get_type_hints(one), dict)
    assert typing.get_type_hints(api.run)["return"] is api.Leaderboard


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_documents_its_arguments_result_and_errors(name):
    arguments, _, rest = inspect.getdoc(EXPORTS[name]).partition("Returns:")
    assert "Raises:" in rest
    for parameter in inspect.signature(EXPORTS[name]).parameters:
        assert any(f"{parameter}{mark}" in arguments.partition("Args:")[2] for mark in ":,")


@pytest.mark.slow
def test_a_contest_in_a_context_of_its_own(arena):
    context = api.Context(home=arena.base / "contest", results=arena.base / "runs/2027")
    good, bad = arena.bot("good"), arena.bot("bad", "1 / 0")
    assert api.check(good, context=context).passed
    failed = api.check({"path": bad}, limits=api.Limits(move_ms=500), context=context)
    assert (failed.passed, "ZeroDivisionError" in failed.steps[-1].failure) == (False, True)

    assert api.submit(arena.folder / good, context=context).label == "good@1"
    with pytest.raises(api.ArenaError, match="ZeroDivisionError"):
        api.submit(bad, context=context)
    results = api.submit_all([bad, good], context=context)
    assert [(one.status, one.label) for one in results] == [
        ("refused", None),
        ("entered", "good@2"),
    ]
    assert api.withdraw("good@2", context=context) == ["good@2"]
    assert [code.label for code in api.bots(context=context)][-2:] == ["random", "good@1"]
    assert "good" not in [code.name for code in api.bots()]

    board = api.run({"bots": ["all-submissions", "greedy"], "games": 2}, context=context)
    assert board.folders[0].parent == context.results
    assert api.leaderboard(context=context).standings == board.standings
    assert not (arena.folder / "results").exists()


@pytest.mark.slow
def test_rules_are_variants(arena):
    given = [api.Rules(), api.Rules(target=5, tie="draw"), api.Variant("mine", api.Rules(target=9))]
    written = ["classic", {"target": 5, "tie": "draw"}, {"name": "mine", "target": 9}]
    configs = [
        api.load_config({"bots": ["greedy", "random"], "variants": v}) for v in (given, written)
    ]
    assert configs[0] == configs[1]
    settings = {"variants": [api.Rules(target=3)], "seed": SECRET_SEED}
    answer = api.compare("greedy", "random", max_games=2, settings=settings)
    assert {game.rules for game in api.GameLog(answer.folder)} == {api.Rules(target=3)}


@pytest.mark.parametrize(
    ("arguments", "mend"),
    [
        ({"margn": 0.2}, "Did you mean 'margin'"),
        ({"max_game": 2}, "Did you mean 'max_games'"),
        ({"seed": 1}, "settings="),
        ({"margin": "wide"}, "margin"),
        ({"workers": "two"}, "from 1 to"),
    ],
)
def test_a_bad_argument_of_compare_is_a_usage_error(arena, arguments, mend):
    with pytest.raises(api.UsageError, match=mend):
        api.compare("greedy", "random", **arguments)


@pytest.mark.parametrize(
    ("call", "error", "said"),
    [
        (lambda: api.run(["greedy", "random"]), TypeError, "not (a )?'?list"),
        (lambda: api.run(context="store"), AttributeError, "'str' object"),
        (lambda: api.leaderboard(["run"]), TypeError, "not (a )?'?list"),
        (lambda: api.submit(None), TypeError, "NoneType"),
        (lambda: api.withdraw("mine", purge="no"), api.UsageError, "as `purge`"),
    ],
)
def test_an_argument_of_the_wrong_kind_fails_before_anything_is_written(arena, call, error, said):
    with pytest.raises(error, match=said):
        call()
    assert not list(arena.folder.iterdir())


@pytest.mark.slow
def test_numpys_numbers_will_do_and_results_pickle(arena):
    board = api.run({"bots": ["greedy", "random"], "games": np.int64(2)}, workers=np.int64(1))
    assert (board.games, pickle.loads(pickle.dumps(board)).matches) == (2, board.matches)
    answer = api.compare("greedy", "random", max_games=np.int64(2), margin=np.float32(0.5))
    assert pickle.loads(pickle.dumps(answer)).question.margin == 0.5


HOST = """
import logging, os, resource, signal, socket, sys, warnings
from concurrent.futures import ThreadPoolExecutor
import numpy, arena

resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
held = [os.open(os.devnull, os.O_RDONLY) for _ in range(1100)]
socket.setdefaulttimeout(30)
def state():
    signals = list(map(signal.getsignal, signal.valid_signals()))
    return warnings.filters[:], signals, dict(os.environ), os.getcwd(), sys.path[:], sys.stdout
def refuse(*arguments, **named):
    raise SystemExit("the warning filters were changed")
before, warnings.catch_warnings = state(), refuse

context = arena.Context()
with ThreadPoolExecutor(3) as threads:
    config = {"bots": ["greedy", "random"], "games": 2, "workers": 1}
    calls = [(arena.submit, "ace"), (arena.check, "mine.py"), (arena.run, config)]
    entered, checked, board = threads.map(lambda c: c[0](c[1], context=context), calls)
print(entered.label, checked.passed, board.overall.games, state() == before)
print(len(os.listdir("/proc/self/fd")) - len(held))
"""


@pytest.mark.slow
@pytest.mark.index
def test_it_works_from_threads_with_many_descriptors_and_leaves_the_process_as_it_was(arena):
    arena.write("ace/pyproject.toml", pyproject("ace"))
    arena.write("ace/bot.py", bot_source())
    arena.bot("mine")
    arena.command = [sys.executable, "-c", HOST]
    assert arena().stdout == "ace@1 True 2 True\n4\n"


@pytest.mark.slow
def test_a_run_on_a_cluster_leaves_dasks_loggers_alone(arena):
    pytest.importorskip("distributed")
    loggers = [logging.getLogger(name) for name in ("distributed", "tornado.application")]
    before = [(logger.level, logger.disabled) for logger in loggers]
    cluster = Cluster(arena)
    cluster.worker("only")
    api.run({"bots": ["greedy", "random"], "games": 2}, scheduler=cluster.address)
    assert [(logger.level, logger.disabled) for logger in loggers] == before


@pytest.mark.slow
@pytest.mark.parametrize("words", [["check", "greedy"], ["play", "greedy"]])
def test_one_game_needs_no_tournament(arena, words):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    arena.command = [sys.executable, "-c", f"{report}; import arena.__main__"]
    imported = set(arena(*words, input="quit\n").stdout.split())
    assert "arena.players.referee" in imported
    assert not imported & {"arena.tournament", "arena.execution"}
