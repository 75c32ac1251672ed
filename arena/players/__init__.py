"""A bot at the table: the protocol and both its ends, clocks, faults, and the referee.

Keep this file empty of imports: every bot's process loads it.
"""
