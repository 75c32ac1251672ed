"""What outside code plugs into: the `Bot` class, the hooks, and the manager that calls them."""
