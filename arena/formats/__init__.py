"""Formats: who plays next, given the results so far. They know no cards, files or processes."""
