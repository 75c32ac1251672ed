import shutil

import pytest

from tests.support.laptops import WINDOWS_PYTHON, Wine, as_on_a_mac
from tests.support.workspace import Workspace


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    base = tmp_path_factory.mktemp("windows")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(base / "cache"))
        made = Wine(base)
    yield made
    made.close()
    shutil.rmtree(base)


@pytest.fixture
def laptop(request, tmp_path):
    base = tmp_path / "Zoë's laptop"
    if WINDOWS_PYTHON:
        workspace = request.getfixturevalue("wine").workspace(base)
    else:
        workspace = as_on_a_mac(Workspace(base))
    yield workspace
    workspace.end_processes()
