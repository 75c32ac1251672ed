"""Installing the libraries that a submission asks for. Wheels only, so none of their code runs."""

import configparser
import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import platformdirs
from packaging.requirements import InvalidRequirement, Requirement
from uv import find_uv_bin

from arena.catalog.installed import DISTRIBUTION
from arena.errors import ArenaError
from arena.text import fold, shorten

_INSTALL_SECONDS = 900
_PIP_OPTIONS = ("index-url", "extra-index-url", "find-links")


def install(requirements: Iterable[str], target: Path) -> None:
    wanted = [str(one) for one in map(_parse, requirements) if _is_needed(one)]
    target.mkdir(parents=True, exist_ok=True)
    if not wanted:
        return
    # The running arena stands in for padan-arena, however deep the dependency on it.
    overrides = target.with_name(f"{target.name}-overrides.txt")
    overrides.write_text(f'{DISTRIBUTION}; sys_platform == "never"\n')
    command = [
        *(find_uv_bin(), "pip", "install", "--quiet", "--no-build", "--compile-bytecode"),
        *("--link-mode=copy", "--python", sys.executable, "--target", str(target)),
        *("--overrides", overrides.name, *pip_settings(), "--", *wanted),
    ]
    try:
        subprocess.run(
            command, cwd=target.parent, capture_output=True, check=True, timeout=_INSTALL_SECONDS
        )
    except subprocess.SubprocessError as error:
        raise ArenaError(
            f"Cannot install {shorten(', '.join(wanted), 120)} from wheels. Check the names and "
            "versions, and that the package index can be reached.",
            (getattr(error, "stderr", b"") or b"").decode(errors="replace"),
        ) from None


def _parse(text: str) -> Requirement:
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        raise ArenaError(
            f"'{shorten(text, 80)}' is no requirement. Write it as numpy>=2."
        ) from None
    looks_like_file = requirement.name.endswith((".whl", ".zip", ".gz", ".txt", ".toml"))
    if (requirement.url or looks_like_file) and fold(requirement.name) != DISTRIBUTION:
        raise ArenaError(
            f"The dependency {requirement.name} is given by location. Name one from the package "
            "index, or copy its code into the bot."
        )
    return requirement


def _is_needed(requirement: Requirement) -> bool:
    applies = requirement.marker is None or requirement.marker.evaluate({"extra": ""})
    return applies and fold(requirement.name) != DISTRIBUTION


def pip_settings() -> list[str]:
    """uv does not read pip's settings, and a school's mirror is usually set up only there."""
    if any(name.startswith(("UV_INDEX", "UV_DEFAULT_INDEX")) for name in os.environ):
        files = []
    else:
        user = platformdirs.user_config_dir("pip")
        folders = "/etc", os.path.expanduser("~/.pip"), user, sys.prefix
        files = [*(f"{folder}/pip.conf" for folder in folders), os.getenv("PIP_CONFIG_FILE", "")]
    config = configparser.RawConfigParser(strict=False)
    try:
        config.read(files)
    except (configparser.Error, UnicodeError):
        config.clear()

    def setting(option: str) -> str:
        from_file = config.get("global", option, fallback="")
        return os.environ.get(f"PIP_{option.upper().replace('-', '_')}", from_file)

    flags = [
        f"--{option}={value if '://' in value else os.path.abspath(value)}"
        for option in _PIP_OPTIONS
        for value in setting(option).split()
        if "://" in value or os.path.exists(value)
    ]
    no_index = setting("no-index").lower() in ("1", "true", "yes", "on")
    return ["--no-index", *flags] if no_index else flags
