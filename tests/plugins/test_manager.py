"""Plugins are called by pluggy's rules, and one that fails takes no other with it."""

from types import SimpleNamespace

import pytest

from arena import ArenaError, Context, Rating, Rules, hookimpl, leaderboard, load_config
from arena.plugins.manager import Plugins
from arena.plugins.variants import padan_variants
from tests.support.games import result, write_log


def plugins_of(**hooks_by_plugin):
    plugins = Plugins()
    for name, hooks in hooks_by_plugin.items():
        plugins.register(SimpleNamespace(**hooks), name)
    return plugins


def listener(function, **options):
    return {"padan_game_finished": hookimpl(**options)(function)}


def variants(function, **options):
    return {"padan_variants": hookimpl(**options)(function)}


def test_wrappers_and_the_order_of_listeners():
    heard = []

    def wrapper(game):
        heard.append("before")
        results = yield
        heard.append("after")
        return results

    def old_style_wrapper():
        outcome = yield
        heard.append(outcome.get_result())

    plugins_of(
        first=listener(lambda game: heard.append("first"), tryfirst=True),
        old=listener(old_style_wrapper, hookwrapper=True),
        wrapper=listener(wrapper, wrapper=True),
        plain=listener(lambda game: heard.append(game)),
        last=listener(lambda: heard.append("last"), trylast=True),
    ).game_finished("the game")
    assert heard == ["before", "first", "the game", "last", [], "after"]


@pytest.mark.parametrize("when", ["plain", "before", "after"])
def test_a_listener_that_raises_is_dropped_once_and_the_others_hear_every_game(when, caplog):
    def wrapper():
        assert when != "before"
        yield
        raise SystemExit

    heard = []
    rude = listener(lambda: 1 / 0) if when == "plain" else listener(wrapper, wrapper=True)
    plugins = plugins_of(polite=listener(lambda game: heard.append(game)), rude=rude)
    for game in (1, 2):
        plugins.game_finished(game)
    assert heard == [1, 2]
    assert ["rude was dropped" in message for message in caplog.messages] == [True]


def test_a_wrapper_may_change_what_is_offered():
    def wrapper():
        return [*(yield), {"added": Rules(target=2)}]

    plugins = plugins_of(a=variants(lambda: {"own": Rules()}), b=variants(wrapper, wrapper=True))
    assert plugins.variants().keys() == {"own", "added"}


@pytest.mark.parametrize(
    ("hooks", "said"),
    [
        ({"padan_varaints": hookimpl(lambda: None)}, "Did you mean 'padan_variants'?"),
        (variants(lambda: 1 / 0), "ZeroDivisionError"),
        (variants(lambda: {"blitz": {"target": 15}}), "is no variant"),
    ],
)
def test_a_mistake_gets_one_warning(hooks, said, caplog):
    plugins = plugins_of(good=variants(lambda: {"own": Rules()}), bad=hooks)
    assert plugins.variants() == plugins.variants() == {"own": Rules()}
    assert [said in message for message in caplog.messages] == [True]


def test_two_offers_of_one_name_name_both_plugins():
    plugins = plugins_of(**{name: variants(lambda: {"own": Rules()}) for name in ("one", "two")})
    with pytest.raises(ArenaError, match="two and one both offer the variant 'own'"):
        plugins.variants()


@pytest.mark.parametrize(
    ("system", "said"),
    [
        (lambda tallies: {"a": Rating(1, 1)}, "no finite rating for b"),
        (lambda tallies: {"a": (1, 1), "b": (float("nan"), 1)}, "no finite rating for b"),
        (lambda tallies: {"a": 1, "b": 2}, "failed with TypeError"),
    ],
)
def test_a_rating_system_that_fails_is_named(tmp_path, system, said):
    context = Context()
    offer = SimpleNamespace(padan_rating_systems=hookimpl(lambda: {"odd": system}))
    context.plugins.register(offer, "odd")
    write_log(tmp_path, [result(0, ("a", "b"), (54, 42))])
    with pytest.raises(ArenaError, match=f"'odd' .*{said}"):
        leaderboard(tmp_path, system="odd", context=context)


def test_a_plugins_rating_system_is_told_who_won_and_no_more():
    context, config = Context(), {"bots": ["greedy", "random"], "rating": "odd"}
    offer = SimpleNamespace(padan_rating_systems=hookimpl(lambda: {"odd": dict}))
    context.plugins.register(offer, "odd")
    assert load_config(config, context=context).evidence == "wins"
    with pytest.raises(ArenaError, match="told only who won"):
        load_config(config | {"evidence": "tricks"}, context=context)


@pytest.mark.slow
def test_a_broken_plugin_warns_once_in_a_whole_run(arena):
    half = "from arena import *\n@hookimpl\ndef padan_game_finished(game): open('heard', 'w')\n"
    half += "@hookimpl\ndef padan_variants(unknown): pass"
    files = {"broken.py": "1 / 0", "half.py": half}
    arena.install("bad", "[padan_arena]\nbroken = broken\nhalf = half", files)
    arena.play(["random", "greedy"])
    assert [arena.last.stderr.count(f"plugin {name} (bad)") for name in ("broken", "half")] == [
        1,
        1,
    ]
    assert not (arena.folder / "heard").exists()


def test_one_deal_is_a_name_like_any_other():
    hooks = [variants(lambda: {"one-deal": Rules(target=2)}), {"padan_variants": padan_variants}]
    for first, second in (hooks, hooks[::-1]):
        with pytest.raises(ArenaError, match="b and a both offer the variant 'one-deal'"):
            plugins_of(a=first, b=second).variant("one-deal")
    bots = ["greedy", "random"]
    for variant, rules in (
        ("one-deal", Rules(target=1, tie="draw")),
        ({"name": "one-deal", "trump_change": True}, Rules(1, True, tie="draw")),
        ({"name": "one-deal", "target": 2}, Rules(target=2, tie="draw")),
        ({"name": "one-deal", "tie": "extra_deal"}, Rules(target=1)),
    ):
        assert load_config({"bots": bots, "variants": [variant]}).variants[0].rules == rules
