"""A tournament's config. See docs/config.md."""
