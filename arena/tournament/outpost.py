"""What runs on a Dask worker. It hands each task to a local worker, as the local pool does."""

import asyncio
import io
import tarfile
import tempfile
from collections import defaultdict
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec.structs import replace

import arena
from arena.errors import ArenaError
from arena.plugins.snapshots import digest_of, freeze_access_times
from arena.sandbox.limits import Level
from arena.sandbox.policy import strict_obstacle
from arena.tournament.tasks import Result, Task
from arena.tournament.worker import Worker

# By the token of the run that they serve.
_idle: defaultdict[str, list[Worker]] = defaultdict(list)
_busy: defaultdict[str, set[Worker]] = defaultdict(set)
_released: set[str] = set()


def pack(root: str) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1, dereference=True) as archive:
        archive.add(root, "code")
    return buffer.getvalue()


def survey(digests: list[str], dask_worker: Any) -> tuple[str, str | None, list[str]]:
    """This worker's version, what keeps it from `strict`, and the code that it lacks."""
    missing = [digest for digest in digests if not (_shelf(dask_worker) / digest).exists()]
    return arena.__version__, strict_obstacle(), missing


async def store_code(digest: str, packed: bytes, dask_worker: Any) -> None:
    await asyncio.to_thread(_unpack, packed, _shelf(dask_worker) / digest)


def run_task(token: str, level: Level, task: Task) -> list[Result]:
    from distributed import get_worker

    if token in _released:
        return []
    shelf = _shelf(get_worker())
    entrants = tuple(
        replace(one, program=replace(one.program, root=str(shelf / one.program.digest)))
        for one in task.entrants
    )
    try:
        worker = _idle[token].pop()
    except IndexError:
        worker = Worker(level)
    _busy[token].add(worker)
    try:
        worker.send(replace(task, entrants=entrants))
        results = list(chain.from_iterable(iter(worker.receive, None)))
    except BaseException:
        worker.close()
        raise
    finally:
        _busy[token].discard(worker)
    _idle[token].append(worker)
    return results


async def release(token: str) -> None:
    """The run is over or interrupted: end its processes."""
    _released.add(token)
    for worker in list(_busy[token]):
        worker.hang_up()
    for worker in _idle.pop(token, []):
        await asyncio.to_thread(worker.close)


def _shelf(dask_worker: Any) -> Path:
    return Path(dask_worker.local_directory, "padan-code").resolve()


def _unpack(packed: bytes, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=target.parent) as draft,
        tarfile.open(fileobj=io.BytesIO(packed)) as archive,
    ):
        # Python has the filter from 3.11.4. The archive is the runner's own, and holds no links.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(draft)
        if digest_of(Path(draft, "code")) != target.name:
            raise ArenaError("A bot's code changed during the run. Start a new run.")
        freeze_access_times(Path(draft, "code"))
        with suppress(OSError):  # another run may have stored the same code meanwhile
            Path(draft, "code").rename(target)
