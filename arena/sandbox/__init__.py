"""Confines a process and measures what it uses. It knows no card game. See docs/sandbox.md.

Keep this file empty of imports: every bot's process loads it.
"""
