"""A bot's way into the arena: a starter to edit; then unpack, build, check and enter it."""

LANGUAGES = {"python": "Python", "javascript": "JavaScript", "java": "Java", "cpp": "C++"}
"""The languages that have a starter bot."""
