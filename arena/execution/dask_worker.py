"""What runs on a Dask worker. It hands each task to a worker of ours, as the local pool does."""

import asyncio
import io
import tarfile
import tempfile
import threading
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec.structs import replace

import arena
from arena.catalog.snapshots import keep_snapshot
from arena.errors import ArenaError
from arena.execution.events import Event
from arena.execution.tasks import Task
from arena.execution.worker import Worker
from arena.limits import Level
from arena.sandbox import machine
from arena.sandbox.backend import strict_obstacle

_IDLE_SECONDS = 3
"""How long a worker is kept for its pool's next task. A pool that was killed says no goodbye."""

_idle: dict[Worker, tuple[str, threading.Timer]] = {}
_idle_lock = threading.Lock()


def pack(root: str) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1, dereference=True) as archive:
        archive.add(root, "code")
    return buffer.getvalue()


def version() -> str:
    return arena.__version__


def capacity(level: Level, threads: int) -> int | str:
    """Return how many tasks this machine can run at once, or why it can run none."""
    try:
        if level == "strict" and (obstacle := strict_obstacle()):
            return f"it cannot give the strict sandbox: {obstacle}"
        return threads if level == "none" else machine.workers_that_fit(threads)
    except ArenaError as error:
        return str(error)


def has_code(digest: str, dask_worker: Any) -> bool:
    return (_code_folder(dask_worker) / digest).exists()


async def store_code(digest: str, packed: bytes, dask_worker: Any) -> None:
    await asyncio.to_thread(_unpack, packed, _code_folder(dask_worker) / digest)


def run_task(pool: str, level: Level, task: Task) -> list[Event]:
    from distributed import get_worker

    dask_worker = get_worker()
    state = dask_worker.state.tasks[dask_worker.get_current_task()]
    folder = _code_folder(dask_worker)
    entrants = tuple(
        replace(one, code=replace(one.code, root=str(folder / one.code.digest)))
        for one in task.entrants
    )
    worker = _reuse(pool) or Worker(level)
    try:
        # Dask marks a task as cancelled when its client lets go of it, or dies.
        events = worker.run(replace(task, entrants=entrants), lambda: state.state != "cancelled")
        return list(chain.from_iterable(events))
    finally:
        _keep(pool, worker)


def _reuse(pool: str) -> Worker | None:
    with _idle_lock:
        worker = next((worker for worker, (owner, _) in _idle.items() if owner == pool), None)
        if worker:
            _idle.pop(worker)[1].cancel()
        return worker


def _keep(pool: str, worker: Worker) -> None:
    def expire() -> None:
        with _idle_lock:
            if _idle.get(worker) != (pool, timer):
                return
            del _idle[worker]
        worker.close()

    timer = threading.Timer(_IDLE_SECONDS, expire)
    timer.daemon = True
    with _idle_lock:
        _idle[worker] = pool, timer
    timer.start()


def _code_folder(dask_worker: Any) -> Path:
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
        if keep_snapshot(Path(draft, "code"), target.parent) != target:
            raise ArenaError("A bot's code changed during the run. Start a new run.")
