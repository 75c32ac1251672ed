"""Checks that a bot loads and plays by the rules, and tells its author what to fix."""
