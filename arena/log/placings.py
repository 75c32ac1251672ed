"""How a stage ended, as the journal keeps it. A run can then be shown without its format."""

from collections.abc import Sequence

from msgspec import Struct


class Placing(Struct, frozen=True, omit_defaults=True):
    """One bot's place. Bots may share one."""

    place: int
    name: str
    figures: dict[str, str] = {}
    """The further columns of the stage's table, by heading."""


class BracketMatch(Struct, frozen=True):
    """One match of a knockout. Pairs of values are in the order of `players`."""

    round: str
    players: tuple[str, str | None]
    """The two bots. The second is None for a bye."""
    seeds: tuple[int, int | None]
    wins: tuple[int, int]
    winner: str
    tie_break: str = ""
    """What decided it, if the games won did not."""


class GroupResult(Struct, frozen=True):
    """How one group of a stage ended. A stage without groups has one, with no name."""

    name: str
    placings: tuple[Placing, ...]
    bracket: tuple[BracketMatch, ...] = ()


class StageResult(Struct, frozen=True, tag_field="type", tag="stage"):
    """A stage that has been played to its end."""

    name: str
    schedule: str
    tie_breaks: str
    groups: tuple[GroupResult, ...]
    placings: tuple[Placing, ...]
    """The places over all its groups. It is also the order of the next stage's seeds."""
    advancing: int
    """How many of those go on. None do from the last stage."""


def final_placings(stages: Sequence[StageResult]) -> list[Placing]:
    """Place the last stage's bots, and after them those who went out at each stage before."""
    if not stages or stages[-1].advancing:
        return []
    placings: list[Placing] = []
    for stage in reversed(stages):
        first = len(placings) + 1
        out = stage.placings[stage.advancing :]
        placings += [Placing(max(one.place, first), one.name) for one in out]
    return placings
