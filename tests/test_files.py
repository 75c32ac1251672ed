import errno

import pytest

from arena import ArenaError
from arena.files import copy_tree, lock
from arena.sandbox.failures import shortage_behind


def test_a_disk_that_fills_during_a_copy_is_known_as_the_machines_failure(tmp_path):
    def fill_up(source, target):
        raise OSError(errno.ENOSPC, "No space left on device", target)

    (tmp_path / "bot/data").mkdir(parents=True)
    (tmp_path / "bot/data/weights").touch()
    with pytest.raises(OSError, match="No space left") as failure:
        copy_tree(tmp_path / "bot", tmp_path / "copy", fill_up)
    assert "run short of space" in str(shortage_behind(failure.value))


@pytest.mark.parametrize("name", ["file", "."])
def test_a_lock_has_one_holder_at_a_time(tmp_path, name):
    (tmp_path / "file").write_text("kept")
    with lock(tmp_path / name), pytest.raises(ArenaError, match="It is busy"):
        lock(tmp_path / name, "It is busy.")
    lock(tmp_path / name, "It is busy.").close()
    assert (tmp_path / "file").read_text() == "kept"
