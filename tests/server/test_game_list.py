import itertools
from contextlib import closing

import pytest

from arena import GameLog, Rules
from arena.server.game_list import GameFilter, GameList, GameListWriter
from tests.support.games import forfeited, played, round_robin, write_log

RULES = Rules(target=1, tie="draw")
STOCK = [*(played(seed, RULES) for seed in range(12)), forfeited(1, 5, rules=RULES)]


def listed(folder):
    log = GameLog(folder)
    with closing(GameListWriter(folder / "list", folder)) as writer:
        for game in log:
            writer.add(game, log.game_start)
        writer.commit()
    return GameList(folder / "list", folder)


def fits(game, wanted):
    seat = game["players"].index(wanted.bot) if wanted.bot in game["players"] else None
    outcomes = {
        "any": True,
        "drawn": game["winner"] is None,
        "forfeit": bool(game["fault"]),
        "won": seat is not None and game["winner"] == seat,
        "lost": seat is not None and game["winner"] == 1 - seat,
        "fault": bool(game["fault"]) and game["fault"]["seat"] == seat,
    }
    names = {wanted.bot, wanted.opponent} - {""}
    return (
        outcomes[wanted.outcome]
        and names <= {*game["players"]}
        and wanted.variant in ("", game["variant"])
    )


def test_every_filter_finds_what_the_log_has(tmp_path):
    games = list(round_robin(["a", "b'; --", "c"], 60, {"x": STOCK, "y": STOCK}))
    found = listed(write_log(tmp_path, games))
    outcomes = "any", "drawn", "forfeit", "won", "lost", "fault"
    for given in itertools.product(("", "a"), ("", "b'; --"), outcomes, ("", "y")):
        if (wanted := GameFilter(*given)).bot or wanted.outcome in outcomes[:3]:
            ids = [game["id"] for game in reversed(games) if fits(game, wanted)]
            assert ids
            assert [game.id for game in found.find(wanted, 1000)] == ids


def test_it_is_made_again_for_another_log_or_after_damage(tmp_path):
    games = list(round_robin("ab", 20, {"x": STOCK}))
    listed(write_log(tmp_path, games[:10]))
    assert len(listed(write_log(tmp_path, games)).find(GameFilter(), 99)) == 20
    assert len(listed(write_log(tmp_path, games[:4])).find(GameFilter(), 99)) == 4
    (tmp_path / "list").write_text("damaged")
    assert listed(tmp_path).game(3).id == 3


@pytest.mark.parametrize("longer", [-1, 0, 1, 2])
def test_it_is_made_again_for_games_that_were_played_again(tmp_path, longer):
    """Their times have other digits, so the last game is at or near its old place in the log."""
    games = list(round_robin("ab", 4, {"x": [played(0, Rules(target=5))]}))
    games[0]["cpu_ms"] = [1.25, 2.0]
    listed(write_log(tmp_path, games))
    games[0]["cpu_ms"] = [round(1.11111, 2 + longer), 2.0]
    games[1] |= {"winner": 1 - games[1]["winner"], "score": games[1]["score"][::-1]}
    games[3]["cpu_ms"] = [3.0, 2.0]
    found = listed(write_log(tmp_path, games))
    winners = [game.winner for game in reversed(found.find(GameFilter(), 99))]
    assert winners == [game["winner"] for game in games]
    assert [found.game(number).id for number in range(4)] == [0, 1, 2, 3]


def test_it_is_made_again_if_its_last_game_has_moved_by_a_byte(tmp_path):
    games = list(round_robin("ab", 4, {"x": STOCK}))
    listed(write_log(tmp_path, games))
    games[0]["cpu_ms"] = [1.25, 2.0]
    assert len(listed(write_log(tmp_path, games)).find(GameFilter(), 99)) == 4


def test_it_follows_which_games_count(tmp_path):
    found = listed(write_log(tmp_path, list(round_robin("abc", 4, {"x": STOCK}))))
    for counted, of_a in (([11, 1, 4], [4, 1]), ([2, 4], [4, 2]), ([], [])):
        with closing(GameListWriter(tmp_path / "list", tmp_path)) as writer:
            writer.set_counted(counted)
        for bot, ids in (("", sorted(counted, reverse=True)), ("a", of_a)):
            assert [game.id for game in found.find(GameFilter(bot, counted=True), 99)] == ids
