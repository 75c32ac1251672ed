"""Searches a bot's options, in rounds that are each an ordinary run."""
