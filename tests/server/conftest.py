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


@pytest.fixture
def open_site(browser, request):
    """Give a function that opens a page, which must raise nothing and ask no other host.

    It is of the shared site, unless a `visitor` of another is given.
    """
    context, problems = browser.new_context(timezone_id="Asia/Tokyo", locale="en-GB"), []
    context.set_default_timeout(60_000)

    def open_page(address, screen, visitor=None):
        url = (visitor.site if visitor else request.getfixturevalue("site")).url
        for cookie in visitor.session.cookies if visitor else ():
            context.add_cookies([{"name": cookie.name, "value": cookie.value, "url": url}])
        page = context.new_page()
        page.set_viewport_size(screen)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on(
            "dialog", lambda one: one.accept() if one.type == "confirm" else problems.append(one)
        )
        page.on("request", lambda one: one.url.startswith(url) or problems.append(one))
        page.goto(url + address)
        return page

    open_page.context, open_page.problems = context, problems
    yield open_page
    context.close()
    assert problems == []
