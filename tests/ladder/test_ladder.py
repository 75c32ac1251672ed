"""A ladder without a server: real bots and workers, played step by step."""

import json
from contextlib import closing

import pytest

import arena as api
from arena.ladder.ladder import Ladder
from arena.ladder.run import LadderRun
from arena.ladder.time_shares import TimeShares
from arena.log.config import BotSpec
from arena.ranking.following import FollowedRun
from arena.ranking.results import read_results
from arena.server.config import read_server_config
from arena.tournament.playing import RunOptions
from tests.support.workspace import wait_for

pytestmark = pytest.mark.slow

HOUSE = [BotSpec("greedy", "greedy"), BotSpec("random", "random")]


@pytest.fixture
def open_ladder(arena):
    opened = []

    def open_one(cap, settings="limits: {move_ms: 100000}", variants="[{name: short, target: 5}]"):
        for run, ladder in opened[-1:]:
            ladder.rest()
            run.close()
        context, file = api.Context(), arena.write("c.yaml", f"variants: {variants}\n{settings}")
        opened.clear()
        run = LadderRun(arena.folder / "run", read_server_config(file, context).ladder, context)
        opened.append((run, Ladder(run, cap, RunOptions(workers=1), context)))
        return opened[0][1]

    yield open_one
    for run, ladder in opened:
        with closing(run):
            ladder.rest()


def play_until(ladder, condition):
    wait_for(lambda: ladder.play(0.05) or condition(), every=0)


def settle(ladder, bots):
    ladder.set_field(bots)
    play_until(ladder, lambda: not ladder.due)


def own(arena, name, *parts, **named):
    return BotSpec(name, path=str(arena.folder / arena.bot(name, *parts, **named)))


def games_of(arena, name):
    return [game for game in arena.games() if name in game["players"]]


def test_it_rests_when_the_order_is_settled_or_at_the_cap(arena, open_ladder):
    ladder = open_ladder(cap=150, variants="classic")
    settle(ladder, HOUSE)
    assert 60 <= arena.logged() < 150
    settle(ladder, [*HOUSE, BotSpec("other", "random")])
    chosen_for = [json.loads(line) for line in (arena.folder / "run/journal.jsonl").open()]
    assert sum(one["games"] for one in chosen_for if one.get("players", " ")[0] == "other") <= 150
    assert len(games_of(arena, "other")) >= 60
    ladder.rest()
    on_disk = sum(file.stat().st_size for file in (arena.folder / "run").glob("packed-games/*"))
    assert 0 < 5 * on_disk < len(arena.log()) - (arena.folder / "run/games.jsonl").stat().st_size


def test_slow_bots_starve_nobody(arena, open_ladder):
    ladder, slow = open_ladder(cap=8), [own(arena, f"slow{n}", "time.sleep(90)") for n in (1, 2)]
    settle(ladder, HOUSE)
    ladder.set_field([*HOUSE, *slow])
    play_until(ladder, lambda: ladder.playing)
    ladder.set_field([*HOUSE, *slow, own(arena, "quick")])
    play_until(ladder, lambda: len(games_of(arena, "quick")) >= 8)
    assert games_of(arena, "slow1") == games_of(arena, "slow2") == []


def test_time_is_charged_to_whom_a_match_was_chosen_for():
    shares = TimeShares()
    shares.charge({"slow": 9, "quick": 1}, sponsor="slow")
    assert (shares.used("slow"), shares.used("quick")) == pytest.approx((10, 1), rel=0.05)
    assert shares.paces == {"slow": 9, "quick": 1}


def test_every_version_meets_new_cards_and_a_follower_agrees(arena, open_ladder):
    def rows(results):
        games = results.games[["id", "bot0", "bot1", "variant"]].tolist()
        named = [
            (at, results.names[a], results.names[b], results.variants[v]) for at, a, b, v in games
        ]
        return sorted(named), results.hidden_games, results.planned_games

    ladder, folder = open_ladder(cap=4), arena.folder / "run"
    first = own(arena, "mine")
    second = BotSpec("mine", path=own(arena, "other", "return view.legal[-1]").path)
    follower, counts = FollowedRun(folder), []
    settle(ladder, HOUSE)  # or a house bot might have all its games against a bot that then leaves
    for field in ([first], [second], [], [first], None):
        if field is None:
            ladder, field = open_ladder(cap=4, variants="[{name: other, target: 3}]"), [first]
        before = arena.games()
        settle(ladder, [*HOUSE, *field])
        earlier = {game["pair"] for game in before}
        assert earlier.isdisjoint(game["pair"] for game in arena.games()[len(before) :])
        follower.read_on(bool)
        assert rows(follower.results()) == rows(read_results([folder]))
        counts.append(arena.logged() - len(before))
    assert [count > 0 for count in counts] == [True, True, False, False, True]
    with pytest.raises(api.UsageError, match="other rules"):
        open_ladder(cap=4, variants="[{name: short, target: 9}]")


def test_an_added_variant_is_played_and_other_limits_start_afresh(arena, open_ladder):
    def played():
        follower.read_on(bool)
        assert len(follower.results().games) == len(read_results([arena.folder / "run"]).games)
        return {name: table.games for name, table in api.leaderboard("run").variants.items()}

    settle(open_ladder(cap=8), HOUSE)
    follower, both = FollowedRun(arena.folder / "run"), "[{name: short, target: 5}, one-deal]"
    assert played() == {"short": 8}
    settle(open_ladder(cap=8, variants=both), HOUSE)
    assert played() == {"short": 8, "one-deal": 8}
    settle(open_ladder(cap=8, settings="limits: {move_ms: 900}", variants=both), HOUSE)
    assert sum(played().values()) == arena.logged() - 16 > 0
