"""What each bot printed, under `output/`, and in which game it printed it."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from arena.text import file_name, printable_lines

OUTPUT_BYTES = 2**20
_CUT_NOTE = b"\n[The bot printed more; the rest was dropped.]\n"
_TEXT, _PLACES, _EARLIER = "output/{}.log", "output-index/{}.txt", "output-earlier"


class OutputWriter:
    """Keeps what bots print. The log matters more, so a failure here is ignored."""

    def __init__(self, run: Path) -> None:
        self._run = run
        self._room: dict[str, int] = {}

    def add(self, bot: str, output: bytes, game_id: int | None = None) -> None:
        if self._room.get(bot, 1) <= 0:
            return
        text = printable_lines(output.decode(errors="replace")).encode()
        with suppress(OSError):
            with _made(_file(self._run, bot, _TEXT)).open("ab") as file:
                start = file.tell()
                room = OUTPUT_BYTES - len(_CUT_NOTE) - start
                self._room[bot] = room - len(text)
                if room <= 0:
                    return
                kept = text[:room].decode(errors="ignore").encode()
                size = file.write(kept + (_CUT_NOTE if len(text) >= room else b""))
            if game_id is not None:
                with _made(_file(self._run, bot, _PLACES)).open("a") as places:
                    places.write(f"{game_id} {start} {size}\n")

    def begin_version(self, bot: str) -> None:
        """Move the earlier version's output aside, so that the new one has room for its own."""
        self._room.pop(bot, None)
        if not _file(self._run, bot, _TEXT).exists():
            return
        folders = (self._run / _EARLIER / str(number) for number in itertools.count(1))
        aside = next(folder for folder in folders if not _file(folder, bot, _TEXT).exists())
        with suppress(OSError):
            for form in (_TEXT, _PLACES):
                _file(self._run, bot, form).rename(_made(_file(aside, bot, form)))


def read_output(run: Path, bot: str, most_earlier: int | None = None) -> dict[int | None, str]:
    """Return what a bot printed by game id, and under None what it printed in no known game.

    `most_earlier` bounds how many earlier versions are read, from the latest.
    """
    texts: dict[int | None, str] = {}
    earlier = [one for one in run.glob(f"{_EARLIER}/*") if _file(one, bot, _TEXT).exists()]
    earlier.sort(key=lambda folder: (len(folder.name), folder.name), reverse=True)
    for folder in (*earlier[:most_earlier], run):
        for game_id, text in _pieces(folder, bot):
            if text and (game_id is not None or folder == run):
                texts[game_id] = texts.get(game_id, "") + printable_lines(
                    text.decode(errors="replace")
                )
    return texts


def delete_output(run: Path, bot: str) -> None:
    for folder in (run, *run.glob(f"{_EARLIER}/*")):
        for form in (_TEXT, _PLACES):
            _file(folder, bot, form).unlink(missing_ok=True)


def _pieces(folder: Path, bot: str) -> Iterator[tuple[int | None, bytes]]:
    text, lines, end = b"", [], 0
    with suppress(OSError):
        text = _file(folder, bot, _TEXT).read_bytes()
        lines = _file(folder, bot, _PLACES).read_bytes().split(b"\n")
    for line in lines:
        with suppress(ValueError):  # a line that a kill cut short
            game_id, start, size = map(int, line.split())
            yield None, text[end:start]
            yield game_id, text[start : start + size]
            end = start + size
    yield None, text[end:]


def _file(folder: Path, bot: str, form: str) -> Path:
    return folder / form.format(file_name(bot))


def _made(file: Path) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    return file
