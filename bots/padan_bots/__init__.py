"""The reference bots. They use only what `arena` exports to every bot."""
