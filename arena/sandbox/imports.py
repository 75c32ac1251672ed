"""Where a bot's interpreter finds the arena and the installed libraries."""

import os
import site
from functools import cache

from arena.locating import locate

REFERENCE_PACKAGE = "padan_bots"

# The arena's packages are loaded by location, so that the folder around them is on no path.
LOADING_CODE = """
import importlib.util, site
sys.path += libraries
for name, folder in packages.items():
    spec = importlib.util.spec_from_file_location(name, os.path.join(folder, "__init__.py"))
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
site.setquit(), site.sethelper()  # exit() and help(), which -S leaves out
"""
"""Readies an interpreter that began with -S, given `libraries` and `packages`."""


@cache
def own_packages() -> dict[str, str]:
    """Return the folder of each of the arena's packages. The folder around them stays shut."""
    return {name: str(place) for name in ("arena", REFERENCE_PACKAGE) if (place := locate(name))}


@cache
def library_folders() -> list[str]:
    """Return where a bot's imports are looked for, after the standard library."""
    folders = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    folders += site.getsitepackages()
    needed = filter(None, map(locate, ("msgspec", "pluggy", "landlock", "numpy")))
    folders += [str(place.parent) for place in needed]
    return [folder for folder in dict.fromkeys(folders) if os.path.isdir(folder)]
