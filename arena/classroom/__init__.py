"""Knows entrants as people: downloads from a course site, rosters, feedback and grades."""
