"""Packs all that a student needs to begin on their own computer."""
