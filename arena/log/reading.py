"""Reads a run's folder, which may be damaged or still being written."""

import json
import operator
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec

from arena.errors import ArenaError, UsageError
from arena.log.files import GAMES_FILE, RUN_FILE, is_packed, log_file, open_log
from arena.log.ids import IdSet
from arena.log.index import nearest_place
from arena.log.packing import PACKED_FOLDER
from arena.log.records import FORMAT, GameRecord
from arena.log.run_record import RunRecord
from arena.text import decode, shell_word, shorten

MAX_LINE_BYTES = 16 * 2**20

decode_game = msgspec.json.Decoder(GameRecord).decode
_FORM = "A log is plain or gzipped text, with one JSON object for each game on a line of its own"
_UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_RECORD_STARTS = [f'{{"{field}":'.encode() for field in GameRecord.__struct_fields__]
_TOKENS = re.compile(rb'"(?:[^"\\]|\\.)*+(?:"|\\?\Z)|[{}]', re.DOTALL)


class DamagedLog(ArenaError):
    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(
            f"{path}, line {line}: {shorten(problem, 500)}. Restore the line from a backup.",
            command_advice="Without one, if the line holds just one game, delete the line and "
            f"play that game again with `arena resume {shell_word(path.parent)}`.",
        )


def read_run(folder: Path) -> RunRecord | None:
    """Read `run.json`, or return None if there is none: a bare log can be ranked without it."""
    path, mend = (
        folder / RUN_FILE,
        "Restore it from a backup, or delete it to read the games alone.",
    )
    try:
        with stored_json(path, mend) as text:
            fields = msgspec.json.decode(text, type=dict[str, Any])
            fields["seed"] = _seed(fields)
            if isinstance(fields.get("config"), dict):
                fields["config"]["seed"] = fields["seed"]
            return msgspec.convert(fields, RunRecord)
    except (FileNotFoundError, NotADirectoryError):
        return None


@contextmanager
def stored_json(path: Path, mend: str, newest: int = FORMAT) -> Iterator[bytes]:
    """Yield a stored file's JSON. A failure to decode it is reported as damage, with the `mend`."""
    try:
        text = decode(path.read_bytes()).encode()
        refuse_newer_format(text, path, newest)
        yield text
    except _UNREADABLE as error:
        raise ArenaError(f"{path} is damaged: {error}. {mend}") from None


def _seed(fields: dict[str, Any]) -> int | None:
    digits, number = fields.get("seed_digits"), fields.get("seed")
    if isinstance(digits, str) and re.fullmatch("[0-9]{1,99}", digits):
        return int(digits)
    if type(number) is float and number.is_integer() and abs(number) < 2**53:
        return int(number)
    return number if type(number) is int else None


class Bookmark(NamedTuple):
    """How far a log has been read. It can be stored, and stays good while the log grows."""

    offset: int = 0
    lines: int = 0


