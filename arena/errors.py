"""Errors that are meant for the user: each message names the cause and the mend."""


class ArenaError(Exception):
    """Something went wrong that is no bug of the arena's."""

    exit_status = 1

    def __init__(self, message: str, detail: str = "") -> None:
        """The message is one line. `detail` may have many, such as a bot's traceback."""
        super().__init__(message)
        self.detail = detail


class UsageError(ArenaError):
    """A bad command line or config."""

    exit_status = 2
