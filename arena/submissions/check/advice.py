"""Tells the author of a bot that fails its check the file, the line and what to do."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from arena.building.adapting import imports_of
from arena.building.editable import editable_libraries
from arena.building.requirements import distribution_for
from arena.catalog import scripts
from arena.sandbox.imports import REFERENCE_PACKAGE
from arena.sandbox.toolchains import resolve_command
from arena.submissions import reference_code
from arena.submissions.hand_in import HandIn
from arena.text import gist, listed, shorten

_PYTHON_FRAME = re.compile(r'File "([^"\n]+)", line (\d+)')
_OTHER_FRAME = re.compile(r"([\w./-]+\.(?:java|[cm]?js|rs|go|cpp|cc|c|cs)):(?:line )?(\d+)")
_STARTS_A_PROCESS = re.compile(
    r"multiprocessing|subprocess|futures/process|joblib|os\.fork|child_process|ProcessBuilder"
)
_COMPILES_LATE = re.compile(r"^.*(@(numba\.|nb\.|jax\.)?n?jit\b|\bn?jit\(|torch\.compile)", re.M)
_LAUNCHERS = {
    **dict.fromkeys(("npm", "npx", "yarn"), '["node", "bot.js"]'),
    **dict.fromkeys(("mvn", "gradle", "./gradlew"), '["java", "Bot"]'),
    **dict.fromkeys(("cargo", "go", "make"), '["./bot"], which a `build` line makes'),
}
_MENDS = {
    "EOF when reading a line": "Remove input(): nobody is there to answer. Code for trying the "
    'bot by hand goes under `if __name__ == "__main__":`.',
    "SystemExit": 'Remove the exit(), or put it under `if __name__ == "__main__":`.',
    "readonly database": "A bot's own files can only be read. To change one, first copy it into "
    "the working folder with shutil.copy.",
    "Exec format error": "It was compiled for another machine. Hand in its source, with a `build` "
    "line in padan-bot.toml.",
    "UnsupportedClassVersionError": "It was compiled by a newer Java. Hand in its source, with a "
    "`build` line in padan-bot.toml.",
    "Could not find or load main class": "Check the class's name and package in `command`, and "
    "that padan-bot.toml has a `build` line.",
    "Main method not found": "Name the class that has main() in `command` of padan-bot.toml.",
    "Cannot find module": "Hand in that file, or the node_modules folder, with the bot.",
    "ERR_MODULE_NOT_FOUND": "Hand in that file, or the node_modules folder, with the bot.",
    "on <module '__main__'": "Define the pickled class in a module that the bot imports, and "
    "pickle the object again.",
    "UnicodeDecodeError": "Save the file that it reads as UTF-8.",
    "Unexpected UTF-8 BOM": 'Open the file with encoding="utf-8-sig".',
    "FileNotFoundError": "Hand in that file in the bot's folder, and open it by a relative path.",
    "socket.py": "A bot has no network. Hand in what it needs as files.",
    "PermissionError": "A bot can read the files that it came with, and write files of other "
    "names in its working folder.",
}
_MENDS_BY_KIND = {
    "timeout": "Do less work there, and leave no loop without an end.",
    "memory": "Keep less, or have the organiser raise the limit.",
    "illegal": "Answer with one of the view's `legal` cards, or a position among its `piles`.",
}


class CheckFailure(NamedTuple):
    """How a bot forfeited in its check."""

    kind: str
    text: str
    """Its kind, what went wrong and the position, as its author is shown them."""
    method: str = ""
    """The method of the bot's that was called, unless it was still starting."""


class _Finding(NamedTuple):
    mend: str
    place: str = ""
    cause: str = ""
    """What to say in place of the error's own words."""


def reason_for(title: str, failure: CheckFailure, hand_in: HandIn, bot_file: str) -> str:
    """Put a failure in one line. Its text and `bot_file` are the bot's, so they open no path."""
    error = gist(failure.text).removeprefix("crash: ")
    finding = _finding(failure, hand_in, bot_file)
    cause = (
        shorten(finding.cause or re.sub(r" \(/[^()]*\)$", "", error), 300)
        .removesuffix(" Its last output:")
        .rstrip(".:")
    )
    at = f" at {finding.place}" if finding.place else ""
    return f"It fails the check '{title}'{at}: {cause}. {finding.mend}".rstrip()


