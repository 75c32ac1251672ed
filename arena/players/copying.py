"""Lets a Python bot copy files into its working folder with `shutil`."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from typing import Any


def adapt_shutil() -> None:
    """Patch `shutil` in the bot's own process, so that copying works in the sandbox.

    Nobody there may set a file's permissions or times, and the working folder starts with a link
    to each of the bot's files, which a copy should replace.
    """
    copy_file, working_folder = shutil.copyfile, os.getcwd()

    def copyfile(src: Any, dst: Any, **options: Any) -> Any:
        place = os.path.dirname(os.path.abspath(dst))
        if place == working_folder and os.path.islink(dst) and os.path.isfile(src):
            src = os.path.realpath(src)
            os.unlink(dst)
        return copy_file(src, dst, **options)

    shutil.copyfile = copyfile
    shutil.copymode = _if_permitted(shutil.copymode)
    shutil.copystat = _if_permitted(shutil.copystat)


def _if_permitted(copy_metadata: Callable[..., None]) -> Callable[..., None]:
    def attempt(*paths: Any, **options: Any) -> None:
        with suppress(PermissionError):
            copy_metadata(*paths, **options)

    return attempt
