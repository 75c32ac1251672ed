"""`arena serve`: accounts, routes and pages over the other packages. It needs Django."""
