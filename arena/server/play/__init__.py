"""Games between a person in a browser and a bot."""
