"""The options that make a variant."""

from numbers import Integral
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import force_setattr

PileLead = Literal["last_trick", "non_dealer", "alternate"]
Finish = Literal["deal", "trick"]
Tie = Literal["extra_deal", "draw"]

TARGETS = range(1, 10_001)
TRICKS_PER_PILE = range(1, 7)
PILE_LEADS: tuple[str, ...] = get_args(PileLead)
FINISHES: tuple[str, ...] = get_args(Finish)
TIES: tuple[str, ...] = get_args(Tie)


class Rules(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """The options of a game; the defaults are the classic one. See docs/rules.md.

    Raises `ValueError` for a value that the rules do not have.
    """

    target: int = 50
    trump_change: bool = False
    pile_lead: PileLead = "last_trick"
    finish: Finish = "deal"
    tie: Tie = "extra_deal"
    tricks_per_pile: int = 3

    def __post_init__(self) -> None:
        for name, span in (("target", TARGETS), ("tricks_per_pile", TRICKS_PER_PILE)):
            value = getattr(self, name)
            if (
                type(value) is not int
                and not isinstance(value, bool)
                and isinstance(value, Integral)
            ):
                force_setattr(self, name, value := int(value))  # the log cannot take NumPy's
            if type(value) is not int or value not in span:
                raise ValueError(f"{name} must be a whole number from {span[0]} to {span[-1]:,}")
        if type(self.trump_change) is not bool:
            raise ValueError("trump_change must be True or False")
        for name, words in (("pile_lead", PILE_LEADS), ("finish", FINISHES), ("tie", TIES)):
            if (value := getattr(self, name)) not in words:
                raise ValueError(f"{name} must be one of {words}")
            if type(value) is not str:
                force_setattr(self, name, words[words.index(value)])

    @property
    def changes(self) -> dict[str, object]:
        values = {name: getattr(self, name) for name in self.__struct_fields__}
        return {name: value for name, value in values.items() if value != getattr(Rules(), name)}

    @property
    def tricks_per_deal(self) -> int:
        return 4 * self.tricks_per_pile

    def round_leader(self, round_index: int, dealer: int, last_winner: int) -> int:
        """Return the seat that leads a round (0 to 3), given who took the trick before it."""
        if round_index and self.pile_lead == "last_trick":
            return last_winner
        if round_index % 2 and self.pile_lead == "alternate":
            return dealer
        return 1 - dealer

    def changes_trump_before(self, round_index: int) -> bool:
        return self.trump_change and round_index == 2


def rules_or_classic(rules: Rules | None) -> Rules:
    if rules and not isinstance(rules, Rules):
        raise ValueError(
            f'rules is an arena.Rules, such as Rules(target=1, tie="draw"), not {rules!r}'
        )
    return rules or Rules()


class Variant(Struct, frozen=True):
    """Rules under a name. With the seed and the pair, the name picks the cards."""

    name: str
    rules: Rules
