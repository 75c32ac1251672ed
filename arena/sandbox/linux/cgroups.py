"""The quotas of this process's control groups: of either version, and at every level above it."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_SELF = Path("/proc/self")


def cpu_quota(proc: Path = _SELF) -> float:
    """Return the CPU quota in cores; infinite if there is none."""
    quotas = [math.inf]
    for folder in _folders("cpu", proc):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):
                quota, period = map(int, " ".join((folder / n).read_text() for n in names).split())
                if quota > 0:
                    quotas.append(quota / period)
    return min(quotas)


def tasks_left(proc: Path = _SELF) -> float:
    """Return how many more processes and threads may start; infinite if there is no quota."""
    left = [math.inf]
    for folder in _folders("pids", proc):
        with suppress(OSError, ValueError):
            most = int((folder / "pids.max").read_text())
            left.append(most - int((folder / "pids.current").read_text()))
    return min(left)


def memory_left(proc: Path = _SELF) -> float:
    """Return the free bytes, counting file caches as free; infinite if there is no quota."""
    left = [math.inf]
    for folder in _folders("memory", proc):
        for names in (("max", "current"), ("limit_in_bytes", "usage_in_bytes")):
            with suppress(OSError, ValueError):
                most, used = (int((folder / f"memory.{name}").read_text()) for name in names)
                cached = re.findall(r"inactive_file (\d+)", (folder / "memory.stat").read_text())
                left.append(most - used + max(map(int, cached), default=0))
    return min(left)


def _folders(controller: str, proc: Path) -> Iterator[Path]:
    try:
        memberships, mounts = (
            (proc / name).read_text(errors="replace").splitlines()
            for name in ("cgroup", "mountinfo")
        )
    except OSError:
        return
    groups = {}
    for line in memberships:
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            groups["cgroup" if controllers else "cgroup2"] = PurePosixPath(path)
    for line in mounts:
        place, _, source = line.partition(" - ")
        kind, options = source.split(" ")[0], source.split(" ")[-1].split(",")
        if kind in groups and (kind == "cgroup2" or controller in options):
            root, mount_point = map(_unescaped, place.split(" ")[3:5])
            # A container's mount starts at its own group.
            inside = groups[kind].is_relative_to(root)
            group = groups[kind].relative_to(root) if inside else PurePosixPath()
            yield from (Path(mount_point, level) for level in (group, *group.parents))


def _unescaped(field: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), field)
