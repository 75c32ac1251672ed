"""Errors that are meant for the user: each message names the cause and the mend."""


class ArenaError(Exception):
    """Something went wrong that is no bug of the arena's."""

    exit_status = 1


class UsageError(ArenaError):
    """A bad command line or config."""

    exit_status = 2
