"""Showing results: tables, the HTML report and replays."""
