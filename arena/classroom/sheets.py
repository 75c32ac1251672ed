"""Writes grades as CSV or as a workbook."""

import io
import logging
import re
from collections.abc import Sequence
from typing import NamedTuple

from arena.classroom.grades import Grade
from arena.report.grids import as_csv
from arena.text import printable

logger = logging.getLogger(__name__)

_CHANGED_BY_EXCEL = re.compile(r"0\d+|\d{12,}")


class _Figure(NamedTuple):
    """A number as it is shown. As text, a negative one would get the `'` that disarms a formula."""

    value: float
    digits: int | None = None
    """How many decimals it has; by default as many as it needs."""
    point: str = "."

    def __str__(self) -> str:
        text = f"{self.value:.10g}" if self.digits is None else f"{self.value:.{self.digits}f}"
        return text.replace(".", self.point)


def grades_csv(grades: Sequence[Grade], separator: str = ",") -> bytes:
    """Return CSV with Excel's byte-order mark and line ends. Beside `;`, 0.5 is written 0,5."""
    if changed := [grade.id for grade in grades if _CHANGED_BY_EXCEL.fullmatch(grade.id)]:
        logger.warning(
            "Excel changes ids such as %s when it opens a CSV file. A name that ends in .xlsx "
            "keeps them.",
            changed[0],
        )
    table = as_csv(_rows(grades, "," if separator == ";" else "."), separator)
    return f"{table}\n".replace("\n", "\r\n").encode("utf-8-sig")


def grades_workbook(grades: Sequence[Grade]) -> bytes:
    import openpyxl

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "grades", "C2"
    for line, row in enumerate(_rows(grades, "."), 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(line, column)
            if isinstance(value, _Figure):
                cell.value = float(str(value))
            elif isinstance(value, int):
                cell.value = value
            elif value:
                cell.value = re.sub("[\ufffe\uffff]", "", printable(str(value)))  # not in XML
                cell.data_type, cell.number_format = "s", "@"  # so that none is a formula
    for cells in sheet.columns:
        widest = max(len(str(cell.value or "")) for cell in cells)
        sheet.column_dimensions[cells[0].coordinate[:-1]].width = min(widest, 60) + 2
    book.save(content := io.BytesIO())
    return content.getvalue()


def _rows(grades: Sequence[Grade], point: str) -> list[list[object]]:
    """Return the headings, and then a row for each grade."""

    def figure(value: float | None, digits: int | None = None) -> _Figure | None:
        return None if value is None else _Figure(value, digits, point)

    def yes_or_no(flag: bool | None) -> str | None:
        return None if flag is None else "yes" if flag else "no"

    def cells(grade: Grade) -> dict[str, object]:
        row: dict[str, object] = {
            **{key: getattr(grade, key) for key in ("id", "name", "status", "version")},
            "time": grade.time and grade.time[:19].replace("T", " "),
            "late": yes_or_no(grade.late),
            "team": grade.team,
            "mark": figure(grade.mark),
        }
        for one in grade.marks:
            row[f"beat_{one.beat}"] = yes_or_no(one.passed)
            row[f"beat_{one.beat}_score"] = figure(one.score if one.games else None, 3)
            row[f"beat_{one.beat}_games"] = one.games
        row |= {
            **({"place": grade.place} if has_places else {}),
            "rank": grade.rank,
            "rating": figure(grade.rating, 2),
            "mu": figure(grade.mu, 2),
            "games": grade.games,
            "faults": grade.faults,
        }
        scores = {"field_score": grade.field_score} if has_field_scores else {}
        scores |= {f"vs_{name}": score for name, score in grade.against.items()}
        for column, score in scores.items():
            for ending, part in (("", "value"), ("_low", "low"), ("_high", "high")):
                row[column + ending] = figure(getattr(score, part, None), 3)
        return row | {"note": grade.note}

    has_places = any(grade.place for grade in grades)
    has_field_scores = any(grade.field_score for grade in grades)
    rows = list(map(cells, grades))
    headings = max(rows, key=len, default={})
    return [list(headings), *(list(map(row.get, headings)) for row in rows)]
