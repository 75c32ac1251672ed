"""Finds pairs of bots that may be copies, by their code and by their play."""
