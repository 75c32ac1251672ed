"""Padan for other frameworks, on the arena's own engine. See docs/research.md."""
