"""The manual as a whole: its links lead somewhere, and everything has its page."""

import re

import pytest

from arena.cli import main
from tests.support.docs import PAGES
from tests.support.workspace import ROOT


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_and_anchors(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose(page)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"


def test_the_source_names_only_pages_that_exist():
    sources = [*ROOT.glob("arena/**/*.py"), *ROOT.glob("bots/**/*.py")]
    missing = [
        f"{source.relative_to(ROOT)}: {page}"
        for source in sources
        for page in re.findall(r"docs/\w+\.md", source.read_text("utf-8"))
        if not (ROOT / page).exists()
    ]
    assert missing == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in readme] == []


def test_every_command_is_shown():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert [name for name in main.commands if f"arena {name}" not in manual] == []


def test_the_benchmarks_are_on_one_page():
    named = {page.name: set(re.findall(r"make bench ONLY=(\w+)", prose(page))) for page in PAGES}
    sources = {file.stem: file.read_text("utf-8") for file in ROOT.glob("benchmarks/*.py")}
    benchmarks = {name for name, text in sources.items() if "\ndef main(" in text}
    assert {page: names for page, names in named.items() if names} == {"performance.md": benchmarks}
