"""Reading a run move by move: where two bots differ, and flat tables of its games."""
