"""Running a bot: confinement, the wire protocol and both ends of its process.

See docs/sandbox.md. Keep this file empty of imports: every bot's process loads it.
"""
