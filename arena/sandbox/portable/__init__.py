"""Starts and measures processes on Windows and macOS. It has limits, but no `strict`."""
