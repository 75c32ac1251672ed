"""What a run that decides marks stores of them, under its config's `marking`."""

from msgspec import Struct


class Attempt(Struct, frozen=True, kw_only=True):
    """How one version of a bot has done against one mark's opponent."""

    number: int = 1
    """Which of its author's attempts it is. Handing in the same play again makes no new one."""
    pairs: tuple[int, ...] = (0, 0, 0, 0, 0)
    """In how many pairs of games it scored 0, ½, 1, 1½ and 2."""
    wins: int = 0
    draws: int = 0
    forfeits: int = 0
    passed: bool | None = None
    """None while it must play on."""

    @property
    def games(self) -> int:
        return 2 * sum(self.pairs)

    @property
    def score(self) -> float:
        """The share of the games that it won. A draw counts half."""
        return (self.wins + self.draws / 2) / max(1, self.games)


class Mark(Struct, frozen=True):
    name: str
    """The bot to beat, as the config calls it."""
    points: float
    opponent: str
    """Its name in the run, which differs if a bot of its own name is being marked."""
    decided: dict[str, Attempt] = {}
    """By bot, the results of code that has been marked before, and does not play again."""
    earlier: dict[str, tuple[Attempt, ...]] = {}
    """By bot, the results of its other versions."""


class Marking(Struct, frozen=True):
    bots: tuple[str, ...]
    """The bots that get marks."""
    marks: tuple[Mark, ...]
