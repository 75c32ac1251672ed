"""What to tell the author of a hand-in that holds nothing the arena can start."""

import json
import re
from pathlib import Path

from arena.catalog import scripts
from arena.catalog.folders import MANIFEST
from arena.submissions import archives
from arena.text import listed, shorten

_MOST_FILES = 500
_MAIN = re.compile(r"\b(void|int|fn|func)\s+main\s*\(")


def explain(place: Path) -> str:
    folder = place if place.is_dir() else place.parent
    files = [file for file in sorted(folder.rglob("*")) if file.is_file()][:_MOST_FILES]
    files.sort(key=lambda file: len(file.parts))
    names = {file: shorten(str(file.relative_to(folder)), 80) for file in files}
    by_suffix: dict[str, list[Path]] = {}
    for file in files:
        by_suffix.setdefault(file.suffix.lower(), []).append(file)
    for name in names.values():
        if name.lower().endswith((".py.txt", ".toml.txt")):
            return f"{name} was saved as a text file. Rename it to {name[:-4]}."
    if ".py" not in by_suffix and (source := _other_language(by_suffix)):
        lines = " and ".join(f"`{line}`" for line in _manifest_for(source, folder, by_suffix))
        where = "at the top of the bot's folder" if place.is_dir() else "beside it, in one folder"
        starter = "" if place.is_dir() else " A starter bot has one: hand in its whole folder."
        return (
            f"{names[source]} is not Python, so the arena must be told how to start it. Put a "
            f"file named {MANIFEST} {where}, with {lines}.{starter}"
        )
    for file, name in names.items():
        if file.suffix.lower() == ".cs":
            return (
                f"{name} is C#. Run `dotnet publish`, and hand in its output with a file named "
                f'{MANIFEST} that has a line such as `command = ["dotnet", "bot.dll"]`.'
            )
        if kind := archives.unsupported_kind(file):
            return f"{name} is a {kind} archive, which the arena cannot open. Pack it as a zip."
        if file.suffix.lower() == ".ipynb":
            return (
                f"{name} is a notebook. Export the notebook as .py (in Jupyter: File, Save and "
                "Export Notebook As, Executable Script), and hand in that file."
            )
    held = f"it has only {listed(names.values(), 4)}" if files else "it has no files"
    return (
        f"Cannot tell which bot it holds: {held}. Hand in a .py file that "
        f"defines a subclass of arena.Bot, or a program with a {MANIFEST}."
    )


def _other_language(by_suffix: dict[str, list[Path]]) -> Path | None:
    """Return the file that a program in another language seems to start in."""
    for suffix in (".java", ".cpp", ".cc", ".c", ".rs", ".go", ".js", ".mjs", ".jar"):
        if files := by_suffix.get(suffix):
            mains = (file for file in files if _MAIN.search(scripts.read_text(file)))
            named = (file for file in files if file.stem.lower() in ("bot", "main", "index"))
            return next(mains, None) or next(named, files[0])
    return None


def _manifest_for(main: Path, folder: Path, by_suffix: dict[str, list[Path]]) -> list[str]:
    suffix, name = main.suffix.lower(), str(main.relative_to(folder))
    sources = [str(file.relative_to(folder)) for file in by_suffix[suffix][:8]]
    build, command = [], ["./bot"]
    if suffix == ".java":
        package = re.search(r"^\s*package\s+([\w.]+)", scripts.read_text(main), re.MULTILINE)
        build = ["javac", "-d", ".", *sources]
        command = ["java", f"{package[1]}.{main.stem}" if package else main.stem]
    elif suffix == ".rs" and (cargo := folder / "Cargo.toml").is_file():
        crate = re.search(r'name\s*=\s*"([\w-]+)"', scripts.read_text(cargo))
        build = ["cargo", "build", "--release", "--offline"]
        command = [f"target/release/{crate[1] if crate else 'bot'}"]
    elif suffix == ".rs":
        build = ["rustc", "-O", "-o", "bot", name]
    elif suffix == ".go":
        build = ["go", "build", "-o", "bot", *sources]
    elif suffix in (".cpp", ".cc", ".c"):
        build = ["gcc" if suffix == ".c" else "g++", "-O2", "-o", "bot", *sources]
    else:
        command = ["java", "-jar", name] if suffix == ".jar" else ["node", name]
    lines = {"build": build, "command": command}
    return [f"{key} = {json.dumps(one, ensure_ascii=False)}" for key, one in lines.items() if one]