def advice_for(failure: CheckFailure, hand_in: HandIn, bot_file: str) -> str:
    """Say where a failure lies and how to mend it, for a reader who also sees the failure."""
    finding = _finding(failure, hand_in, bot_file)
    return ": ".join(filter(None, [finding.place, finding.mend]))


def _finding(failure: CheckFailure, hand_in: HandIn, bot_file: str) -> _Finding:
    finding = next(_findings(failure, gist(failure.text).removeprefix("crash: "), hand_in))
    place = (
        finding.place
        or innermost_place(failure.text, hand_in)
        or _method(failure.method, hand_in, bot_file)
    )
    return finding._replace(place=place)


def _findings(failure: CheckFailure, error: str, hand_in: HandIn) -> Iterator[_Finding]:
    if hand_in.code.hides_reference_bots and REFERENCE_PACKAGE in error:
        yield _Finding(reference_code.MEND, cause="it loads a reference bot")
    root, kind, text = Path(hand_in.code.root), failure.kind, failure.text
    imported = imports_of(hand_in.code).own_files
    own = [file for file in imported if _is_own(file.relative_to(root).as_posix(), hand_in)]
    if (program := next(iter(hand_in.code.command), "")) in _LAUNCHERS:
        mend = f"In padan-bot.toml, name the program itself, as in command = {_LAUNCHERS[program]}."
        yield _Finding(mend, cause=f"{program} starts other processes, and a bot cannot")
    if program and resolve_command([program], str(root)) is None:
        if built := _programs(root):
            yield _Finding(f"Its programs are {listed(built, 3)}. Name one in `command`.")
        yield _Finding(
            "Check `command` in padan-bot.toml, and that the bot's `build` makes that file."
        )
    if "FileNotFoundError" in error and "\\" in error and ":\\" not in error:
        yield _Finding("Write the path with / and not with \\.")
    if "SyntaxError" in error and re.search("unicode error|encoding|decode|UTF-8", error):
        yield from _not_utf8(own, root)
    for file in own if kind == "crash" else ():
        path = file.relative_to(root)
        name = path.parts[0].removesuffix(".py")
        involved = f"'{name}'" in error or f'"{path}"' in text
        if name in scripts.ALWAYS_THERE and file != own[0] and involved:
            yield _Finding(f"Rename {path.parts[0]}, and its import: the name {name} is taken.")
    if missing := re.match(r"ModuleNotFoundError: No module named '([\w.]+)'", error):
        yield _Finding(_for_missing_module(missing[1], hand_in))
    if _STARTS_A_PROCESS.search(text) and re.search("not permitted|EPERM|denied", text):
        yield _Finding("Do the work in the bot itself.", cause="a bot cannot start processes")
    if kind == "timeout" and failure.method:
        yield from _compiled_late(own, root)
    if "FileNotFoundError" in error and (mend := _for_missing_file(error, hand_in)):
        yield _Finding(mend)
    if error.startswith("AttributeError: module") and not innermost_place(text, hand_in):
        yield _Finding(
            "Give the class that name again, or change the entry point in pyproject.toml."
        )
    yield from (_Finding(mend) for sign, mend in _MENDS.items() if sign in text)
    has_line = kind == "crash" and innermost_place(text, hand_in)
    if error.startswith("NotImplementedError") and failure.method == "play_card" and not has_line:
        yield _Finding("Give the class a method of exactly that name.")
    yield _Finding("Mend that line." if has_line else _MENDS_BY_KIND.get(kind, ""))


def innermost_place(failure: str, hand_in: HandIn) -> str:
    """Return the innermost line of the bot's own code in a traceback."""
    frames = [*reversed(_PYTHON_FRAME.findall(failure)), *_OTHER_FRAME.findall(failure)]
    return next((f"{file}, line {line}" for file, line in frames if _is_own(file, hand_in)), "")


