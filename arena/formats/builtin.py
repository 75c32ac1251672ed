"""The built-in formats, offered through the same hook as any other."""

from arena.formats.adaptive import Adaptive
from arena.formats.base import Format
from arena.formats.knockout import Knockout
from arena.formats.swiss import Swiss
from arena.plugins.hooks import hookimpl


@hookimpl
def padan_formats() -> dict[str, type[Format]]:
    return {"swiss": Swiss, "knockout": Knockout, "adaptive": Adaptive}
