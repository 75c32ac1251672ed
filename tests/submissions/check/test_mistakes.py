"""Mistakes that raise no error fail the check, and their look-alikes pass."""

import pytest

import arena as api
from tests.support.workspace import bot_source

QUICK = [{"target": 5}]
LAST_PILE = "(self, view): return max(view.piles)"

MISTAKES = {
    "camel case": ({"methods": f"def choosePile{LAST_PILE}"}, "line 8", "calls choose_pile"),
    "a typo": ({"methods": f"def chose_pile{LAST_PILE}"}, "line 8", "calls choose_pile"),
    "a synonym": ({"methods": f"def pick_pile{LAST_PILE}"}, "line 8", "calls choose_pile"),
    "the end": ({"methods": "def gameOver(self, view): pass"}, "line 8", "calls game_over"),
    "outside": ({"top": f"def choose_pile{LAST_PILE}"}, "line 3", "Indent it"),
    "inside a method": ({"play": f"def choose_pile{LAST_PILE}"}, "line 6", "Indent it"),
    "a card": ({"play": "view.legal[0] == 'AH'"}, "line 6", 'Write Card("AH")'),
    "unequal": ({"play": "'10h' != view.legal[0]"}, "line 6", 'Write Card("TH")'),
    "in a hand": ({"play": "'A' + view.trump in view.hand"}, "line 6", 'Write Card("A'),
    "in a set": ({"play": "[c for c in view.unseen if c in {'AH'}]"}, "line 6", 'Card("AH")'),
    "in a dict": ({"play": "[{'QS': 1}.get(c) for c in view.unseen]"}, "line 6", 'Card("QS")'),
    "caught": (
        {"play": "try: view.hand[0] == 'A♥'\nexcept Exception: pass"}, "line 6", 'Card("AH")'
    ),
    "a trump": ({"play": "view.hand[0] == view.trump"}, "line 6", "card.suit == view.trump"),
    "a rank": ({"play": "view.hand[0].rank == 'K'"}, "line 6", "Write 13"),
    "a suit": ({"play": "view.trump == 'hearts'"}, "line 6", 'Write "H"'),
}  # fmt: skip


@pytest.mark.parametrize("case", MISTAKES)
def test_a_silent_mistake_is_named_with_its_mend(arena, case):
    parts, line, mend = MISTAKES[case]
    result = api.check(arena.bot("mine", **parts), variants=QUICK)
    assert not result.passed
    assert f"at mine.py, {line}: " in result.reason
    assert mend in result.reason


def test_sound_code_that_looks_alike_passes(arena):
    play = """
    names = {str(card): card for card in view.legal}
    assert "AH" not in names or names["AH"] == Card("AH")
    assert view.legal[0] != "pass" and view.trump in ("C", "D", "H", "S")
    assert sample_state(view, self.rng).view(view.seat) == view
    self.choose_piles(view), {card: card.rank for card in PACK}[view.hand[0]]
    """
    methods = "def choose_piles(self, view): pass\ndef score_pile(self, pile): pass"
    assert api.check(arena.bot("mine", play, methods=methods), variants=QUICK).reason == ""


def test_submit_refuses_what_check_does(arena):
    arena.write("mine/bot.py", bot_source(methods=f"def choosePile{LAST_PILE}"))
    assert arena.submitted("mine", "--variant", "{target: 1}")["status"] == "refused"


def test_a_class_takes_it_with_a_note_since_it_is_too_late_to_mend(arena):
    arena.write("class/Student A/bot.py", bot_source("view.hand[0].rank in (14, 'A')"))
    (result,) = api.submit_class("class", variants=QUICK)
    assert result.status == "entered"
    assert "Write 14" in result.notes[-1]


STARTER_SLIPS = {
    "a module beside it": ("import helper", "`from . import helper`"),
    "a file beside it": ("open('w.txt')", "Its file is mine/w.txt"),
    "Notepad's ending": ("open('mine/Table.json')", "Its file is mine/table.json.txt"),
    "another class": ("", "change the entry point in pyproject.toml"),
}


@pytest.mark.parametrize("case", STARTER_SLIPS)
def test_slips_in_a_starter_that_notepad_has_saved(arena, case):
    line, mend = STARTER_SLIPS[case]
    arena("new", "mine")
    arena.write_all({f"mine/mine/{name}": "" for name in ("helper.py", "w.txt", "table.json.txt")})
    arena.write("mine/mine/bot.py", bot_source(top=line).replace("class Mine", "class Ace"))
    project = arena.folder / "mine/pyproject.toml"
    project.write_text(project.read_text(), "utf-8-sig", newline="\r\n")
    assert mend in api.check("mine", variants=QUICK).reason
