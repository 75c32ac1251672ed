"""Reading a run's folder, which may be damaged or still being written."""

import json
from collections.abc import Iterator
from pathlib import Path

import msgspec

from arena.errors import ArenaError, UsageError
from arena.log.records import FORMAT, GameRecord, RunRecord
from arena.text import shell_word, shorten

GAMES_FILE = "games.jsonl"
RUN_FILE = "run.json"
RESULTS = Path("results")
MAX_LINE_BYTES = 16 * 2**20

_decode_game = msgspec.json.Decoder(GameRecord).decode
_UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)


class DamagedLog(ArenaError):
    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(
            f"{path}, line {line}: {shorten(problem, 500)}. Restore the line from a backup, "
            f"or delete it and play that game again with `arena resume {shell_word(path.parent)}`."
        )


def find_run(path: Path | None = None) -> Path:
    """The folder of the run at `path`, which may be a file in it; by default the latest run."""
    if path is None:
        if logs := list(RESULTS.glob(f"*/{GAMES_FILE}")):
            return max(logs, key=lambda log: log.stat().st_mtime_ns).parent
        raise UsageError(f"There is no run under {RESULTS}/. Name a folder, or use `arena run`.")
    folder = path.parent if path.name in (GAMES_FILE, RUN_FILE) else path
    if not (folder / GAMES_FILE).is_file():
        raise UsageError(
            f"{path} is not a run's folder: it has no {GAMES_FILE}. "
            f"Name a folder that `arena run` made, such as one under {RESULTS}/."
        )
    return folder


def read_run(folder: Path) -> RunRecord | None:
    """None for a bare log: games can be ranked and replayed without `run.json`."""
    path = folder / RUN_FILE
    try:
        text = path.read_bytes()
    except FileNotFoundError:
        return None
    try:
        return msgspec.json.decode(text, type=RunRecord)
    except _UNREADABLE as error:
        _refuse_newer_format(text, path)
        raise ArenaError(
            f"{path} is damaged: {error}. Restore it from a backup, or delete it to read the "
            "games alone."
        ) from None


class _Ids:
    """A set that takes a few bits an id, so that reading a long log needs no more memory."""

    def __init__(self) -> None:
        self._blocks: dict[int, int] = {}

    def add(self, game_id: int) -> bool:
        """False if it was there already."""
        block, bit = game_id >> 8, 1 << (game_id & 255)
        before = self._blocks.get(block, 0)
        self._blocks[block] = before | bit
        return not before & bit


class GameLog:
    """Iterates over a run's games, in the order logged.

    A last line that is cut short is skipped and noted in `torn`: it is still being written, or
    its writer was killed.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / GAMES_FILE
        self.line = 0
        """The number of the line last read."""
        self.whole_bytes = 0
        """The length of the log up to the end of that line."""
        self.torn = False

    def __iter__(self) -> Iterator[GameRecord]:
        self.line = self.whole_bytes = 0
        seen = _Ids()
        with self.path.open("rb", buffering=2**20) as file:
            while text := file.readline(MAX_LINE_BYTES + 1):
                self.line += 1
                if len(text) > MAX_LINE_BYTES:
                    raise self.damage(f"the line is over {MAX_LINE_BYTES >> 20} MB long")
                game = self._decode(text)
                if self.torn:
                    return
                self.whole_bytes += len(text)
                if game is None:
                    continue
                if not seen.add(game.id):
                    raise self.damage(f"game {game.id} is logged twice")
                if game.players[0] == game.players[1]:
                    raise self.damage("both seats have the same player")
                yield game

    def game(self, game_id: int) -> GameRecord:
        ids = []
        for game in self:
            if game.id == game_id:
                return game
            ids.append(game.id)
        held = f"Its ids run from {min(ids)} to {max(ids)}." if ids else "It is empty."
        raise UsageError(f"{self.path} has no game {game_id}. {held}")

    def damage(self, problem: str) -> DamagedLog:
        return DamagedLog(self.path, self.line, problem)

    def _decode(self, text: bytes) -> GameRecord | None:
        try:
            return _decode_game(text)
        except _UNREADABLE as error:
            if text.startswith(b"\xef\xbb\xbf") and self.line == 1:
                return self._decode(text[3:])
            _refuse_newer_format(text, self.path)
            # Several records run together are damage: `resume` would drop a torn line.
            self.torn = not text.endswith(b"\n") and text.count(b'{"format":') <= 1
            if self.torn or text.isspace():
                return None
            raise self.damage(f"not a game record: {error}") from None


def _refuse_newer_format(text: bytes, path: Path) -> None:
    try:
        version = json.loads(text)["format"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return
    if type(version) is int and version > FORMAT:
        raise ArenaError(
            f"{path} holds format {version}, and this arena reads up to format {FORMAT}. "
            "Upgrade padan-arena."
        )
