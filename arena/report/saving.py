"""Putting pages on disk, over earlier pages and over nothing else."""

import gzip
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from arena.errors import UsageError
from arena.log.files import log_file
from arena.report.pages import Page, Report

INDEX = "index.html"

_MARK = b'<meta name="generator" content="Padan Arena">'
_GAMES_FOLDER = re.compile("games-[0-9a-f]{8}")


def is_our_page(path: Path) -> bool:
    with path.open("rb") as file:
        return _MARK in file.read(1000)


def require_page_name(path: Path) -> None:
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a file, such as {path / 'page.html'}.")
    if path.is_file() and path.suffix.lower() not in (".html", ".htm") and path.stat().st_size:
        raise UsageError(f"{path} exists and is not a page. Choose a name that ends in .html.")


def write_page(path: Path, html: str) -> None:
    require_page_name(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(html, "utf-8")


@contextmanager
def csv_file(path: Path) -> Iterator[IO[str]]:
    """It takes the place of what is at `path` only once it is whole."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a file, such as {path / 'games.csv'}.")
    name, is_blank = path.name.lower(), path.exists() and not path.stat().st_size
    if not name.endswith((".csv", ".csv.gz")) and not is_blank:
        raise UsageError(f"{path} is not CSV by its name. Choose one that ends in .csv or .csv.gz.")
    path.parent.mkdir(parents=True, exist_ok=True)
    is_plain = not path.is_symlink() and (path.is_file() or not path.exists())  # not /dev/stdout
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}") if is_plain else path
    try:
        with (gzip.open if name.endswith(".gz") else open)(
            draft, "wt", encoding="utf-8", newline=""
        ) as file:
            yield file
        if is_plain:
            draft.replace(path)
    finally:
        if is_plain:
            draft.unlink(missing_ok=True)


def require_report_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder for the report's files.")
    if log_file(folder).is_file():
        raise UsageError(
            f"{folder} is a run's folder, whose seed and log must not be published with the "
            f"report. Name another, such as {folder / 'site'}."
        )
    if (folder / INDEX).exists() and not is_our_page(folder / INDEX):
        raise UsageError(f"{folder / INDEX} exists and is not a report. Name another folder.")


def write_folder(folder: Path, report: Report) -> Page:
    """An earlier report there stays whole until this one is, and then none of it is left."""
    require_report_folder(folder)
    # Under a new name, so that no browser's cache can mix the games of two reports.
    games = folder / f"games-{secrets.token_hex(4)}"
    games.mkdir(parents=True)
    try:
        for name, text in report.files():
            (games / name).write_text(text, "utf-8")
        page = report.index(games.name)
        (games / INDEX).write_text(page.html, "utf-8")
        (games / INDEX).replace(folder / INDEX)
    except BaseException:
        shutil.rmtree(games, ignore_errors=True)
        raise
    for earlier in folder.iterdir():
        if earlier != games and _GAMES_FOLDER.fullmatch(earlier.name):
            shutil.rmtree(earlier)
    return page
