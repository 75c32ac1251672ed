"""Commands for a class's teacher: likely copies, feedback and grades."""

import json
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.errors import UsageError
from arena.text import count, printable

if TYPE_CHECKING:
    from arena import SimilarPair

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t"}
_CAUTION = (
    "This is evidence, and no verdict. Short bots have little code to differ in, and simple honest "
    "bots often play alike. Read the passages before you judge."
)


@click.command()
@click.option(
    "--starter", "starters", multiple=True, type=options.PATH, help="Code that you handed out."
)
@click.option(
    "--top", type=click.IntRange(1), metavar="N", help="Only N pairs. [default: 15 in a table]"
)
@click.option("--workers", type=int, metavar="N", help="Bots at once. [default: the cores]")
@click.option(
    "--config", type=options.PATH, metavar="FILE", help="Use its first variant and limits."
)
@options.style
@options.sandbox()
@options.limits
def similar(style: str, top: int | None, **given: Any) -> None:
    """List pairs of bots that may be copies.

    It compares the submissions and the reference bots, by their code and by their play.
    """
    import msgspec

    from arena import api

    pairs = api.similar(limits=options.pop_limits(given), progress=True, **given)
    if style == "json":
        click.echo(json.dumps({"pairs": msgspec.to_builtins(pairs[:top])}, indent=2))
        return
    shown = pairs[: top or 15]
    for number, pair in enumerate(shown, 1):
        click.echo(
            "\n    ".join(
                map(printable, [f"{number}. {pair.first} and {pair.second}", *_evidence(pair)])
            )
            + "\n"
        )
    if len(shown) < len(pairs):
        click.echo(f"--top {len(pairs)} lists the less likely pairs too.")
    click.echo(textwrap.fill(_CAUTION, 80) if pairs else "No two bots are much alike.")


def _evidence(pair: "SimilarPair") -> list[str]:
    others = f"; as much alike: {count(pair.others_alike, 'other bot')}"
    play = f"{pair.same_deals} of {count(pair.deals, 'deal')} are played identically"
    return [
        f"code  {pair.code_evidence}",
        *(
            f"      {one.first} is like {one.second}"
            for one in pair.passages
            if not pair.same_files
        ),
        f"play  {play}{others if pair.others_alike and pair.same_deals else ''}",
    ]


_marks = click.option(
    "--marks", type=options.PATH, metavar="DIR", help="Add the marks that `arena mark` wrote there."
)


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option(
    "--out",
    required=True,
    type=options.PATH,
    metavar="PATH",
    help="A folder, or a .zip for the course site to take back.",
)
@options.roster
@_marks
@options.force
def feedback(folder: Path, out: Path, **given: Any) -> None:
    """Write a private page for each student.

    DIR is a run, or a folder of marks. No page holds anyone else's code, messages or output.
    """
    from arena import api

    pages = api.feedback(folder, out, **given)
    news = f"has {count(len(pages), 'folder')}. Give each student only their own."
    click.echo(printable(str(out) if pages == [out] else f"{out} {news}"))


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@options.roster
@_marks
@click.option(
    "--out", type=options.PATH, metavar="FILE", help="CSV or .xlsx. [default: standard output]"
)
@click.option("--into", type=options.PATH, metavar="SHEET", help="Fill in the course site's sheet.")
@click.option("--column", metavar="HEADING", help="The column of that sheet to fill in.")
@click.option(
    "--separator",
    type=options.choice(*_SEPARATORS),
    default="comma",
    show_default=True,
    help="With semicolon, decimals have commas.",
)
@options.force
def grades(
    folder: Path,
    out: Path | None,
    into: Path | None,
    column: str | None,
    separator: str,
    force: bool,
    **given: Any,
) -> None:
    """Write a row for each student, or fill in a site's sheet.

    DIR is a run, or a folder of marks.
    """
    from arena import api
    from arena.classroom.sheets import grades_csv, grades_workbook
    from arena.report.saving import OutputFile

    if (into and not out) or (column is not None and not into):
        raise UsageError("--into needs --out." if into else "--column needs --into.")
    if into and out:
        click.echo(
            printable(str(api.fill_in(folder, into, out, column=column, force=force, **given)))
        )
        return
    if out and out.suffix.lower() in (".xls", ".ods"):
        raise UsageError(f"{out} cannot be written. Choose a name that ends in .xlsx or .csv.")
    rows, is_workbook = api.grades(folder, **given), out and out.suffix.lower() == ".xlsx"
    content = grades_workbook(rows) if is_workbook else grades_csv(rows, _SEPARATORS[separator])
    if out:
        with OutputFile(out, "grades", force, private=True).open() as file:
            file.write(content)
        click.echo(printable(str(out)))
    else:
        click.echo(content.decode("utf-8-sig") if sys.stdout.isatty() else content, nl=False)
