"""Errors that are meant for the user: each message names the cause and what to do."""


class ArenaError(Exception):
    """Something went wrong that is no bug of the arena's."""

    exit_status = 1

    def __init__(self, message: str, detail: str = "", command_advice: str = "") -> None:
        """Make an error with a one-line message. `detail` may have many lines, such as a traceback.

        `command_advice` ends the message. A server leaves it out, since no command may change
        a server's runs.
        """
        super().__init__(f"{message} {command_advice}" if command_advice else message)
        self.message, self.detail = message, detail


class UsageError(ArenaError):
    """A bad command line or config."""

    exit_status = 2
