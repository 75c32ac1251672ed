"""`arena play` through a real terminal."""

import re

import pexpect
import psutil
import pytest

from tests.support.workspace import alive

pytestmark = pytest.mark.slow

CARD = r"(?:10|[3-9JQKA])[♣♦♥♠]"
ONE_DEAL = "--variant", "{target: 1, tie: draw}", "--seed", "3"


def plain(text):
    return re.sub(r"\x1b\[\d*m", "", text)


def test_a_whole_game_with_one_look_and_mistakes_along_the_way(arena):
    terminal = arena.terminal("play", "counter", *ONE_DEAL)
    terminal.expect("Press Enter to look")
    terminal.sendline()
    terminal.expect_exact("\x1b[?1049h")
    terminal.expect("put them back")
    piles = [re.findall(CARD, line) for line in terminal.before.split("\n") if "pile " in line]
    assert list(map(len, piles)) == [6] * 4
    terminal.sendline()
    terminal.expect_exact("\x1b[?1049l")

    told, typed = set(), 0
    for pile in (2, 4, 1, 3):
        terminal.expect(r"which pile \(.*\)\? ")
        assert not re.search(f"pile .: +{CARD}", plain(terminal.before))
        terminal.sendline("5")
        terminal.expect("The piles left are")
        terminal.sendline(str(pile))
        for trick in range(3):
            terminal.expect(r"Your (lead|card)\? ")
            hand = re.findall(rf"\[\d\] ({CARD})", plain(terminal.before))
            assert len(hand) == 6 - trick
            assert set(hand) <= set(piles[pile - 1])
            led = re.search(rf"leads ({CARD})", plain(terminal.before))
            legal = [card for card in hand if led and card[-1] == led[1][-1]] or hand
            mistakes = {"zz": "no card", piles[pile % 4][0]: "do not hold"}
            mistakes |= {card: "must follow suit" for card in hand if card not in legal}
            for mistake, explanation in mistakes.items():
                terminal.sendline(mistake)
                terminal.expect(explanation)
                terminal.expect(r"Your (lead|card)\? ")
                told.add(explanation)
            letters = legal[0].translate(str.maketrans("♣♦♥♠", "cdhs")).lower()
            terminal.sendline([legal[0], letters, str(hand.index(legal[0]) + 1)][typed % 3])
            typed += 1
    terminal.expect(r"(win|wins|drawn)\. You (\d+), counter (\d+)\.")
    assert int(terminal.match[2]) + int(terminal.match[3]) == 12
    assert len(told) == 3
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0


def test_open_piles_and_every_way_to_leave(arena):
    for leave, status in (("quit\n", 0), ("\x04", 0), ("\x03", 130)):
        terminal = arena.terminal("play", "greedy", "--open-piles", *ONE_DEAL)
        terminal.expect("which pile")
        assert len(re.findall(CARD, terminal.before)) == 24
        family = psutil.Process(terminal.pid).children(recursive=True)
        terminal.send(leave)
        terminal.expect(pexpect.EOF)
        assert "Traceback" not in terminal.before
        assert (terminal.wait(), len(family), alive(family)) == (status, 2, [])


def test_the_bot_is_sandboxed_and_its_forfeit_is_explained(arena):
    snoop = arena.bot("snoop", f"open({str(arena.write('secret', ''))!r})")
    shown = arena("play", snoop, *ONE_DEAL, input="1\n1\n").stdout
    assert "snoop forfeits (crash)" in shown
    assert "PermissionError" in shown
    assert "You win." in shown