def _method(method: str, hand_in: HandIn, bot_file: str) -> str:
    """Return where a method starts, for a fault with no traceback."""
    if not method or bot_file not in (hand_in.own_files or ()):
        return ""
    file = Path(hand_in.code.root, bot_file)
    text = scripts.read_text(file) if file.is_file() else ""
    if (start := text.rfind(f"def {method}(")) < 0:
        return bot_file
    return f"{bot_file}, line {len(text[: start + 1].splitlines())}, in {method}"


def _programs(root: Path) -> list[str]:
    files = [file for file in root.rglob("*") if file.is_file() and file.stat().st_mode & 0o100]
    names = (f"./{file.relative_to(root)}" for file in files if not file.suffix)
    return sorted(names, key=len)[:3]


def _is_own(file: str, hand_in: HandIn) -> bool:
    if hand_in.own_files is None:
        return not (os.path.isabs(file) or file.startswith("<"))
    # Java names a file without its folders.
    return any(own == file or own.endswith(f"/{file}") for own in hand_in.own_files)


def _not_utf8(files: list[Path], root: Path) -> Iterator[_Finding]:
    for file in files:
        data, name = file.read_bytes(), file.relative_to(root)
        try:
            data.decode()
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            cause = "the file is in an 8-bit encoding"
            yield _Finding(f"Save {name} as UTF-8.", f"{name}, line {line}", cause)


def _compiled_late(files: list[Path], root: Path) -> Iterator[_Finding]:
    for file in files:
        text = scripts.read_text(file)
        if found := _COMPILES_LATE.search(text):
            line = text.count("\n", 0, found.start()) + 1
            library = next((name for name in ("numba", "jax") if name in text), "the library")
            mend = (
                f"That move was probably spent as {library} compiled this function. Call it once "
                "at the top level of the file, with arguments of the same types, so that it is "
                "compiled while the bot loads."
            )
            yield _Finding(mend, f"{file.relative_to(root)}, line {line}")


def _for_missing_module(module: str, hand_in: HandIn) -> str:
    top = module.partition(".")[0]
    if top.lstrip("_") in sys.stdlib_module_names:
        return f"This machine's Python has no {top}. Remove that import."
    if any(file.endswith(f"/{module}.py") for file in hand_in.own_files or ()):
        return f"Within a package, import a file beside this one as `from . import {module}`."
    if lost := _left_out_of_wheel(f"'{module.rpartition('.')[2]}.py'", hand_in):
        return lost
    wanted = f"{module.replace('.', '/')}.py".lower()
    if alike := [file for file in hand_in.own_files or () if file.lower() == wanted]:
        return f"Spell it as {alike[0]} is spelt: capitals count on this machine."
    if editable_libraries([top], with_bots=True):
        return (
            f"{top} is an editable project that declares a bot, so no other hand-in gets it. Copy "
            "what you need of it into the bot's folder."
        )
    if top == "arena" or (top != module and _is_own(top, hand_in)):
        return "Check the module's name."
    return (
        f"If it is a library, add {distribution_for(top)} to {hand_in.requirements}. If it is "
        f"your own file, hand in {top}.py in the bot's folder."
    )


def _for_missing_file(error: str, hand_in: HandIn) -> str:
    wanted = re.search(r"([^/\\']+)'$", error)
    names = (wanted[1].lower(), f"{wanted[1].lower()}.txt") if wanted else ()
    for file in sorted(hand_in.own_files or ()):
        if file.rpartition("/")[2].lower() in names:
            return (
                f"Its file is {file}, and capitals count. Open that path, or start from the code's "
                "own folder, which is pathlib.Path(__file__).parent."
            )
    return _left_out_of_wheel(error, hand_in)


def _left_out_of_wheel(error: str, hand_in: HandIn) -> str:
    source, wanted = hand_in.left_behind, re.search(r"([^/']+)'$", error)
    if not (source and wanted):
        return ""
    files = [file.relative_to(source) for file in source.rglob("*") if file.name == wanted[1]]
    if not files:
        return ""
    return (
        f"The package's wheel leaves out {listed(files, 1)}. Put it inside the package's folder, "
        "and list it in pyproject.toml if the build tool asks for that."
    )
