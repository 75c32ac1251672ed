"""The options that make a variant."""

from typing import Literal, get_args

from msgspec import Struct

PileLead = Literal["last_trick", "non_dealer", "alternate"]
Finish = Literal["deal", "trick"]
Tie = Literal["extra_deal", "draw"]

TARGETS = range(1, 10_001)
TRICKS_PER_PILE = range(1, 7)
PILE_LEADS: tuple[str, ...] = get_args(PileLead)
FINISHES: tuple[str, ...] = get_args(Finish)
TIES: tuple[str, ...] = get_args(Tie)


class Rules(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """A variant of Padan; the defaults are the classic game. See docs/rules.md."""

    target: int = 50
    trump_change: bool = False
    pile_lead: PileLead = "last_trick"
    finish: Finish = "deal"
    tie: Tie = "extra_deal"
    tricks_per_pile: int = 3

    def __post_init__(self) -> None:
        if self.target not in TARGETS:
            raise ValueError("target must be a whole number from 1 to 10,000")
        if self.tricks_per_pile not in TRICKS_PER_PILE:
            raise ValueError("tricks_per_pile must be a whole number from 1 to 6")
        if self.pile_lead not in PILE_LEADS:
            raise ValueError(f"pile_lead must be one of {PILE_LEADS}")
        if self.finish not in FINISHES:
            raise ValueError(f"finish must be one of {FINISHES}")
        if self.tie not in TIES:
            raise ValueError(f"tie must be one of {TIES}")

    @property
    def tricks_per_deal(self) -> int:
        return 4 * self.tricks_per_pile

    def round_leader(self, round_index: int, dealer: int, last_winner: int) -> int:
        """The seat that leads a round (0 to 3), given who took the trick before it."""
        if round_index and self.pile_lead == "last_trick":
            return last_winner
        if round_index % 2 and self.pile_lead == "alternate":
            return dealer
        return 1 - dealer

    def changes_trump_before(self, round_index: int) -> bool:
        return self.trump_change and round_index == 2
