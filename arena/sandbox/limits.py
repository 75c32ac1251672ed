"""What a bot may use."""

from typing import Literal

from msgspec import Struct

Level = Literal["strict", "process", "none"]

MB = 2**20
SCRATCH_BYTES = 64 * MB
SCRATCH_FILES = 1000
THREADS = 256
OPEN_FILES = 256
REPLY_BYTES = 64 * 1024
DETAIL_CHARACTERS = 4000


class Limits(Struct, frozen=True):
    move_ms: int = 1000
    """CPU time of all the bot's threads, from the end of its last move to the end of this."""
    start_ms: int = 10_000
    """For loading, and again for building each game's bot."""
    memory_mb: int = 1024
    """Resident memory, the interpreter included."""

    @property
    def move_wall_ms(self) -> int:
        """The backstop for a bot that sleeps. Time spent waiting for a core does not count."""
        return 4 * self.move_ms + 2000

    @property
    def allocation_bytes(self) -> int:
        """The kernel's backstop. It counts memory not yet touched, so it leaves room."""
        return (2 * self.memory_mb + 256) * MB
