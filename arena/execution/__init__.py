"""Plays batches of games: the worker, and the local and Dask pools that feed workers."""
