"""From YAML to checked settings. See docs/config.md."""
