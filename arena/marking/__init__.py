"""Decides which marks a bot gets: the runs of `arena mark`, and what the store keeps of them."""
