"""The server's second process, which checks uploads, plays games and works out the pages."""
