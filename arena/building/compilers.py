"""Lets a confined build run the programs that it links.

The GNU linker makes its output executable with chmod, which does nothing in the sandbox. So each
compiler gets a stand-in, which writes that output again into a file that is created executable.
"""

import shutil
from pathlib import Path

from arena.text import shell_word

_COMPILERS = ("cc", "c++", "gcc", "g++", "clang", "clang++", "gfortran")
_STAND_IN = """#!/bin/sh
{compiler} "$@" || exit
out=a.out last=
for word; do
    case $word in -c | -S | -E) exit ;; -o?*) out=${{word#-o}} ;; esac
    [ "$last" = -o ] && out=$word
    last=$word
done
[ -f "$out" ] && [ ! -x "$out" ] || exit 0
cp -- "$0" "$out~" && cat -- "$out" > "$out~" && mv -- "$out~" "$out"
"""


def write_stand_ins(folder: Path, path: str) -> None:
    """Write a stand-in for each compiler on `path`. `folder` is to go before that on the PATH."""
    for name in _COMPILERS:
        if compiler := shutil.which(name, path=path):
            (folder / name).write_text(_STAND_IN.format(compiler=shell_word(compiler)))
            (folder / name).chmod(0o755)
