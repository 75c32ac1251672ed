"""Talks to a server from a participant's machine. It needs nothing of the `server` extra."""
