"""`pip install`, with pip's settings but by uv, which is several times faster."""

import os
import sys
from pathlib import Path

from uv import find_uv_bin

from arena.building.pip_settings import uv_environment, uv_options

if __name__ == "__main__":
    words = ["pip", "install", "--quiet", "--compile-bytecode", *uv_options(), *sys.argv[1:]]
    os.execve(find_uv_bin(), ["uv", *words], uv_environment(Path(sys.prefix)))
