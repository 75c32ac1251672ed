"""Commands that run as on a smaller machine."""

import os
import subprocess

import pytest


def in_shell(workspace, script, prefix=()):
    """From now on, commands start after `script`."""
    plain = workspace.command
    workspace.command = [*prefix, "bash", "-ec", f'{script}\nexec "$@"', "bash", *plain]
    return plain


def on_own_disk(arena, options, script="", place="TMPDIR"):
    """A disk that only this command sees, at the folder that the variable `place` names."""
    prefix = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    mount = ["mount", "-t", "tmpfs", "tmpfs", arena.env[place]]
    if subprocess.run([*prefix, *mount], capture_output=True).returncode:
        pytest.skip("no disk can be mounted here")
    return in_shell(arena, f'mount -t tmpfs -o {options} tmpfs "${place}"\n{script}', prefix)
