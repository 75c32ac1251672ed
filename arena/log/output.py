"""What each bot printed, under `output/`, and in which game and move it printed it."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from arena.game import View
from arena.text import file_name, printable_lines

OUTPUT_BYTES = 2**20
START, END = "start", "end"
"""The places before a bot's first move of a game, and after the game's last."""
UNKNOWN = ""
"""The place of what was printed in no known move."""
_CUT_NOTE = b"\n[The bot printed more; the rest was dropped.]\n"
_FORMS = _TEXT, _PLACES, _MOVES = "output/{}.log", "output-index/{}.txt", "output-moves/{}.txt"
_EARLIER = "output-earlier"

Prints = dict[str, str]
"""What one bot printed in one game, by place and in order."""


def as_text(data: bytes) -> str:
    return printable_lines(data.decode(errors="replace"))


def place_of(view: View) -> str:
    """Return the place of the move that is due, as `arena replay --at` takes it: `DEAL:STEP`."""
    in_trick = 2 + (view.led is not None) if view.legal else view.seat != view.leader
    return f"{view.deal_number + 1}:{2 * view.round_index + 2 * len(view.tricks) + in_trick}"


class OutputWriter:
    """Keeps what bots print. The log matters more, so a failure here is ignored."""

    def __init__(self, run: Path) -> None:
        self._run = run
        self._full: set[str] = set()

    def add(self, bot: str, output: Mapping[str, bytes], game_id: int | None = None) -> None:
        """Keep a bot's `output`, which is given by place, as far as there is room."""
        if bot in self._full:
            return
        with suppress(OSError):
            with _made(_file(self._run, bot, _TEXT)).open("ab") as file:
                start = file.tell()
                kept = dict(_fitting(output, OUTPUT_BYTES - len(_CUT_NOTE) - start))
                size = file.write(b"".join(kept.values()))
            if start + size >= OUTPUT_BYTES - len(_CUT_NOTE):
                self._full.add(bot)
            if game_id is not None and size:
                sizes = " ".join(f"{place}={len(text)}" for place, text in kept.items())
                for form, rest in ((_PLACES, size), (_MOVES, sizes)):
                    with _made(_file(self._run, bot, form)).open("a") as index:
                        index.write(f"{game_id} {start} {rest}\n")

    def begin_version(self, bot: str) -> None:
        """Move the earlier version's output aside, so that the new one has room for its own."""
        self._full.discard(bot)
        if not _file(self._run, bot, _TEXT).exists():
            return
        folders = (self._run / _EARLIER / str(number) for number in itertools.count(1))
        aside = next(folder for folder in folders if not _file(folder, bot, _TEXT).exists())
        for form in _FORMS:
            with suppress(OSError):
                _file(self._run, bot, form).rename(_made(_file(aside, bot, form)))


def read_output(run: Path, bot: str, most_earlier: int | None = None) -> dict[int | None, str]:
    """Return what a bot printed by game id, and under None what it printed in no known game.

    `most_earlier` bounds how many earlier versions are read, from the latest.
    """
    texts: dict[int | None, str] = {}
    for folder in (*_earlier_folders(run, bot)[:most_earlier], run):
        for game_id, text in _pieces(folder, bot):
            if text and (game_id is not None or folder == run):
                texts[game_id] = texts.get(game_id, "") + as_text(text)
    return texts


def read_prints(run: Path, bot: str, game_id: int) -> Prints:
    """Return what a bot printed in one game, beside the moves that it printed it in."""
    for folder in (run, *_earlier_folders(run, bot)):
        if prints := _prints_in(folder, bot, game_id):
            return prints[game_id]
    return {}


def read_all_prints(run: Path, bot: str) -> dict[int, Prints]:
    """Return what `read_prints` would for each game in which the bot printed."""
    folders = reversed((run, *_earlier_folders(run, bot)))
    return {game: own for one in folders for game, own in _prints_in(one, bot).items()}


def is_output_full(run: Path, bot: str) -> bool:
    """Tell whether the bot's present version has printed more than is kept."""
    with suppress(OSError):
        return _file(run, bot, _TEXT).stat().st_size >= OUTPUT_BYTES - len(_CUT_NOTE)
    return False


def delete_output(run: Path, bot: str) -> None:
    for folder in (run, *run.glob(f"{_EARLIER}/*")):
        for form in _FORMS:
            _file(folder, bot, form).unlink(missing_ok=True)


def _fitting(output: Mapping[str, bytes], room: int) -> Iterator[tuple[str, bytes]]:
    for place, data in output.items():
        if room > 0:
            text = as_text(data).encode()
            note = _CUT_NOTE * (len(text) >= room)
            yield place, text[:room].decode(errors="ignore").encode() + note
            room -= len(text)


def _earlier_folders(run: Path, bot: str) -> list[Path]:
    """Return the folders that hold the output of a bot's earlier versions, the latest first."""
    earlier = [one for one in run.glob(f"{_EARLIER}/*") if _file(one, bot, _TEXT).exists()]
    return sorted(earlier, key=lambda folder: (len(folder.name), folder.name), reverse=True)


def _index_lines(folder: Path, bot: str, form: str, start: str = "") -> list[str]:
    with suppress(OSError):
        lines = _file(folder, bot, form).read_text("ascii", "replace").splitlines()
        return [line for line in lines if line.startswith(start)]
    return []


def _prints_in(folder: Path, bot: str, only: int | None = None) -> dict[int, Prints]:
    """Read one version's prints by game. Of a game that was played again, the last try counts."""
    prints: dict[int, Prints] = {}
    wanted = "" if only is None else f"{only} "
    if not (games := _index_lines(folder, bot, _PLACES, wanted)):
        return prints
    moves = map(str.split, _index_lines(folder, bot, _MOVES, wanted))
    by_move = {tuple(words[:2]): words[2:] for words in moves}
    with suppress(OSError), _file(folder, bot, _TEXT).open("rb") as file:
        for line in games:
            with suppress(ValueError):  # a line that a kill cut short
                game_id, start, size = line.split()
                pieces = by_move.get((game_id, start), [f"{UNKNOWN}={size}"])
                file.seek(int(start))
                sizes = dict(piece.split("=") for piece in pieces)
                prints[int(game_id)] = {
                    place: as_text(file.read(int(length))) for place, length in sizes.items()
                }
    return prints


def _pieces(folder: Path, bot: str) -> Iterator[tuple[int | None, bytes]]:
    text, end = b"", 0
    with suppress(OSError):
        text = _file(folder, bot, _TEXT).read_bytes()
    for line in _index_lines(folder, bot, _PLACES):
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
