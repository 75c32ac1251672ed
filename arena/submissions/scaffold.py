"""`arena new`: a small project with a working bot."""

import keyword
import re
import sys
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from importlib import resources
from pathlib import Path
from string import Template

from arena.context import Context
from arena.errors import UsageError
from arena.locating import locate
from arena.submissions.names import require_free_name
from arena.text import lower_ascii


def write_starter(folder: Path, language: str, context: Context) -> Path:
    """Write a bot that is named after `folder`, trust it, and return the file to edit.

    A folder that holds just that starter, as one in a kit does, is only trusted.
    """
    name = unicodedata.normalize("NFC", folder.name)
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise UsageError(f"'{name}' cannot name a package. Use letters, digits, - and _.")
    require_free_name(name, context.catalog)
    files = starter_files(name, language)
    if folder.exists() and not _holds_only(folder, files):
        raise UsageError(f"{folder} already exists. Choose another name, or remove it.")
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    with suppress(OSError, UsageError):  # then the first command that needs trust asks for it
        context.trust.add(folder)
    return folder / main_file(files)


def main_file(files: Iterable[str]) -> str:
    return next(path for path in files if Path(path).stem.lower() == "bot")


def starter_files(name: str, language: str) -> dict[str, bytes]:
    """Return a starter's files by their paths in its folder."""
    values, places = _package(name) if language == "python" else ({"name": name}, {})
    files = {f"{values['module']}/__init__.py": b""} if places else {}
    for template in (resources.files(__package__) / "template" / language).iterdir():
        if template.is_file():
            text, file = template.read_text("utf-8"), template.name.removesuffix(".in")
            filled = text if file == template.name else Template(text).substitute(values)
            files[places.get(file, file)] = filled.encode()
    return dict(sorted(files.items()))


def _holds_only(folder: Path, files: dict[str, bytes]) -> bool:
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return folder.is_dir() and all(
        not path.is_symlink()
        and (content := files.get(path.relative_to(folder).as_posix())) is not None
        and path.read_bytes() == content
        for path in found
    )


def _package(name: str) -> tuple[dict[str, str], dict[str, str]]:
    """Return the values for a Python starter's templates, and where its files go."""
    module = _module_name(name)
    words = module.split("_")
    cls = "".join(map(str.capitalize, words))
    if keyword.iskeyword(cls) or cls in ("Bot", "Card", "View"):
        cls = f"My{cls}"
    values = {"name": name, "module": module, "cls": cls, "distribution": "-".join(words)}
    return values, {"bot.py": f"{module}/bot.py", "test_bot.py": "tests/test_bot.py"}


def _module_name(name: str) -> str:
    module = "_".join(re.findall("[a-z0-9]+", lower_ascii(name)))
    if not module[:1].isalpha():
        return f"bot_{module}".rstrip("_")
    place = locate(module)
    taken = module in sys.stdlib_module_names or (place and place.parent != Path.cwd())
    return f"{module}_bot" if taken or keyword.iskeyword(module) or module == "tests" else module
