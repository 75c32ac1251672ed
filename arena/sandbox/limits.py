"""The limits that every confined process has, whatever the config and the organiser's shell."""

MB = 2**20
FOLDER_BYTES = 64 * MB
FOLDER_FILES = 1000
THREADS = 256
OPEN_FILES = 256
REPLY_BYTES = 64 * 1024
STACK_BYTES = 8 * MB
"""The stack of the main thread, and of any other that does not choose its own size."""


def resource_limits(memory_mb: int) -> dict[str, int]:
    """Return the limits that the kernel enforces by itself."""
    return {
        # A backstop. It counts memory not yet touched, threads' stacks too, so it leaves room.
        "DATA": (2 * memory_mb + 256) * MB + THREADS * STACK_BYTES,
        "STACK": STACK_BYTES,
        "FSIZE": FOLDER_BYTES,
        "NOFILE": OPEN_FILES,
        "CORE": 0,
    }
