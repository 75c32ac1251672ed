"""Confines a process and measures what it uses. It knows no card game. See docs/sandbox.md.

All that differs between Linux, macOS and Windows is here: `backend.py` picks how processes run, and
`system.py` has the small calls that any package may need.

Keep this file empty of imports: every bot's process loads it.
"""
