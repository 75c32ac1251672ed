"""Turns YAML into checked settings. See docs/config.md."""
