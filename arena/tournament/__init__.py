"""Plays a config into a log: formats name matches, and the runner journals and plays them."""
