"""`make bench`, or `make bench ONLY=speed`. The figures in docs/ come from here."""

import compileall
import importlib
import sys
import tempfile
from pathlib import Path

from tests.support.workspace import ROOT, Workspace

NAMES = (
    "speed",
    "scale",
    "cluster",
    "soak",
    "certainty",
    "marks",
    "ranking",
    "formats",
    "strength",
    "server",
    "browser",
    "training",
    "tuning",
)

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {unknown.pop()}. Choose from: {', '.join(NAMES)}.")
compileall.compile_dir(ROOT / "arena", quiet=1)  # as an installer would have
sys.stdout.reconfigure(line_buffering=True)
for name in sys.argv[1:] or NAMES:
    print(f"\n{name}")
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder), seconds=7200)
        try:
            importlib.import_module(f"benchmarks.{name}").main(workspace)
        finally:
            workspace.end_processes()
