import pytest

pytest.importorskip("django")

from tests.support.server import Site
from tests.support.workspace import Workspace


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A site that tests share. Each brings its own participants, and leaves it as it was."""
    workspace = Workspace(tmp_path_factory.mktemp("site"))
    contest = {"deadline": "2099-03-01T18:00+02:00", "upload_mb": 1, "invite": "come in & play"}
    try:
        yield (site := Site(workspace, contest=contest, name="Spring <i>cup</i>"))
        site.stop()
    finally:
        workspace.end_processes()
