"""The functions behind the routes in `urls.py`."""
