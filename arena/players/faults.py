"""How a bot loses a game without being outplayed."""

import errno
import os
import re
import traceback
from numbers import Integral
from typing import TYPE_CHECKING, Any

from arena.game import Card
from arena.sandbox.failures import SandboxFailure
from arena.sandbox.limits import FOLDER_BYTES, MB
from arena.text import printable_lines, shorten

if TYPE_CHECKING:
    from arena.log.records import FaultKind

_ARENA_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
DETAIL_CHARACTERS = 4000


class NotABot(Exception):
    """The code loaded, but gave no bot."""


class Forfeit(Exception):
    def __init__(self, kind: "FaultKind", detail: str) -> None:
        self.kind = kind
        self.detail = shorten(printable_lines(shorten(detail, 10**5)), DETAIL_CHARACTERS)
        self.excuse: SandboxFailure | None = None
        """What the machine lacked at the time. With one, the game has no verdict."""
        super().__init__(kind, self.detail)


def forfeit_for(error: BaseException, root: str) -> Forfeit:
    """Return the forfeit for an exception in a Python bot, with the traceback of its own code."""
    if isinstance(error, Forfeit):
        return error
    if isinstance(error, NotABot):
        return Forfeit("crash", str(error))
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not _is_plumbing(frame.filename)]
    detail = without_root("".join(report.format()), root).rstrip()
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return Forfeit("memory", f"ran out of memory\n{detail}")
    if getattr(error, "errno", None) == errno.EFBIG:
        limit = f"the limit is {FOLDER_BYTES // MB} MB, and files stay from one game to the next"
        return Forfeit("memory", f"filled its working folder; {limit}\n{detail}")
    if isinstance(error, PermissionError) and error.errno == errno.EACCES:
        detail += (
            "\nUnder the strict sandbox a bot may only read the files that it came with, and write "
            "files with other names in its working folder."
        )
    return Forfeit("crash", detail)


def without_root(text: str, root: str) -> str:
    """Make the paths under `root` relative, and written alike on every platform."""
    return re.sub(
        re.escape(root + os.sep) + r"([\w.\\-]*)", lambda path: path[1].replace(os.sep, "/"), text
    )


def as_card(answer: object) -> Card:
    if type(answer) is Card:
        return answer
    if type(answer) is str and answer in Card.__members__:
        raise _not_a(f"Card but its text (return Card({answer!r}))", answer)
    raise _not_a("Card", answer)


def as_position(answer: Any) -> int:
    """Return an answer as a pile's position. NumPy's integers will do; the rules judge the rest."""
    whole = type(answer) is int or (isinstance(answer, Integral) and not isinstance(answer, bool))
    if whole and -(2**53) < answer < 2**53:
        return int(answer)
    raise _not_a("pile's position", answer)


def _not_a(wanted: str, answer: object) -> Forfeit:
    return Forfeit("illegal", f"returned {shorten(repr(answer), 200)}, which is not a {wanted}")


def _is_plumbing(filename: str) -> bool:
    folder = os.path.basename(os.path.dirname(filename))
    return folder in ("pluggy", "importlib") or filename.startswith((_ARENA_FOLDER, "<frozen"))
