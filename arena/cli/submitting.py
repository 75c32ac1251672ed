"""`arena submit`, and how its results are shown."""

import itertools
import json
import textwrap
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.cli.group import with_detail
from arena.errors import UsageError
from arena.text import printable

if TYPE_CHECKING:
    from arena import SubmitResult

_SOURCE_COLUMNS, _RESULT_COLUMNS = 24, 54


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--name", default="", help="Enter it under this name, not its own.")
@click.option("--by-file", is_flag=True, help="Name each bot after its file or folder.")
@options.command_line
@click.option("--allow-unrepeatable", is_flag=True, help="Enter bots whose games do not repeat.")
@click.option("--dry-run", is_flag=True, help="Install and check, but enter nothing.")
@click.option("--workers", type=int, metavar="N", help="Checks at once. [default: the cores]")
@options.contest_rules
@options.style
@options.sandbox()
@options.limits
def submit(sources: tuple[str, ...], style: str, workers: int | None, **given: Any) -> None:
    """Install, check and enter bots.

    A SOURCE is a folder, a zip, a tar archive, a wheel, a git URL or one .py file.
    """
    from arena import api

    if given["name"] and len(sources) > 1:
        raise UsageError("--name is for one source. For a batch, use --by-file.")
    limits = options.pop_limits(given)
    given |= {"limits": limits, "command": given["command"] or "", "progress": True}
    if len(sources) == 1 and style == "table":
        result = api.submit(sources[0], **given)
        for line in [*_remarks(result), f"{result.source} {_outcome(result)}"]:
            click.echo(printable(line))
        return
    numbers = itertools.count(1)

    def show(result: "SubmitResult") -> None:
        outcome = "refused" if result.reason else printable(_outcome(result))
        click.echo(f"[{next(numbers)}/{len(sources)}] {result.source} {outcome}", err=True)
        if result.reason:
            reason = textwrap.fill(printable(result.reason), 76, break_long_words=False)
            click.echo(textwrap.indent(reason + with_detail("", result.detail), "    "), err=True)

    results = api.submit_all(sources, on_result=show, workers=workers, **given)
    click.echo(_as_json(results) if style == "json" else _as_table(results, given["dry_run"]))
    if any(result.status == "refused" for result in results):
        raise click.exceptions.Exit(1)


def _outcome(result: "SubmitResult") -> str:
    if result.status == "refused":
        return f"refused: {result.reason}"
    return f"{result.status} as {result.label or result.name}"


def _remarks(result: "SubmitResult") -> list[str]:
    used = [f"The bot is the class {result.class_name} in {result.file}."] if result.file else []
    return [*used, *result.notes]


def _as_json(results: list["SubmitResult"]) -> str:
    import msgspec

    return json.dumps({"submissions": msgspec.to_builtins(results)}, indent=2)


def _as_table(results: list["SubmitResult"], dry_run: bool) -> str:
    from arena.report.grids import aligned

    rows = [["source", "result"]]
    for result in results:
        used = f" ({result.class_name} in {result.file})" if result.file else ""
        texts = [_outcome(result) + ("" if result.reason else used), *result.notes]
        lines = [line for text in texts for line in _wrapped(text, _RESULT_COLUMNS)]
        source = _wrapped(result.source, _SOURCE_COLUMNS)
        rows += map(list, itertools.zip_longest(source, lines, fillvalue=""))
    refused = sum(result.status == "refused" for result in results)
    count = f"{len(results) - refused} {'passed' if dry_run else 'entered'}, {refused} refused."
    return f"{aligned(rows, left=(0, 1))}\n\n{count}"


def _wrapped(text: str, columns: int) -> list[str]:
    return textwrap.wrap(printable(text), columns, max_lines=12, break_on_hyphens=False)
