"""Forking `python -m arena` from an interpreter that has done its imports, which take most of a
short command's time. The fork is a process of its own, and starts its workers and bots as ever."""

import atexit
import gc
import importlib
import json
import os
import queue
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

COMMAND = [sys.executable, "-m", "arena"]
MODULES = [
    *("arena.api", "arena.cli", "arena.formats.builtin", "arena.ranking.skill"),
    *("arena.ranking.standings", "arena.report.tables", "arena.report.terminal"),
    *("arena.submissions.installing", "arena.tournament.runs", "jinja2", "numpy.ma"),
    *("filelock", "arena.plugins.variants", "arena.ranking.systems"),
    "arena.report.pages",
]
READ_AFTER_IMPORT = ("ARENA_HOME", "PIP_", "PYTEST_CURRENT_TEST", "TMPDIR", "UV_", "XDG_C")
INTERPRETERS = 4
"""They take turns, so that the commands which a test compares have different hash seeds."""


def _read_at_start(env):
    return frozenset(item for item in env.items() if not item[0].startswith(READ_AFTER_IMPORT))


class _Interpreter:
    """Runs one command at a time."""

    def __init__(self, env):
        self._env, self._process = env, None

    def run(self, words, cwd, env, timeout):
        if not self._process:
            self._start()
        (out, their_out), (err, their_err) = os.pipe(), os.pipe()
        socket.send_fds(self._channel, [b"!"], [their_out, their_err])
        os.close(their_out)
        os.close(their_err)
        self._channel.sendall(json.dumps([words, str(cwd), env]).encode() + b"\n")
        pid = self._answer()
        threads = ThreadPoolExecutor(3)
        ends = [threads.submit(_read, out), threads.submit(_read, err)]
        ends.append(threads.submit(self._answer))
        threads.shutdown(wait=False)
        try:
            if wait(ends, timeout).not_done:
                raise subprocess.TimeoutExpired([*COMMAND, *words], timeout)
        finally:
            if not ends[-1].done():
                os.kill(pid, signal.SIGKILL)
                ends[-1].result()
        stdout, stderr, status = (end.result() for end in ends)
        return subprocess.CompletedProcess([*COMMAND, *words], status, stdout, stderr)

    def _start(self):
        self._channel, far_end = socket.socketpair()
        self._answers = self._channel.makefile()
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", __file__, str(far_end.fileno())],
                env=self._env,
                cwd="/",
                pass_fds=[far_end.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,  # Python fits its streams to what they are at its start
                stderr=subprocess.PIPE,
            )
        atexit.register(self._close)

    def _answer(self):
        line = self._answers.readline()
        assert line, self._process.communicate()[1].decode()
        return int(line)

    def _close(self):
        self._answers.close()
        self._channel.close()
        self._process.wait()


def _read(fd):
    with open(fd, encoding="utf-8") as stream:
        return stream.read()


@cache
def _idle_interpreters(read_at_start):
    idle = queue.SimpleQueue()
    for _ in range(INTERPRETERS):
        idle.put(_Interpreter(dict(read_at_start)))
    return idle


def run(command, words, cwd, env, timeout, **options):
    """As `subprocess.run`, with the output as text. Only a test's plain command is forked."""
    plain = command == COMMAND and _read_at_start(env) == _read_at_start(os.environ) and not options
    if plain and "PYTEST_CURRENT_TEST" in env:  # a benchmark measures the start too
        idle = _idle_interpreters(_read_at_start(env))
        try:
            interpreter = idle.get_nowait()
        except queue.Empty:
            pass
        else:
            try:
                return interpreter.run(words, cwd, env, timeout)
            finally:
                idle.put(interpreter)
    options |= {"cwd": cwd, "env": env, "timeout": timeout}
    return subprocess.run([*command, *words], capture_output=True, encoding="utf-8", **options)


def _serve(channel):
    """Returns only in a fork, with the request that it is to run."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does before this import
    for name in MODULES:
        importlib.import_module(name)
    importlib.import_module("arena.sandbox.backend").strict_obstacle()  # compiles the filter
    gc.freeze()
    while streams := socket.recv_fds(channel, 1, 2)[1]:
        with channel.makefile() as requests:
            request = requests.readline()
        if not (pid := os.fork()):
            channel.close()
            for number, fd in enumerate(streams, 1):
                os.dup2(fd, number)
                os.close(fd)
            return json.loads(request)
        for fd in streams:
            os.close(fd)
        channel.sendall(b"%d\n" % pid)
        channel.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    sys.exit()


def _become(words, cwd, env):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    sys.path.insert(0, os.getcwd())
    sys.argv[1:] = words
    try:
        runpy.run_module("arena", run_name="__main__", alter_sys=True)
    except SystemExit as end:
        # Taking the modules apart would copy most of the memory that the fork shares.
        if isinstance(end.code, int) and threading.active_count() == 1:
            atexit._run_exitfuncs()
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(end.code)
        raise


if __name__ == "__main__":
    _become(*_serve(socket.socket(fileno=int(sys.argv[1]))))
