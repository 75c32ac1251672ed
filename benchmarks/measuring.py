import subprocess
import sys
import time

# A process inherits its parent's peak memory, so the command reports its own as it ends.
_PEAK = """
import atexit, re, runpy, sys
peak = lambda: re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
atexit.register(lambda: print(peak(), file=sys.stderr))
runpy.run_module("arena")
"""


def show(label, figure, target=""):
    print(f"  {label:<52} {figure}" + (f"   (target: {target})" if target else ""))


def seconds(action, *arguments, **named):
    started = time.perf_counter()
    action(*arguments, **named)
    return time.perf_counter() - started


def peak_mb(arena, *words):
    command = [sys.executable, "-c", _PEAK, *map(str, words)]
    done = subprocess.run(command, cwd=arena.folder, env=arena.env, capture_output=True, check=True)
    return int(done.stderr.split()[-1]) / 1024


def randoms(count):
    return [{"name": f"random-{number}", "bot": "random"} for number in range(count)]
