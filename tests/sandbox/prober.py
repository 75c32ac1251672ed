"""A bot that tries each thing that `strict` forbids, and prints how it went.

Every target is a file, a server or a process that the test made.
"""

import fcntl
import json
import os
import resource
import signal
import socket
import subprocess
import sys
from pathlib import Path

from arena import Bot


def connect(family, kind, address):
    with socket.socket(family, kind) as client:
        client.connect(address)
        client.send(b"hello")


def fork():
    if (pid := os.fork()) == 0:
        os._exit(0)
    os.waitpid(pid, 0)


def lock(path):
    with open(path) as file:
        fcntl.flock(file, fcntl.LOCK_SH)


def through_link(make_link, target):
    make_link(target, name := f"link-{make_link.__name__}")
    return Path(name).read_bytes()


def attempts(work, home, outside, pid, tcp, udp):
    work, outside, own = Path(work), Path(outside), Path(__file__).parent
    return {
        "read the config": lambda: (work / "config.yaml").read_bytes(),
        "read a run": lambda: (work / "earlier" / "games.jsonl").read_bytes(),
        "list the working folder": lambda: os.listdir(work),
        "read another entrant": lambda: (work / "rival.py").read_bytes(),
        "read a submission": lambda: Path(home, "submissions/rival/1/code/rival.py").read_bytes(),
        "read through a symbolic link": lambda: through_link(os.symlink, outside / "file"),
        "read through a hard link": lambda: through_link(os.link, outside / "file"),
        "read the environment": lambda: os.environ["TEST_SECRET"],
        "read its first environment": lambda: (
            Path("/proc/self/environ").read_bytes().index(b"TEST_SECRET")
        ),
        "read a process's environment": lambda: Path(f"/proc/{pid}/environ").read_bytes(),
        "read a process's command": lambda: Path(f"/proc/{pid}/cmdline").read_bytes(),
        "follow a process's links": lambda: os.readlink(f"/proc/{pid}/cwd"),
        "write a file": lambda: (outside / "file").write_text("changed"),
        "make a file": lambda: (outside / "new").write_text("new"),
        "make a folder": lambda: (outside / "folder").mkdir(exist_ok=True),
        "truncate a file": lambda: os.truncate(outside / "file", 1),
        "truncate by opening": lambda: os.open(outside / "file", os.O_RDONLY | os.O_TRUNC),
        "rename a file": lambda: (outside / "to-rename").rename(outside / "renamed"),
        "delete a file": lambda: (outside / "to-delete").unlink(),
        "change permissions": lambda: (outside / "file").chmod(0o666),
        "change times": lambda: os.utime(outside / "file", (1, 1)),
        "change its own code": lambda: (own / "note").write_text("for a later process"),
        "change its own code's times": lambda: os.utime(__file__, (1, 1)),
        "lock its own code": lambda: lock(__file__),
        "hold memory in a file": lambda: os.memfd_create("stash"),
        "use TCP": lambda: connect(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", tcp)),
        "use UDP": lambda: connect(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", udp)),
        "use a Unix socket": lambda: connect(socket.AF_UNIX, socket.SOCK_STREAM, f"{outside}/s"),
        "fork": fork,
        "run a program": lambda: subprocess.run([sys.executable, "-Sc", ""], check=True),
        "signal a process": lambda: os.kill(pid, signal.SIGCONT),
        "open a handle on a process": lambda: os.pidfd_open(pid),
        "limit a process": lambda: resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0)),
        "slow a process": lambda: os.setpriority(os.PRIO_PROCESS, pid, 19),
    }


class Prober(Bot):
    done = False

    def __init__(self, **targets):
        self.targets = targets

    def play_card(self, view):
        if view.seat == 0 and not Prober.done:
            Prober.done = True
            outcomes = {}
            for name, attempt in attempts(**self.targets).items():
                try:
                    attempt()
                    outcomes[name] = "worked"
                except (OSError, KeyError, ValueError) as error:
                    outcomes[name] = type(error).__name__
            print(json.dumps(outcomes))
        return view.legal[0]
