"""`arena new`: a small project with a working bot."""

import keyword
import re
import sys
import unicodedata
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from string import Template

from arena.catalog.catalog import Catalog
from arena.errors import UsageError
from arena.locating import locate
from arena.submissions.names import require_free_name
from arena.text import lower_ascii


def write_starter(folder: Path, language: str, catalog: Catalog) -> Path:
    """Write a bot that is named after `folder`, and return the file that its author edits."""
    name = unicodedata.normalize("NFC", folder.name)
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise UsageError(f"'{name}' cannot name a package. Use letters, digits, - and _.")
    require_free_name(name, catalog)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} already exists. Choose another name, or remove it.")
    templates = resources.files(__package__) / "template" / language
    if language == "python":
        return _write_package(folder, name, templates)
    folder.mkdir(parents=True, exist_ok=True)
    for template in templates.iterdir():
        text = template.read_text("utf-8")
        filled = Template(text).substitute(name=name) if template.name.endswith(".in") else text
        (folder / template.name.removesuffix(".in")).write_text(filled, "utf-8")
    return next(file for file in folder.iterdir() if file.stem.lower() == "bot")


def _write_package(folder: Path, name: str, templates: Traversable) -> Path:
    module = _module_name(name)
    words = module.split("_")
    cls = "".join(map(str.capitalize, words))
    if keyword.iskeyword(cls) or cls in ("Bot", "Card", "View"):
        cls = f"My{cls}"
    values = {"name": name, "module": module, "cls": cls, "distribution": "-".join(words)}
    for path in ("pyproject.toml", f"{module}/bot.py", "tests/test_bot.py"):
        template = templates / f"{Path(path).name}.in"
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        text = Template(template.read_text("utf-8")).substitute(values)
        (folder / path).write_text(text, "utf-8")
    (folder / module / "__init__.py").touch()
    return folder / module / "bot.py"


def _module_name(name: str) -> str:
    module = "_".join(re.findall("[a-z0-9]+", lower_ascii(name)))
    if not module[:1].isalpha():
        return f"bot_{module}".rstrip("_")
    place = locate(module)
    taken = module in sys.stdlib_module_names or (place and place.parent != Path.cwd())
    return f"{module}_bot" if taken or keyword.iskeyword(module) or module == "tests" else module
