"""Reads a CSV file or a workbook as rows of text, and changes single cells of one."""

import codecs
import csv
import io
import logging
import re
import unicodedata
import zipfile
from collections.abc import Collection, Mapping
from datetime import datetime, time
from pathlib import Path
from typing import NamedTuple

from arena.classroom.names import words_of
from arena.errors import UsageError
from arena.text import letters

logger = logging.getLogger(__name__)

_MAX_BYTES = 2**24
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("utf-32", "utf-32-le", "utf-32-be", "mac-roman", "iso8859-2", "koi8-r", "cp866"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
    "hp-roman8",  # with it, chardet reads a name such as Núñez as Western, and not as Hungarian
]
"""The encodings that rosters come in. A few names are too little to choose among all."""
_SAVE_IT = "In the spreadsheet, save it as CSV UTF-8 or as xlsx."


class Row(NamedTuple):
    line: int
    """The number of its first line in the file, or of its row in the sheet."""
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Table(NamedTuple):
    """One reading of a file: a workbook's `sheet`, or text with this `separator`."""

    path: Path
    rows: list[Row]
    sheet: str = ""
    separator: str = ""
    encoding: str = ""


def read_tables(path: Path, expected: Collection[str]) -> list[Table]:
    """Return each way to read a file. If it is not Unicode, the names `expected` in it help."""
    if not path.exists() or path.is_dir():
        raise UsageError(f"{path} is no file. Check the path.")
    with path.open("rb") as file:
        data = file.read(_MAX_BYTES)
    if len(data) == _MAX_BYTES:
        raise UsageError(f"{path} has over {_MAX_BYTES // 2**20} MB, so it is no list of a class.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return _sheets(path, data)
    encoding = _encoding(path, data, expected)
    text = data.decode(encoding, "replace").replace("\0", "")
    return [Table(path, _rows(text, one), separator=one, encoding=encoding) for one in ",;\t|:"]


def with_numbers(table: Table, column: int, numbers: Mapping[int, float]) -> bytes:
    """Return the table's file with those numbers in one column, by line, and otherwise as it is."""
    if table.sheet:
        return _workbook_with_numbers(table, column, numbers)
    data = table.path.read_bytes()
    # The plain codec keeps a byte-order mark as it is, and the handler any byte that is wrong.
    encoding = table.encoding.removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if data.startswith(codecs.BOM_LE) else "-be"
    lines = io.StringIO(data.decode(encoding, "surrogateescape"), newline="").readlines()
    has_commas = any(re.fullmatch(r"\d+,\d\d", cell) for row in table.rows for cell in row.cells)
    ends = [row.line for row in table.rows[1:]] + [len(lines) + 1]
    for row, end in zip(table.rows, ends, strict=True):
        if row.line in numbers:
            number = f"{numbers[row.line]:.4f}".rstrip("0").removesuffix(".")
            number = number.replace(".", ",") if has_commas else number
            record = _with_cell("".join(lines[row.line - 1 : end - 1]), table, column, number)
            lines[row.line - 1 : end - 1] = [record, *[""] * (end - row.line - 1)]
    return "".join(lines).encode(encoding, "surrogateescape")


def _with_cell(record: str, table: Table, column: int, text: str) -> str:
    separator, start = table.separator, 0
    cell = re.compile(rf'(?: *"(?:[^"]|"")*")?[^{re.escape(separator)}\r\n]*')
    for before in range(column + 1):
        end = next(cell.finditer(record, start)).end()
        if before == column or not record.startswith(separator, end):
            break
        start = end + 1
    if before < column:  # the row is short
        start = end
    text = f'"{text}"' if separator in text or '"' in record[start:end] else text
    return record[:start] + separator * (column - before) + text + record[end:]


def _workbook_with_numbers(table: Table, column: int, numbers: Mapping[int, float]) -> bytes:
    import openpyxl

    try:
        book = openpyxl.load_workbook(io.BytesIO(table.path.read_bytes()), rich_text=True)
    except (zipfile.BadZipFile, KeyError, OSError, ValueError):
        raise UsageError(f"{table.path} can be read, but not filled in. {_SAVE_IT}") from None
    for line, number in numbers.items():
        if isinstance(cell := book[table.sheet].cell(line, column + 1), openpyxl.cell.MergedCell):
            raise UsageError(
                f"{cell.coordinate} of {table.path} is merged with another cell. Split it."
            )
        cell.value = number
    book.save(content := io.BytesIO())
    return content.getvalue()


def _sheets(path: Path, data: bytes) -> list[Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        is_ods = data[30:38] == b"mimetype"  # whose merged cells cannot be had
        sheets = [
            book.get_sheet_by_name(one, load_merged_cells=not is_ods) for one in book.sheet_names
        ]
    except CalamineError:
        raise UsageError(f"{path} is no workbook that can be read. {_SAVE_IT}") from None
    tables = []
    for sheet in sheets:
        rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
        # A team's cell is often merged down over its members.
        for (top, left), (bottom, _) in () if is_ods else sheet.merged_cell_ranges or ():
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        tables.append(Table(path, [Row(at, row) for at, row in enumerate(rows, 1)], sheet.name))
    return tables


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    elif isinstance(value, datetime) and value.time() == time.min:
        value = value.date()
    return " ".join(unicodedata.normalize("NFC", str(value)).split())


def _encoding(path: Path, data: bytes, expected: Collection[str]) -> str:
    import chardet

    guesses = chardet.detect_all(
        data, ignore_threshold=True, include_encodings=_ENCODINGS, max_bytes=_MAX_BYTES
    )
    words = {word for name in expected for word in words_of(name)}

    def names_found(encoding: str) -> int:
        return sum(map(letters(data.decode(encoding, "replace")).count, words)) if words else 0

    # A list of names from many countries is in no one language, so the likeliest may be wrong.
    encodings = [codecs.lookup(one["encoding"]).name for one in guesses if one["encoding"]]
    if not (encoding := max(encodings, key=names_found, default="")):
        raise UsageError(f"{path} is not a CSV file. {_SAVE_IT}")
    if not encoding.startswith(("utf", "ascii")) or "\ufffd" in data.decode(encoding, "replace"):
        logger.warning(
            "%s is not valid UTF-8, and was read as %s. If names look wrong, save it as CSV UTF-8.",
            *(path, encoding),
        )
    return encoding


def _rows(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, list(map(_text, cells))))
            line = reader.line_num + 1
    except csv.Error:
        return []
    return rows
