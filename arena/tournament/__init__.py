"""From a config to a log: formats name matches, and the runner journals and plays them."""
