"""Rows of text as aligned columns, Markdown or CSV. Other people's text stays text in each."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from tabulate import DataRow, TableFormat, tabulate
from wcwidth import wcswidth

from arena.text import printable, shorten

WIDTH = 100
Grid = Sequence[Sequence[str]]

_PLAIN = TableFormat(None, None, None, None, DataRow("", "  ", ""), DataRow("", "  ", ""), 0, None)


def width(text: str) -> int:
    return max(map(wcswidth, text.split("\n")))


def aligned(rows: Grid, left: Sequence[int]) -> str:
    """Lay out rows under the first as their heading. Columns not in `left` are set to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    sides = ["left" if column in left else "right" for column in range(len(rows[0]))]
    heading, *lines = tabulate(cells, tablefmt=_PLAIN, colalign=sides, disable_numparse=True).split(
        "\n"
    )
    return "\n".join([heading, "─" * max(map(width, [heading, *lines])), *lines])


def fitted(rows: Grid, left: Sequence[int], elastic: Sequence[int]) -> str:
    """Lay out rows as `aligned` does, and shorten the `elastic` columns until they fit `WIDTH`."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    while sum(widths) + 2 * (len(widths) - 1) > WIDTH:
        widest = max(elastic, key=widths.__getitem__)
        if widths[widest] <= 8:
            break
        widths[widest] -= 1
    for row in cells:
        for column in elastic:
            whole, limit = row[column], widths[column]
            while width(row[column]) > widths[column]:
                row[column], limit = shorten(whole, limit), limit - 1
    return aligned(cells, left)


def markdown_text(text: str) -> str:
    escaped = re.sub(r"([\\`*\[\]|~$!]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def markdown(rows: Grid, left: Sequence[int]) -> str:
    heading, *body = [[markdown_text(cell) for cell in row] for row in rows]
    sides = ["left" if column in left else "right" for column in range(len(heading))]
    return tabulate(body, heading, "pipe", colalign=sides if body else None, disable_numparse=True)


def as_csv(rows: Iterable[Sequence[object]], separator: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(
        map(_no_formula, row) for row in rows
    )
    return text.getvalue().removesuffix("\n")


def _no_formula(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text  # noqa: RUF001
