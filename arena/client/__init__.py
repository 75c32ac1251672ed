"""Talks to a server from an entrant's machine. It needs nothing of the `server` extra."""
