"""The reference bots. They use only what `arena` exports to every bot.

Runs know each by its version in versions.toml, which must rise when its play changes.
"""
