"""The store and the catalog. No bot is started."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from arena import ArenaError, BotSpec, Code, Context, UsageError
from arena.building.preparing import Preparer


@pytest.fixture
def context(tmp_path):
    return Context(home=tmp_path / "home")


def add(context, name="mine", text=""):
    with context.store.staging() as staging:
        (root := staging.path / "code").mkdir()
        (root / "bot.py").write_text(text)
        return context.store.add(
            name, "source", Code("own", "bot", entry_name="own", root=str(root))
        )


def labels(codes):
    return [code.label for code in codes]


def test_a_catalog_sees_versions_that_arrive_after_it_was_built(context):
    assert not context.catalog.has("mine")
    first, second = add(context), add(context)
    assert (context.catalog.find("mine@1"), context.catalog.find("Mine")) == (first, second)
    assert (second.name, second.entry_name, second.label) == ("mine", "own", "mine@2")


def test_withdrawing_hides_a_version_and_keeps_it_for_its_runs(context):
    add(context, text="one"), add(context, text="two")
    assert labels(context.store.withdraw("mine@2")) == ["mine@2"]
    assert labels(context.store.versions()) == labels(context.catalog.latest()) == ["mine@1"]
    with pytest.raises(UsageError, match="mine@2 has been withdrawn"):
        context.catalog.find("mine@2")
    with pytest.raises(UsageError, match="already withdrawn"):
        context.store.withdraw("mine@2")
    assert Path(context.catalog.find_pinned("mine@2").root, "bot.py").read_text() == "two"


@pytest.mark.parametrize("purge", [False, True])
def test_a_label_never_comes_to_mean_other_code(context, purge):
    add(context)
    context.store.withdraw("mine", purge)
    assert labels([add(context), add(context, "Mine")]) == ["mine@2", "Mine@1"]
    assert not context.catalog.has("mine@1")
    with pytest.raises(UsageError):
        context.store.withdraw("mine@1")


@pytest.mark.parametrize("purge", [False, True])
def test_a_name_that_is_gone_is_not_taken_for_another_authors(context, purge):
    add(context, "ann_lee"), add(context, "Ann-Lee")
    context.store.withdraw("ann_lee", purge)
    with pytest.raises(UsageError, match="ann_lee has been withdrawn"):
        context.catalog.find("ann_lee")
    with pytest.raises(UsageError, match="already"):
        context.store.withdraw("ann_lee", purge)
    assert labels(context.catalog.latest()) == ["Ann-Lee@1"]


def test_purging_deletes_withdrawn_versions_too_but_none_that_is_playing(context):
    add(context), add(context)
    context.store.withdraw("mine@1")
    with Preparer(context.catalog, (), "strict") as preparer:
        preparer.entrant(BotSpec("mine", "mine@1"))
        with pytest.raises(ArenaError, match="mine@1 is playing"):
            context.store.withdraw("mine", purge=True)
    assert labels(context.store.withdraw("mine", purge=True)) == ["mine@1", "mine@2"]
    assert not list(context.store.home.rglob("bot.py"))
    with pytest.raises(ArenaError, match="mine@1 is no longer in the store"):
        context.catalog.find_pinned("mine@1")


def test_stored_code_that_was_edited_is_not_played(context):
    Path(add(context).root, "bot.py").write_text("edited")
    with (
        Preparer(context.catalog, (), "strict") as preparer,
        pytest.raises(ArenaError, match="changed since it was submitted"),
    ):
        preparer.entrant(BotSpec("mine", "mine@1"))


def test_versions_that_arrive_at_once_get_numbers_of_their_own(context):
    with ThreadPoolExecutor(8) as threads:
        added = list(threads.map(lambda _: add(context).number, range(24)))
    assert sorted(added) == list(range(1, 25))


def test_a_damaged_record_is_skipped_with_one_warning(context, caplog):
    Path(add(context).root).with_name("submission.json").write_text("{")
    assert add(context).label == "mine@2"
    assert labels(context.store.versions()) == labels(context.catalog.latest()) == ["mine@2"]
    assert len(caplog.messages) == 1
