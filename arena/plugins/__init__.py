"""Bots and extensions: the base class, the hooks, and finding code without running it."""
