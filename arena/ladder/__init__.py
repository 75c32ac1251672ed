"""Plays a run that never ends, whose entrants come and go one at a time."""
