"""Reads the list of a class from the CSV file of a course site or a spreadsheet."""

import codecs
import csv
import io
import logging
import re
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path

from arena.classroom.owners import spellings, words_of
from arena.classroom.register import RosterRow
from arena.errors import UsageError
from arena.text import letters, printable

logger = logging.getLogger(__name__)

_MAX_BYTES, _HEADING_ROWS = 2**24, 50
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("utf-32", "utf-32-le", "utf-32-be", "mac-roman", "iso8859-2", "koi8-r", "cp866"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
    "hp-roman8",  # with it, chardet reads a name such as Núñez as Western, and not as Hungarian
]
"""The encodings that rosters come in. A few names are too little to choose among all."""
_HEADINGS = {
    "name": "full name, student name, name, student, display name, sortable name, students, names, "
    "vollständiger name, nom complet, nombre completo, фио, полное имя, 姓名, 氏名",
    "first": "first name, given name, forename, first, vorname, prénom, nombre, имя",
    "last": "last name, surname, family name, last, nachname, nom, nom de famille, apellidos, "
    "apellido, фамилия",
    "id": "id, student id, id number, student number, student no, user id, matrikelnummer, "
    "numéro d'identification, número de id, 学号, sis user id, sis login id, login id, login, "
    "username, user name, github username, email, email address, e-mail-adresse, identifier",
    "alias": "alias, public alias, public name, nickname, pseudonym, bot name",
    "status": "late, status",
}
"""For each kind of column, its headings from the most fitting."""
_KINDS = {
    letters(heading): (kind, rank)
    for kind, headings in _HEADINGS.items()
    for rank, heading in enumerate(headings.split(", "))
}
_NOT_A_STUDENT = re.compile(r"points possible|totals?\W*\d*|student, test|#.*", re.I)

_Rows = list[tuple[int, list[str]]]
_Columns = dict[str, list[int]]


def read_roster(path: Path, expected: Collection[str] = ()) -> list[RosterRow]:
    """Read a roster. If it is not Unicode, the names `expected` in it settle its encoding."""
    text = unicodedata.normalize("NFC", _text_of(path, expected))
    tables = (_with_headings(_rows(text, separator)) for separator in ",;\t|:")
    columns, rows = max(tables, key=lambda table: sum(map(len, table[0].values())))
    if not columns.keys() & {"name", "first", "last", "id"}:
        raise UsageError(
            f"{path} has no column of names or ids. Put a row of headings above the students, "
            "such as: name,id,alias"
        )
    found: dict[str, tuple[int, RosterRow]] = {}
    for line, cells in rows:
        if row := _row(cells, columns):
            first_line, first = found.setdefault(row.key, (line, row))
            if first_line != line and not (row.id and spellings(row.name) == spellings(first.name)):
                what = f"the id '{row.id}'" if row.id else f"the name '{row.name}' and no id"
                raise UsageError(
                    f"{path}, lines {first_line} and {line}: both have {what}. Give each student "
                    "one row, with an id of their own."
                )
    if not found:
        raise UsageError(f"{path} has no students under its headings. Add a row for each.")
    _require_distinct_aliases(path, found.values())
    return [row for _, row in found.values()]


def _text_of(path: Path, expected: Collection[str]) -> str:
    import chardet

    if not path.exists() or path.is_dir():
        raise UsageError(f"The roster {path} is no file. Check the path.")
    with path.open("rb") as file:
        data = file.read(_MAX_BYTES)
    guesses = chardet.detect_all(
        data, ignore_threshold=True, include_encodings=_ENCODINGS, max_bytes=_MAX_BYTES
    )
    words = {word for name in expected for word in words_of(name)}

    def names_found(encoding: str) -> int:
        return sum(map(letters(data.decode(encoding, "replace")).count, words)) if words else 0

    # A list of names from many countries is in no one language, so the likeliest may be wrong.
    encodings = [codecs.lookup(one["encoding"]).name for one in guesses if one["encoding"]]
    if not (encoding := max(encodings, key=names_found, default="")) or len(data) == _MAX_BYTES:
        raise UsageError(f"{path} is not a CSV file. In the spreadsheet, save it as CSV UTF-8.")
    text = data.decode(encoding, "replace")
    if not encoding.startswith(("utf", "ascii")) or "\ufffd" in text:
        logger.warning(
            "%s is not valid UTF-8, and was read as %s. If names look wrong, save it as CSV UTF-8.",
            *(path, encoding),
        )
    return text.replace("\0", "")


def _rows(text: str, separator: str) -> _Rows:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        return [(reader.line_num, [" ".join(cell.split()) for cell in row]) for row in reader]
    except csv.Error:
        return []


def _with_headings(rows: _Rows) -> tuple[_Columns, _Rows]:
    """Find the row that is most like one of headings. Return its columns and the rows below it."""
    candidates = [_columns(cells) for _, cells in rows[:_HEADING_ROWS]] or [{}]
    columns = max(candidates, key=lambda one: sum(map(len, one.values())))
    below = rows[candidates.index(columns) + 1 :]
    return columns, [(line, cells) for line, cells in below if _columns(cells) != columns]


def _columns(cells: list[str]) -> _Columns:
    known = ((_kind_of(cell), at) for at, cell in enumerate(cells))
    columns: _Columns = {}
    for (kind, _), at in sorted((found, at) for found, at in known if found):
        columns.setdefault(kind, []).append(at)
    return columns


def _kind_of(heading: str) -> tuple[str, int] | None:
    # A misspelt alias is taken too: to pass it over would publish students' names.
    key = letters(heading)
    return _KINDS.get(key) or (
        _KINDS["alias"] if re.fullmatch("(public)?al+i+as+(es)?", key) else None
    )


def _row(cells: list[str], columns: _Columns) -> RosterRow | None:
    def values(kind: str) -> Iterator[str]:
        own = (cells[at] for at in columns.get(kind, ()) if at < len(cells))
        # A spreadsheet keeps an id's zeros by writing ="007" or '007.
        return (
            printable(re.sub(r'^="(.*)"$|^\'(?=\d)', r"\1", cell)) for cell in own if letters(cell)
        )

    name, first, last, alias = (
        next(values(kind), "") for kind in ("name", "first", "last", "alias")
    )
    if first and first not in name:  # a column called Name may hold only the family name
        name = f"{first} {last or name}".strip()
    ids = list(values("id"))
    name = name or last or next(iter(ids), "")
    if not name or _NOT_A_STUDENT.fullmatch(name):
        return None
    late = _lateness(list(values("status")))
    return RosterRow(name, next(iter(ids), ""), alias, tuple(ids[1:]), late, "alias" in columns)


def _lateness(statuses: list[str]) -> bool | None:
    # Moodle's grading worksheet says "Submitted for grading - 2 hours late".
    text = " ".join(statuses).lower()
    if re.search(r"\blate\b|^(yes|true)\b", text):
        return True
    return False if re.match(r"submitted\b|(no|false)$", text) else None


def _require_distinct_aliases(path: Path, rows: Collection[tuple[int, RosterRow]]) -> None:
    lines: dict[str, int] = {}
    for line, row in rows:
        if row.alias and (first := lines.setdefault(letters(row.alias), line)) != line:
            raise UsageError(
                f"{path}, lines {first} and {line}: both have the alias '{row.alias}'. Change one."
            )
