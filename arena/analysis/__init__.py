"""Reads a run move by move, for where two bots differ and for flat tables of its games."""
