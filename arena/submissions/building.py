"""Building a wheel from a stranger's package. That runs their code, so it is confined."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
import pyproject_hooks

from arena.catalog.folders import read_toml
from arena.errors import ArenaError
from arena.sandbox.build_step import BuildStepFailed, run_build_step
from arena.sandbox.launcher import Launcher
from arena.submissions import libraries
from arena.text import gist


class _BuildSystem(msgspec.Struct, rename="kebab"):
    requires: list[str] = msgspec.field(default_factory=lambda: ["setuptools>=70.1"])
    build_backend: str = "setuptools.build_meta:__legacy__"
    backend_path: list[str] | None = None


def build_wheel(project: Path, work: Path, strict: bool) -> Path:
    """Build tools are fetched first, as wheels; the build itself has no network."""
    system = _build_system(project)
    tools, temporary, out = work / "tools", work / "build-tmp", work / "wheel"
    libraries.install(system.requires, tools)
    for folder in (temporary, out):
        folder.mkdir()
    environment = {
        "HOME": str(temporary),
        "TMPDIR": str(temporary),
        "PYTHONPATH": str(tools),
        "PATH": f"{tools / 'bin'}:/usr/local/bin:/usr/bin:/bin",
    }
    if not (project / "PKG-INFO").exists():  # the copy has no git history to take a version from
        environment["SETUPTOOLS_SCM_PRETEND_VERSION"] = "0"

    with closing(Launcher()) as launcher:

        def run(
            cmd: Sequence[str],
            cwd: str | None = None,
            extra_environ: Mapping[str, str] | None = None,
        ) -> None:
            _, script, hook, theirs = cmd
            with _exchange_folder(Path(theirs), work) as exchange:
                command = [sys.executable, "-S", script, hook, exchange]  # -S: only its own tools
                readable = [str(tools), str(project), os.path.dirname(script)]
                writable = [str(project), str(temporary), str(out), exchange]
                settings = environment | dict(extra_environ or {})
                run_build_step(
                    launcher, command, str(project), settings, readable, writable, strict
                )

        try:
            backend = pyproject_hooks.BuildBackendHookCaller(
                str(project), system.build_backend, system.backend_path, run
            )
            if more := backend.get_requires_for_build_wheel():
                libraries.install([*system.requires, *more], tools)
            backend.build_wheel(str(out))
        except BuildStepFailed as failure:
            said = gist(failure.output) if "status" in failure.reason else ""
            raise ArenaError(
                f"The build {failure.reason}{said and f': {said}'}. It runs without a network, and "
                "sees only the package's own files.",
                failure.output,
            ) from None
        except ArenaError:
            raise
        except Exception as error:  # the backend's answer is the stranger's too
            raise ArenaError(
                f"The build backend {system.build_backend} failed: {error!r}. "
                "Check [build-system] in pyproject.toml."
            ) from None
    wheels = list(out.glob("*.whl"))
    if len(wheels) != 1:
        raise ArenaError("The build made no wheel. Check [build-system] in pyproject.toml.")
    return wheels[0]


@contextmanager
def _exchange_folder(theirs: Path, work: Path) -> Iterator[str]:
    """Stands in for pyproject-hooks' own folder, which a killed command would leave behind."""
    ours = Path(tempfile.mkdtemp(dir=work))
    shutil.move(theirs / "input.json", ours)
    theirs.rmdir()
    try:
        yield str(ours)
    finally:
        theirs.mkdir(0o700)
    # The library would show the backend's warnings, which are a stranger's text, as Python's own.
    answer = json.loads((ours / "output.json").read_bytes()) | {"warnings": []}
    (theirs / "output.json").write_text(json.dumps(answer))


def _build_system(project: Path) -> _BuildSystem:
    file = project / "pyproject.toml"
    table = read_toml(file).get("build-system", {}) if file.is_file() else {}
    try:
        return msgspec.convert(table, _BuildSystem)
    except msgspec.ValidationError as error:
        raise ArenaError(f"[build-system] in pyproject.toml: {error}. Mend it.") from None
