"""Installs libraries from the package index. Wheels only, so none of their code runs."""

import re
import subprocess
import sys
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from pathlib import Path

from packaging.utils import canonicalize_name
from uv import find_uv_bin

from arena.building.pip_settings import each_index_alone, uv_environment, uv_options
from arena.building.requirements import DISTRIBUTIONS_BY_MODULE, Dependency
from arena.building.work_area import WorkArea
from arena.catalog.installed import DISTRIBUTION
from arena.catalog.scripts import ALWAYS_THERE
from arena.errors import ArenaError
from arena.sandbox.failures import SandboxFailure
from arena.text import listed, without_password

PROVIDED = (DISTRIBUTION, "trueskill")
"""The libraries that the running arena stands in for, at any depth. trueskill has no wheel."""

_INSTALL_SECONDS = 900
_INDEX_TROUBLE = re.compile(
    r"^\W*(?:(?:error|cause|Caused by|hint): )?(?:Request failed after|Failed to fetch|HTTP status"
    r"|error sending request|error decoding response|Network connectivity|An index "
    r"|Failed to (?:read from zip|write to the|initialize cache)|(?:Permission denied|No space left"
    r" on device|Read-only file system|Disk quota exceeded) \(os error)"
    r"|^\W*(?:error|cause|Caused by): [Ff]ailed to .*\(os error (?:13|28|30|122)\)$",
    re.MULTILINE,
)
"""uv's words for a failing index, at a line's start. Elsewhere it quotes a stranger's text."""
_MENDS = {
    "Hash mismatch": "does not match its hashes. List the hashes of all its wheels",
    "no usable wheels": "has no wheel. Choose a version with one, or copy its code into the bot",
    "has no wheels with": "has no wheel for this Python and machine. Choose a newer version, or "
    "remove the line if the bot does not import it",
    "there is no version of": "has no such version. Check the number, or leave it out",
    "was not found in the": "is not in the package index. Check its name, or remove the line",
}
_RENAMED = {key.lower(): name for key, name in DISTRIBUTIONS_BY_MODULE.items()} | {
    "pytorch": "torch"
}


class IndexFailure(SandboxFailure):
    """The package index, or this machine, has failed. That says nothing of the bot."""


def install(
    dependencies: Sequence[Dependency], target: Path, area: WorkArea, present: Collection[str] = ()
) -> None:
    """Install libraries by name into `target`. Those in `present` come from elsewhere."""
    provided = {*PROVIDED, *present}
    wanted = [one for one in dependencies if one.name not in provided]
    for one in wanted:
        if one.location:
            raise given_by_location(one, area)
    if all(one.constraint for one in wanted):
        return
    lists = {
        "requirements": [_line(one) for one in wanted if not one.constraint],
        "constraints": [one.text for one in wanted if one.constraint],
        "overrides": [f'{name}; sys_platform == "never"' for name in provided],
    }
    command = [
        *(find_uv_bin(), "pip", "install", "--quiet", "--no-build", "--compile-bytecode"),
        *("--no-cache", "--link-mode=copy", "--python", sys.executable, "--target", str(target)),
        *uv_options(),
    ]
    for kind, lines in lists.items():
        if lines:
            (area.folder / f"{kind}.txt").write_text("\n".join(lines), "utf-8")
            command.append(f"--{kind}={kind}.txt")
    # Its downloads go with the work area, so that no stranger's choice of libraries piles up.
    own = {"TMPDIR": str(scratch := area.new_folder()), "NO_COLOR": "1", "UV_NO_WRAP": "1"}
    environment = uv_environment(scratch) | own
    try:
        if not (said := _complaint(command, environment, area)):
            return
        # Among several indexes uv passes over one that refuses it, in silence.
        alone = (
            _complaint([*command, "--dry-run"], one, area) for one in each_index_alone(environment)
        )
        trouble = next(filter(_INDEX_TROUBLE.search, chain([said], alone)), "")
    except subprocess.TimeoutExpired:
        trouble = f"It took over {_INSTALL_SECONDS} s."
    if trouble:
        raise IndexFailure(
            f"The package index cannot be reached to install {listed(one.text for one in wanted)}, "
            "or fails to deliver. That is no fault of the bot's, and nothing is recorded against "
            "it. Check this machine's network, its disk and pip's settings, and try again.",
            trouble,
        )
    raise ArenaError(_explain(wanted, said), said)


def _complaint(command: Sequence[str], environment: Mapping[str, str], area: WorkArea) -> str:
    """Run uv, and return what it said if it failed."""
    try:
        area.run_trusted(command, environment, _INSTALL_SECONDS)
    except subprocess.CalledProcessError as error:
        if not error.stderr.strip():
            raise IndexFailure(
                f"uv, which installs libraries, ends with status {error.returncode} on this "
                "machine. That is no fault of the bot's. Install the arena again."
            ) from None
        return without_password(error.stderr)
    return ""


def given_by_location(dependency: Dependency, area: WorkArea) -> ArenaError:
    by_url = " or by a public git+https URL" if area.may_fetch_urls else ""
    return ArenaError(
        f"{dependency.place}: {dependency.name or 'a dependency'} is given by location, and not "
        f"by one that the arena opens. Name it from the package index{by_url}, put its wheel "
        "in the bot's folder, or remove the line if the bot does not need it."
    )


def _line(dependency: Dependency) -> str:
    return " ".join([dependency.text, *(f"--hash={one}" for one in dependency.hashes)])


def _explain(wanted: Sequence[Dependency], said: str) -> str:
    text = " ".join(said.split())
    by_name = {one.name: one for one in wanted}
    words = map(canonicalize_name, re.findall(r"[\w.-]*\w", text))
    if (culprit := next((by_name[word] for word in words if word in by_name), None)) is None:
        return f"Cannot install {listed(one.text for one in wanted)}. Check the names and versions."
    mend = next((mend for sign, mend in _MENDS.items() if sign in text), None)
    if proper := _RENAMED.get(culprit.name):
        mend = f"is not the name to install. Write {proper} in its place"
    elif culprit.name in ALWAYS_THERE:
        mend = "is always there, and needs no installing. Remove it"
    mend = mend or "cannot be installed beside the others. Loosen its version"
    return f"{culprit.place}: {culprit.text} {mend}."
