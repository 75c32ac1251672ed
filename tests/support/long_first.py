"""A plugin that starts the longest tests first, so that no core is idle while the last one runs."""

LONG = (
    "tests/execution/test_cluster.py",
    "tests/docs/test_installed.py",
    "tests/kits/",
    "tests/report/test_room.py",
    "tests/server/",
)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.nodeid.startswith(LONG))
