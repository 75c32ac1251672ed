"""`arena submit`, and how its results are shown."""

import itertools
import json
import textwrap
from collections import Counter
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.cli.authors import step_line
from arena.cli.group import with_detail
from arena.errors import UsageError
from arena.text import printable

if TYPE_CHECKING:
    from arena import CheckStep, SubmitResult

_SOURCE_COLUMNS, _RESULT_COLUMNS = 24, 54
_FOR_A_SERVER = ("sources", "to", "insecure", "style", "set", "note")
_NOT_FOR_A_CLASS = ("name", "author", "by_file", "command", "set", "note")


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--to", metavar="URL", help="Upload it to this server, and check it there.")
@options.insecure
@click.option("--class", "is_class", is_flag=True, help="SOURCE is a whole class's download.")
@options.roster
@click.option("--author", default="", metavar="NAME", help="Whose it is.")
@click.option("--name", default="", help="Enter it under this name, not its own.")
@options.bot_options("--set", "this version")
@click.option("--note", default="", metavar="TEXT", help="What has changed in this version.")
@click.option("--by-file", is_flag=True, help="Name each bot after its file or folder.")
@options.command_line
@click.option("--allow-unrepeatable", is_flag=True, help="Enter bots whose games do not repeat.")
@click.option("--dry-run", is_flag=True, help="Install and check, but enter nothing.")
@click.option("--workers", type=int, metavar="N", help="Checks at once. [default: the cores]")
@options.contest_rules
@options.style
@options.sandbox()
@options.limits
def submit(
    sources: tuple[str, ...],
    is_class: bool,
    style: str,
    workers: int | None,
    to: str | None,
    insecure: bool,
    **given: Any,
) -> None:
    """Install, check and enter bots.

    A SOURCE is a folder, a zip, a tar archive, a wheel, a git URL or one .py file. With --class it
    is a course site's download, or a folder with an entry for each student.
    """
    if to is not None:
        _upload(sources, to, insecure, style, options.parse_options(given["set"]), given["note"])
        return
    if insecure:
        raise UsageError("--insecure needs --to.")
    for key in _NOT_FOR_A_CLASS if is_class else ("roster",):
        if given.pop(key):
            flag = f"--{key.replace('_', '-')}"
            raise UsageError(f"{flag} {'does not go with' if is_class else 'needs'} --class.")
    given |= {"limits": options.pop_limits(given), "progress": True}
    if is_class:
        del given["allow_unrepeatable"]  # it goes unsaid there
    else:
        given["command"] = given["command"] or ""
        given["options"] = options.parse_options(given.pop("set"))
    if len(sources) == 1 and style == "table" and not is_class:
        from arena import api

        _show_result(api.submit(sources[0], **given))
        return
    results = (_submit_class if is_class else _submit_batch)(sources, given | {"workers": workers})
    click.echo(
        _as_json(results) if style == "json" else _as_table(results, is_class, given["dry_run"])
    )
    if any(result.status == "refused" for result in results):
        raise click.exceptions.Exit(1)


def _upload(
    sources: tuple[str, ...],
    url: str,
    insecure: bool,
    style: str,
    bot_options: dict[str, Any],
    note: str,
) -> None:
    from arena import Context
    from arena.client.connection import Server
    from arena.client.uploading import upload
    from arena.progress import Status
    from arena.submissions.submitting import SubmitRequest

    command = click.get_current_context()
    for option in command.command.params:
        if option.name not in _FOR_A_SERVER and options.is_given(option.name or ""):
            raise UsageError(
                f"{option.opts[0]} does not go with --to: the server has its own rules."
            )
    if len(sources) > 1:
        raise UsageError("--to takes one bot. For one of several files, name their folder.")
    with closing(Status(True)) as status:

        def show(step: "CheckStep") -> None:
            with status.hidden():
                click.echo(step_line(step), err=style == "json")

        context = Context()
        secrets = [context.store.home.resolve(), context.results.resolve()]
        request = SubmitRequest(sources[0], options=bot_options, note=note)
        result = upload(request, Server(url, insecure), secrets, show, status.show)
    if style == "json":
        click.echo(_as_json([result]))
        command.exit(int(result.status == "refused"))
    result.raise_if_refused()
    _show_result(result)


def _show_result(result: "SubmitResult") -> None:
    for line in [*result.remarks, f"{result.source} {_outcome(result)}"]:
        click.echo(printable(line))


def _submit_batch(sources: tuple[str, ...], given: dict[str, Any]) -> list["SubmitResult"]:
    from arena import api

    if given["name"] and len(sources) > 1:
        raise UsageError("--name is for one source. For a batch, use --by-file.")
    numbers = itertools.count(1)

    def show(result: "SubmitResult") -> None:
        outcome = "refused" if result.reason else printable(_outcome(result))
        click.echo(f"[{next(numbers)}/{len(sources)}] {result.source} {outcome}", err=True)
        if result.reason:
            reason = textwrap.fill(printable(result.reason), 76, break_long_words=False)
            click.echo(textwrap.indent(reason + with_detail("", result.detail), "    "), err=True)

    return api.submit_all(sources, on_result=show, **given)


def _submit_class(sources: tuple[str, ...], given: dict[str, Any]) -> list["SubmitResult"]:
    from arena import api

    if len(sources) > 1:
        raise UsageError("--class takes one download or folder. Name the folder, not its entries.")

    def show(result: "SubmitResult") -> None:  # a refusal's details are for the student's feedback
        click.echo(printable(f"{result.author}: {result.status}"), err=True)

    return api.submit_class(sources[0], on_result=show, **given)


def _outcome(result: "SubmitResult") -> str:
    status = f"{result.status}{' (late)' if result.late else ''}"
    if result.reason:
        return f"{status}: {result.reason}"
    return f"{status} as {result.label or result.name}"


def _as_json(results: list["SubmitResult"]) -> str:
    import msgspec

    return json.dumps({"submissions": msgspec.to_builtins(results)}, indent=2)


def _as_table(results: list["SubmitResult"], is_class: bool, dry_run: bool) -> str:
    from arena.report.grids import aligned

    rows = [["student" if is_class else "source", "result"]]
    authors = Counter(result.author for result in results)
    for result in results:
        used = f" ({result.class_name} in {result.file})" if result.file else ""
        texts = [_outcome(result) + ("" if result.reason else used), *result.notes]
        lines = [line for text in texts for line in _wrapped(text, _RESULT_COLUMNS)]
        has_namesake = authors[result.author] > 1 and result.author_id
        student = f"{result.author} ({result.author_id})" if has_namesake else result.author
        source = _wrapped(student if is_class else result.source, _SOURCE_COLUMNS)
        rows += map(list, itertools.zip_longest(source, lines, fillvalue=""))
    counts = Counter({"passed" if dry_run else "entered": 0, "unchanged": 0, "refused": 0})
    counts.update(result.status for result in results)
    count = (
        ", ".join(f"{n} {status}" for status, n in counts.items() if n or status != "unchanged")
        + "."
    )
    return f"{aligned(rows, left=(0, 1))}\n\n{count}"


def _wrapped(text: str, columns: int) -> list[str]:
    return textwrap.wrap(printable(text), columns, max_lines=12, break_on_hyphens=False)
