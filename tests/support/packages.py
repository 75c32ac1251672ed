"""Packages as people hand them in."""

import io
import tarfile
import zipfile

from tests.support.workspace import bot_source

FLIT = '[build-system]\nrequires = ["flit_core>=3.9"]\nbuild-backend = "flit_core.buildapi"\n'


def pyproject(name, entry="bot:Mine", build=FLIT + '[tool.flit.module]\nname = "bot"\n', needs=()):
    return (
        f'{build}\n[project]\nname = "{name}"\nversion = "1.2"\ndescription = "All about {name}"\n'
        f"dependencies = {list(needs)}\n"
        f'[project.entry-points."padan_arena.bots"]\n{name} = "{entry}"\n'
    )


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, links=None):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, target in (links or {}).items():
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            archive.addfile(link)
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content.encode())
            archive.addfile(member, io.BytesIO(content.encode()))
    return buffer.getvalue()


def wheel(name, files, version="1.0", entry=None, needs=()):
    """Its file name and its bytes."""
    info = f"{name}-{version}.dist-info"
    requires = "".join(f"Requires-Dist: {requirement}\n" for requirement in needs)
    files = files | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    if entry:
        files[f"{info}/entry_points.txt"] = f"[padan_arena.bots]\n{name} = {entry}\n"
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    return f"{name}-{version}-py3-none-any.whl", zipped(files)


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def stored(arena):
    return {path: path.is_file() and path.read_bytes() for path in arena.base.glob("home/**/*")}


def with_backend(arena, code, made=None):
    """A package whose own build backend runs `code`, and then builds a sound wheel."""
    file, content = made or wheel("ace", {"bot.py": bot_source()}, entry="bot")
    build = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    arena.write("ace/pyproject.toml", pyproject("ace", build=build))
    arena.write(
        "ace/backend.py",
        f"import os, socket, time\ndef build_wheel(folder, *more):\n    {code}\n"
        f"    with open(folder + '/{file}', 'wb') as out: out.write({content!r})\n"
        f"    return '{file}'",
    )
    return "ace"
