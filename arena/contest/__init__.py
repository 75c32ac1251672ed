"""Entrants as people: a class's downloads, its roster, feedback, grades and likely copies."""
