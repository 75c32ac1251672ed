"""A decision as one line of text. docs/bots.md has the format."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace

from arena.game.cards import Card, Cards, Suit
from arena.game.completing import Facts, complete
from arena.game.dealing import PILES
from arena.game.rules import TARGETS, TRICKS_PER_PILE, Rules, rules_or_classic
from arena.game.view import View

DETAIL_MARK = "\nPosition: "
"""The start of the last line of a fault's detail, if the bot was to move."""

_TAKEN = "-"
_SPELLINGS = str.maketrans("♣♦♥♠♧♢♡♤", "CDHSCDHS", "\ufe0e\ufe0f")
_EXAMPLE = "trump=H hand=AS,KH,9H led=TH"


def format_position(view: View) -> str:
    """Write a view in which a move is due as one line. `parse_position` gives it back.

    >>> format_position(parse_position("trump=S piles=-/-/-/3C,4C,5C,6D,7D,8S"))[:33]
    'trump=S piles=-/-/-/3C,4C,5C,6D,7'
    """
    piles = (_joined(view.piles[at]) if at in view.piles else _TAKEN for at in range(PILES))
    fields = {
        "trump": _joined(view.trumps),
        "hand": _joined(view.hand),
        "led": view.led or "",
        "piles": "/".join(piles),
        "tricks": ",".join(f"{trick.led}-{trick.followed}" for trick in view.tricks),
        "back": _joined(view.put_back),
        "seat": view.seat,
        "dealer": view.dealer,
        "score": "{}-{}".format(*view.scores),
    }
    words = [f"{key}={value}" for key, value in fields.items() if value != ""]
    return " ".join([*words, *rule_words(view.rules)])


def rule_words(rules: Rules) -> list[str]:
    return [f"{key}={value}".lower() for key, value in rules.changes.items()]


def parse_position(text: str, rules: Rules | None = None) -> View:
    """Read a position into the view of the bot to move. Gaps are filled in, always alike.

    >>> view = parse_position("trump=H hand=AS,KH,9H led=TH")
    >>> view.legal
    (Card('9H'), Card('KH'))

    `rules` stand for the options that it does not give. Raises `ValueError` for a text that is
    no position, or for one that cannot arise.
    """
    start, *parts = re.split(r"(\w+)\s*=", text.strip().strip("'\"").removeprefix("Position:"))
    if start.strip() or not parts:
        raise ValueError(f"A position is made of KEY=VALUE, as in '{_EXAMPLE}'.")
    facts: dict[str, Any] = {}
    for given, value in zip(parts[::2], parts[1::2], strict=True):
        key, value = given.lower(), value.strip(" \t\r\n;,")
        if key not in _READERS:
            raise ValueError(f"A position has no '{key[:40]}'. Its keys are {', '.join(_READERS)}.")
        if key in facts:
            raise ValueError(f"`{key}` is given twice. Remove one.")
        try:
            facts[key] = _READERS[key](value)
        except ValueError as error:
            raise ValueError(f"In `{key}`, {error}.") from None
    options = {key: facts.pop(key) for key in Rules.__struct_fields__ if key in facts}
    if len(facts.get("trump", ())) == 2:
        options.setdefault("trump_change", True)
    usual = rules_or_classic(rules)
    try:
        chosen = replace(usual, **options)
        chosen.__post_init__()
    except ValueError as error:
        raise ValueError(f"The option {error}.") from None
    return complete(Facts(rules=chosen, **facts))


def _joined(items: Iterable[object]) -> str:
    return ",".join(map(str, items))


def _cards(text: str) -> Cards:
    plain = text.upper().translate(_SPELLINGS).replace("10", "T")
    words = re.findall(r"\w[CDHS]|[^\s,;\[\]-]+", plain)
    for word in words:
        if word not in Card.__members__:
            raise ValueError(
                f"'{word[:20]}' is no card. Write a rank from 3 to A and a suit, as in TH"
            )
    return tuple(map(Card, words))


def _card(text: str) -> Card:
    if len(cards := _cards(text)) != 1:
        raise ValueError("there must be one card")
    return cards[0]


def _suits(text: str) -> tuple[Suit, ...]:
    known = {name: suit for suit in Suit for name in (suit.value, suit.name, suit.name[:-1])}
    words = re.split(r"[\s,]+", text.upper().translate(_SPELLINGS))
    suits = tuple(known[word] for word in words if word in known)
    if not len(words) == len(set(suits)) <= 2:
        raise ValueError("give one of C, D, H and S; or the first trump and the second, as in H,S")
    return suits


def _piles(text: str) -> dict[int, Cards]:
    if len(places := text.split("/")) > PILES:
        raise ValueError(f"there are at most {PILES} piles")
    return {
        at: _cards(one.replace("?", "")) for at, one in enumerate(places) if one.strip() != _TAKEN
    }


def _tricks(text: str) -> Cards:
    if len(cards := _cards(text)) % 2:
        raise ValueError("each trick has two cards. The card of an unfinished one goes in `led`")
    return cards


def _score(text: str) -> tuple[int, int]:
    if not (points := re.fullmatch(r"([0-9]{1,6})\s*[-–:,]\s*([0-9]{1,6})", text)):
        raise ValueError("give the points of both seats, as in 47-43")
    return int(points[1]), int(points[2])


def _number(low: int, high: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (re.fullmatch("[0-9]{1,6}", text) and low <= int(text) <= high):
            raise ValueError(f"give a whole number from {low} to {high:,}")
        return int(text)

    return read


def _flag(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError("give true or false")
    return text.lower() == "true"


_READERS: dict[str, Callable[[str], Any]] = {
    "trump": _suits,
    "hand": _cards,
    "led": _card,
    "piles": _piles,
    "tricks": _tricks,
    "back": _cards,
    "unseen": _cards,
    "round": _number(1, PILES),
    "seat": _number(0, 1),
    "dealer": _number(0, 1),
    "score": _score,
    "target": _number(TARGETS[0], TARGETS[-1]),
    "trump_change": _flag,
    **dict.fromkeys(("pile_lead", "finish", "tie"), str.lower),
    "tricks_per_pile": _number(TRICKS_PER_PILE[0], TRICKS_PER_PILE[-1]),
}
