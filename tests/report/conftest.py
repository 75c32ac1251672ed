import pytest

from tests.support.workspace import Workspace


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """greedy meets random in games 0 to 11, from 6 on with two trumps. clumsy always forfeits."""
    arena = Workspace(tmp_path_factory.mktemp("report"))
    clumsy = arena.bot("clumsy", "assert view.deal_number < 1, '<b>dropped</b> the cards'")
    arena.log = arena.play(
        ["greedy", "random", clumsy], games=6, variants=["classic", "two-trumps"]
    )
    arena.page = arena.folder / arena("report", "run", "--private").stdout.strip()
    return arena
