"""A bot's way into the arena: a starter to edit; then unpack, build, check and enter it."""
