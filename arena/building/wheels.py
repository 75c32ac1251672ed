"""Builds a wheel from a stranger's package. That runs their code, so it is confined."""

import codecs
import json
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import flit_core
import msgspec
import pyproject_hooks
from packaging.requirements import Requirement

from arena.building import cross_folder_moves, libraries
from arena.building.requirements import Dependency, declared
from arena.building.work_area import WorkArea
from arena.catalog.folders import read_toml
from arena.catalog.snapshots import copy_code
from arena.errors import ArenaError

# -S leaves it only its own tools, and also skips `sitecustomize`.
_PYTHON = (
    *(sys.executable, "-SPc"),
    "import runpy, sitecustomize, sys; del sys.argv[0]; "
    "runpy.run_path(sys.argv[0], run_name='__main__')",
)
_PLACE = "[build-system] in pyproject.toml"


class _BuildSystem(msgspec.Struct, rename="kebab"):
    requires: list[str] = msgspec.field(default_factory=lambda: ["setuptools>=70.1"])
    build_backend: str = "setuptools.build_meta:__legacy__"
    backend_path: list[str] | None = None


def build_wheel(project: Path, area: WorkArea) -> Path:
    """Build a project and return its wheel. Its tools are fetched first: it has no network."""
    system = _build_system(project)
    tools, out = area.new_folder(), area.new_folder()

    def install_tools(requirements: list[str]) -> None:
        wanted = declared(requirements, _PLACE)
        if wanted and all(map(_is_our_flit, wanted)):  # so a starter needs no network
            copy_code(Path(flit_core.__file__).parent, tools / "flit_core")
        else:
            libraries.install(wanted, tools, area)
        shutil.copyfile(cross_folder_moves.__file__, tools / "sitecustomize.py")

    install_tools(system.requires)
    environment = {"PYTHONPATH": str(tools)}
    if not (project / "PKG-INFO").exists():  # the copy has no git history to take a version from
        environment["SETUPTOOLS_SCM_PRETEND_VERSION"] = "0"

    def run(
        cmd: Sequence[str], cwd: str | None = None, extra_environ: Mapping[str, str] | None = None
    ) -> None:
        _, script, hook, theirs = cmd
        with _exchange_folder(Path(theirs), area) as exchange:
            command = [*_PYTHON, script, hook, str(exchange)]
            settings = environment | dict(extra_environ or {})
            area.run_confined(
                command, project, settings, [tools, Path(script).parent], [out, exchange]
            )

    try:
        backend = pyproject_hooks.BuildBackendHookCaller(
            str(project), system.build_backend, system.backend_path, run
        )
        if more := backend.get_requires_for_build_wheel():
            install_tools([*system.requires, *more])
        backend.build_wheel(str(out))
    except ArenaError:
        raise
    except Exception as error:  # the backend's answer is the stranger's too
        raise ArenaError(
            f"The build backend {system.build_backend} failed: {error!r}. Check {_PLACE}."
        ) from None
    wheels = list(out.glob("*.whl"))
    if len(wheels) != 1:
        raise ArenaError(f"The build made no wheel. Check {_PLACE}.")
    return wheels[0]


def _is_our_flit(tool: Dependency) -> bool:
    is_flit = tool.name == "flit-core" and not tool.location
    return is_flit and flit_core.__version__ in Requirement(tool.text).specifier


@contextmanager
def _exchange_folder(theirs: Path, area: WorkArea) -> Iterator[Path]:
    """Stand in for pyproject-hooks' own folder, which a killed command would leave behind."""
    ours = area.new_folder()
    shutil.move(theirs / "input.json", ours)
    theirs.rmdir()
    try:
        yield ours
    finally:
        theirs.mkdir(0o700)
    # The library would show the backend's warnings, which are a stranger's text, as Python's own.
    answer = json.loads((ours / "output.json").read_bytes()) | {"warnings": []}
    (theirs / "output.json").write_text(json.dumps(answer))


def _build_system(project: Path) -> _BuildSystem:
    file = project / "pyproject.toml"
    if not file.is_file():
        return _BuildSystem()
    table = read_toml(file).get("build-system", {})
    # No build tool reads the mark that Notepad may put first.
    file.write_bytes(file.read_bytes().removeprefix(codecs.BOM_UTF8))
    try:
        return msgspec.convert(table, _BuildSystem)
    except msgspec.ValidationError as error:
        raise ArenaError(f"{_PLACE}: {error}. Mend it.") from None
