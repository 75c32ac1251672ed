"""What a pool reports. Each event names its task, and each task has exactly one `TaskEnded`."""

from msgspec import Struct


class Event(Struct, frozen=True):
    task: int


class GamePlayed(Event, frozen=True):
    line: bytes
    """The game's line for the log."""
    seconds: tuple[float, float] = (0, 0)
    """How long it held its worker, shared out by seat."""


class BotPrinted(Event, frozen=True):
    bot: str
    output: dict[str, bytes]
    """What it printed, by its place in the game."""
    game_id: int | None = None


class StartFailed(Event, frozen=True):
    """The outcome of a `Trial` whose bot cannot start."""

    reason: str


class TaskEnded(Event, frozen=True):
    """The last event of its task."""


class TaskFinished(TaskEnded, frozen=True):
    """The whole task was done."""


class TaskCancelled(TaskEnded, frozen=True):
    """The pool's owner called the task off."""


class TaskLost(TaskEnded, frozen=True):
    """The task's worker died or hung. What is left of it may well work on another."""

    reason: str


class TaskBlocked(TaskEnded, frozen=True):
    """The machine lacks something, and trying again is of no use until that is mended."""

    reason: str
    detail: str = ""
