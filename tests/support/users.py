"""Running the commands as root, or as an ordinary user."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.workspace import Workspace

NOBODY = 65534


@contextmanager
def workspace_of(who, uid=NOBODY):
    """Its path is short enough for a socket."""
    prefix = []
    if who == "root" and os.geteuid():
        pytest.skip("the tests are not run as root")
    if who != "root" and not os.geteuid():
        if not shutil.which("setpriv"):
            pytest.skip("setpriv is not installed")
        # The capability only lets that user read an interpreter that is installed in root's home.
        prefix = ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]
        prefix += ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    with tempfile.TemporaryDirectory() as base:
        workspace = Workspace(Path(base), [*prefix, sys.executable, "-m", "arena"])
        workspace.prefix, workspace.uid = prefix, uid
        try:
            yield workspace
        finally:
            workspace.end_processes()


def hand_over(user):
    if user.prefix:
        subprocess.run(["chown", "-R", f"{user.uid}:{user.uid}", user.base], check=True)
