"""A bot's way into the arena: scaffold it, check it, build it and enter it."""