class GameLog:
    """A run's games, in the order logged. Iterate over it, or `read_on`, or ask for one `game`.

    A last line that is cut short is skipped and noted in `torn`: it is still being written, or
    its writer was killed. Damage anywhere else raises `DamagedLog`.
    """

    def __init__(self, folder: Path, start: Bookmark | None = None) -> None:
        """Name a run's folder, or the log's own file. `read_on` begins at `start`."""
        self.path = log_file(Path(folder))
        self._go_to(start or Bookmark())

    @property
    def bookmark(self) -> Bookmark:
        """The place just after the last whole line read."""
        return Bookmark(self.whole_bytes, self.line - self.torn)

    def __iter__(self) -> Iterator[GameRecord]:
        self._go_to(Bookmark())
        yield from self.read_on()

    def read_on(self) -> Iterator[GameRecord]:
        """Yield the games after the last one read, up to the log's present end."""
        self.line, self.torn = self.bookmark.lines, False
        with open_log(self.path) as file:
            self._seek(file)
            while text := file.readline(MAX_LINE_BYTES + 1):
                self.line += 1
                game = self._decode(text)
                if self.torn:
                    return
                self.game_start = self.whole_bytes
                self.whole_bytes += len(text)
                if game is None:
                    continue
                if not self._seen.add(game.id):
                    raise self.damage(f"game {game.id} is logged twice")
                if game.players[0] == game.players[1]:
                    raise self.damage("both seats have the same player")
                self.games += 1
                yield game
                if text[-1] != 10:  # its line end may be written before the next read
                    return

    def game(self, game_id: int) -> GameRecord:
        """Return one game, found by the run's index or else by reading the log."""
        game_id = operator.index(game_id)
        if found := self._indexed(game_id):
            return found
        ids = []
        for game in self:
            if game.id == game_id:
                return game
            ids.append(game.id)
        held = f"Its ids run from {min(ids)} to {max(ids)}." if ids else "It is empty."
        raise UsageError(f"{self.path} has no game {game_id}. {held}")

    def damage(self, problem: str) -> DamagedLog:
        counting = f" (the lines in {PACKED_FOLDER}/ are counted first)" * is_packed(self.path)
        return DamagedLog(self.path, self.line, problem + counting)

    def _go_to(self, place: Bookmark) -> None:
        self.whole_bytes, self.line = place
        """The length of the log up to the end of the line last read, and that line's number."""
        self.game_start = self.games = 0
        """Where the game last read starts, and how many have been read."""
        self.torn = False
        self._seen = IdSet()

    def _seek(self, file: IO[bytes]) -> None:
        if not (offset := self.whole_bytes):
            return
        if file.seekable():
            file.seek(offset - 1)
        else:
            for done in range(0, offset - 1, 2**20):
                file.read(min(2**20, offset - 1 - done))
        last = file.read(1)
        rest = b"" if last == b"\n" else file.readline(MAX_LINE_BYTES)
        if not last or rest.strip():
            raise ArenaError(f"{self.path} has been rewritten since it was read. Read it afresh.")
        self.whole_bytes += len(rest)

    def _indexed(self, game_id: int) -> GameRecord | None:
        if self.path.name != GAMES_FILE or not (place := nearest_place(self.path.parent, game_id)):
            return None
        indexed_id, offset, line = place
        self._go_to(Bookmark(offset, line - 1))
        with suppress(ArenaError):
            for game in self.read_on():
                if self.games == 1 and game.id != indexed_id:
                    break
                if game.id == game_id:
                    return game
        return None

    def _decode(self, text: bytes) -> GameRecord | None:
        if len(text) > MAX_LINE_BYTES:
            raise self.damage(f"the line is over {MAX_LINE_BYTES >> 20} MB long. {_FORM}")
        try:
            return decode_game(text)
        except _UNREADABLE as error:
            if text.startswith(_BYTE_ORDER_MARK):  # also where two files were joined
                return self._decode(text[3:])
            refuse_newer_format(text, self.path)
            if not text.strip():
                return None
            self.torn = not text.endswith(b"\n") and _starts_one_record(text)
            if self.torn:
                return None
            if self.line == 1 and text[:1] != b"{" and ".json" not in self.path.name.lower():
                advice = "Name a run's folder."
                raise ArenaError(f"{self.path}: this is no log of games. {advice}") from None
            raise self.damage(f"not a game record: {error}. {_FORM}") from None


def _starts_one_record(text: bytes) -> bool:
    """Tell whether a stopped writer can have left `text`. A power cut leaves zeros too."""
    text = text.rstrip(b"\0")
    start = text[:40].replace(b" ", b"")
    if not any(known.startswith(start[: len(known)]) for known in _RECORD_STARTS):
        return False
    depth = formats = 0
    for token in _TOKENS.finditer(text):
        depth += {b"{": 1, b"}": -1}.get(token[0], 0)
        formats += token[0] == b'"format"' and text[token.end() : token.end() + 1] == b":"
        if depth == 0 or formats > 1:
            return False
    return True


def refuse_newer_format(text: bytes, path: Path, newest: int = FORMAT) -> None:
    try:
        version = json.loads(text)["format"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return
    if type(version) is int and version > newest:
        raise ArenaError(
            f"{path} holds format {version}, and this arena reads up to format {newest}. "
            "Upgrade padan-arena."
        )
