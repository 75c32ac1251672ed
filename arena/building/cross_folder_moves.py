"""Becomes the `sitecustomize` of a build's Python, which never imports the arena.

Landlock's first version (Linux 5.13 to 5.18) refuses every rename between two folders, as if they
were on different disks. setuptools does not expect that, so such a rename is done by copying.
"""

import errno
import os
from collections.abc import Callable
from typing import Any


def _copying_if_need_be(rename: Callable[..., None]) -> Callable[..., None]:
    def move(src: Any, dst: Any, **options: Any) -> None:
        try:
            rename(src, dst, **options)
        except OSError as error:
            if error.errno != errno.EXDEV or any(options.values()):
                raise
            import shutil

            if os.path.isdir(src):
                if os.path.isdir(dst):
                    os.rmdir(dst)
                shutil.copytree(src, dst)
                shutil.rmtree(src)
            else:
                shutil.copyfile(src, dst)
                os.unlink(src)

    return move


if __name__ == "sitecustomize":
    os.rename, os.replace = map(_copying_if_need_be, (os.rename, os.replace))
