"""Each print is kept beside the move that made it."""

import re

import pytest

from arena import GameLog
from arena.log.output import OUTPUT_BYTES, OutputWriter, is_output_full, read_output, read_prints
from tests.support.workspace import SHORT, needs

TALKER = """
import os, sys
from arena import Bot
print("loaded")
class Talker(Bot):
    def choose_pile(self, view):
        print("pile", max(view.piles), file=sys.stderr)
        return max(view.piles)
    def play_card(self, view):
        print("card", view.legal[0])
        return view.legal[0]
    def game_over(self, view):
        print("over")
"""


def places(game, bot):
    """Yield each of the bot's moves with its place, which is counted here from the log alone."""
    steps = {}
    for view, move in game.decisions():
        step = steps[view.deal_number] = steps.get(view.deal_number, -1) + 1
        if game.players[view.seat] == bot:
            yield f"{view.deal_number + 1}:{step}", view, move


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["strict", "none"])
def test_every_move_has_its_own_print(arena, sandbox):
    arena.write("talker.py", TALKER)
    odd = {"name": "odd", "target": 9, "tricks_per_pile": 2, "pile_lead": "alternate"}
    arena.play(["talker.py", "random"], sandbox=sandbox, variants=[*SHORT, odd], games=4)
    for game in GameLog(arena.folder / "run"):
        prints = read_prints(arena.folder / "run", "talker", game.id)
        assert prints.pop("start", "loaded\n") == "loaded\n"
        assert prints == {"end": "over\n"} | {
            place: f"{'card' if view.legal else 'pile'} {move}\n"
            for place, view, move in places(game, "talker")
        }


@pytest.mark.slow
def test_a_bots_first_print_may_come_at_any_move(arena):
    play = "if len(view.tricks) == 7 and view.deal_number == 2: print('now')"
    arena.play([arena.bot("rare", play), "random"])
    for game in GameLog(arena.folder / "run"):
        moves = places(game, "rare")
        (place,) = [at for at, view, _ in moves if at[0] == "3" and len(view.tricks) == 7]
        assert read_prints(arena.folder / "run", "rare", game.id) == {place: "now\n"}


@needs("node")
@pytest.mark.slow
def test_a_commands_prints_are_placed_too(arena):
    code = """
        require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
          const { id, type, view } = JSON.parse(line);
          const move = type === "card" ? view.legal[0]
            : type === "pile" ? +Object.keys(view.piles)[0] : null;
          if (type === "card") console.error(move);
          console.log(JSON.stringify({ id, move }));
        });
    """
    arena.write("js/bot.js", code)
    arena.play([{"name": "js", "path": "js", "command": ["node", "bot.js"]}, "random"])
    for game in GameLog(arena.folder / "run"):
        wanted = {place: f"{move}\n" for place, view, move in places(game, "js") if view.legal}
        assert read_prints(arena.folder / "run", "js", game.id) == wanted


@pytest.mark.slow
def test_only_a_private_replay_shows_prints(arena):
    arena.write("talker.py", TALKER.replace('"card"', '"<b>\\x1b[2J"'))
    failing = "if len(view.tricks) == 4: print('last words'); raise ValueError"
    arena.play(["talker.py", arena.bot("failing", failing)])
    text = arena("replay", "run", 0, "--private").stdout
    assert "\x1b" not in text
    assert re.search(r"talker +takes pile 3: .*\n +talker │ pile 3\n", text)
    tricks = re.findall(r"talker +(\w+)(.) .*→.*\n +talker │ <b>\S+ (\w)(\w)", text)
    assert len(tricks) == 4
    for rank, suit, printed_rank, printed_suit in tricks:
        assert (rank.replace("10", "T"), "CDHS"["♣♦♥♠".index(suit)]) == (printed_rank, printed_suit)
    assert "failing │ last words\n\nfailing forfeits here" in text
    place, *_ = next(places(GameLog(arena.folder / "run").game(0), "talker"))
    assert "It printed:\n  pile 3" in arena("replay", "run", 0, "--private", "--at", place).stdout
    for words in ((), ("--public",)):
        assert "│" not in arena("replay", "run", 0, *words).stdout
    arena("replay", "run", 0, "--out", "public.html")
    assert "last words" not in (arena.folder / "public.html").read_text()


@pytest.mark.slow
def test_a_page_lists_prints_by_move(arena, visit):
    arena.write("talker.py", TALKER.replace('"card"', '"<b>"'))
    arena.play(["talker.py", "random"])
    arena("replay", "run", 1, "--private", "--out", "game.html")
    page = visit(arena.folder / "game.html", "#deal=2&step=0")
    own = [
        one for one in places(GameLog(arena.folder / "run").game(1), "talker") if one[0][0] == "2"
    ]
    assert page.locator("#prints pre").count() == len(own) == 16
    for place, view, move in own[:6]:
        page.locator("#position").fill(str(int(place[2:]) + 1))
        assert page.text_content("#prints [aria-current] pre") == (
            f"{'<b>' if view.legal else 'pile'} {move}\n"
        )
    page.click("text=Go to the next print, in deal 3")
    assert page.inner_text("#where").startswith("Deal 3")
    assert page.is_visible("#private")


def test_the_first_megabyte_is_kept_and_the_last_try_counts(tmp_path):
    writer = OutputWriter(tmp_path)
    writer.add("a", {"1:0": b"lost with its worker\n"}, 0)
    writer.add("a", {"1:0": "é\n".encode(), "1:2": b"\xff"}, 0)
    assert not is_output_full(tmp_path, "a")
    writer.add("a", {"1:0": "é".encode() * OUTPUT_BYTES, "1:2": b"dropped"}, 1)
    OutputWriter(tmp_path).add("a", {"1:0": b"dropped"}, 10)
    assert read_prints(tmp_path, "a", 0) == {"1:0": "é\n", "1:2": "\ufffd"}
    assert read_prints(tmp_path, "a", 1)["1:0"].endswith("the rest was dropped.]\n")
    assert read_prints(tmp_path, "a", 10) == {}
    assert is_output_full(tmp_path, "a")
    assert (tmp_path / "output/a.log").stat().st_size <= OUTPUT_BYTES
    writer.begin_version("a")
    writer.add("a", {"end": b"new"}, 2)
    assert [list(read_prints(tmp_path, "a", game)) for game in (0, 2)] == [["1:0", "1:2"], ["end"]]


def test_output_that_was_stored_without_moves_is_still_shown(tmp_path):
    stored = {"output/a.log": "start\nfirst\nnext\n", "output-index/a.txt": "7 6 6\n8 1"}
    for name, text in stored.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(text.encode())
    OutputWriter(tmp_path).add("b", {"1:0": b"another's"}, 7)
    assert [read_prints(tmp_path, "a", game) for game in (7, 8)] == [{"": "first\n"}, {}]
    assert read_output(tmp_path, "a") == {None: "start\nnext\n", 7: "first\n"}
