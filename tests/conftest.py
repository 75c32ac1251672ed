import os

import pytest
from hypothesis import settings

from tests.support.browser import browser, screen, visit  # noqa: F401
from tests.support.users import workspace_of
from tests.support.workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Dask watches itself many times a second, for a dashboard that no test has.
os.environ |= {
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "5s",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
    "DASK_DISTRIBUTED__WORKER__MEMORY__MONITOR_INTERVAL": "1s",
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
}


@pytest.fixture
def arena(tmp_path, monkeypatch):
    """An empty working folder and store, for commands and for calls in this process."""
    workspace = Workspace(tmp_path)
    monkeypatch.chdir(workspace.folder)
    for name in ("ARENA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setitem(os.environ, name, workspace.env[name])
    yield workspace
    workspace.end_processes()


@pytest.fixture(params=["root", "ordinary user"])
def user(request):
    """A workspace whose commands run as that user."""
    with workspace_of(request.param) as workspace:
        yield workspace
