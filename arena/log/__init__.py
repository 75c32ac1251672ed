"""A run's folder: its records, and writing, reading and verifying them. See docs/log.md."""
