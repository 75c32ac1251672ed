"""Commands that take a bot from nothing into the store."""

import itertools
import re
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.cli.group import indented, with_detail
from arena.errors import UsageError
from arena.text import printable, shell_word

if TYPE_CHECKING:
    from arena import CheckStep, SubmitResult
    from arena.api.submissions import LoneBot


@click.command()
@click.argument("folder", metavar="NAME", type=options.PATH)
def new(folder: Path) -> None:
    """Write a small package with a working bot."""
    from arena import Context
    from arena.submissions.scaffold import write_package

    file = write_package(folder, Context().catalog)
    path = printable(shell_word(folder if folder.is_absolute() else f"./{folder}"))
    click.echo(
        f"Edit {printable(str(file))}, then:\n"
        f"  arena check {path}\n  arena compare {path} greedy\n  arena submit {path}"
    )


@click.command()
@click.argument("bot")
@options.command_line
@options.bot_options("--set", "the bot")
@click.option("--debug", metavar="GAME:MOVE", help="Replay the decision that a failure names.")
@options.sandbox()
@options.limits
def check(bot: str, command: str | None, sandbox: Any, debug: str | None, **given: Any) -> None:
    """Test a bot step by step, in the real sandbox.

    BOT is a name or a path.
    """
    from arena import Context, api
    from arena.api.submissions import lone_bot

    described = options.described_bot(bot, command, given["set"])
    limits, context = options.pop_limits(given), Context()
    if debug:
        with lone_bot(described, sandbox, limits, context) as lone:
            _debug(lone, debug)
        return
    result = api.check(
        described, sandbox=sandbox, limits=limits, on_step=_show, progress=True, context=context
    )
    if result.passed:
        click.echo(f"{printable(result.name)} is ready to play.")
        return
    flags = {"command": command, "sandbox": sandbox if sandbox != "strict" else None, **limits}
    words = ["arena", "check", bot, *(word for one in given["set"] for word in ("--set", one))]
    for flag, value in (flags | {"debug": result.steps[-1].decision}).items():
        words += [f"--{flag.replace('_', '-')}", value] if value else []
    how = "To replay that decision under pdb, outside the sandbox"
    if result.code.command:
        how = "To print the requests up to that decision, for the bot's standard input"
    again = printable(" ".join(map(shell_word, words)))
    click.echo(f"\n{indented(result.steps[-1].failure)}\n\n{how}:\n    {again}")
    raise click.exceptions.Exit(1)


def _show(step: "CheckStep") -> None:
    mark = click.style("FAIL", "red", bold=True) if step.failure else "ok  "
    click.echo(f"{mark}  {step.title}{step.note and ': '}{step.note}")


def _debug(lone: "LoneBot", where: str) -> None:
    from arena.submissions import debugging
    from arena.submissions.check_games import GAMES, Decision
    from arena.submissions.checking import Check

    numbers = re.fullmatch(r"(\d{1,9}):(\d{1,9})", where)
    if not numbers or int(numbers[1]) >= GAMES:
        raise UsageError("--debug takes GAME:MOVE, as a failed check prints it, such as 0:1.")
    checker = Check(lone.entrant, lone.level, lone.limits)
    game = debugging.reach(checker, Decision(int(numbers[1]), int(numbers[2])))
    if lone.entrant.code.command:
        click.echo(b"\n".join(debugging.requests(checker, game)))
    else:
        debugging.debug(checker, game, lone.spec.path)


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--name", default="", help="Enter it under this name, not its own.")
@click.option("--by-file", is_flag=True, help="Name each bot after its file or folder.")
@options.command_line
@click.option("--allow-unrepeatable", is_flag=True, help="Enter bots whose games do not repeat.")
@click.option("--dry-run", is_flag=True, help="Install and check, but enter nothing.")
@options.sandbox()
@options.limits
def submit(sources: tuple[str, ...], command: str | None, **given: Any) -> None:
    """Install, check and enter bots.

    A SOURCE is a package folder, a wheel, an sdist, a zip, a git URL or one .py file.
    """
    from arena import api
    from arena.report.grids import fitted

    if given["name"] and len(sources) > 1:
        raise UsageError("--name is for one source. For a batch, use --by-file.")
    limits = options.pop_limits(given)
    given |= {"limits": limits, "command": command or "", "progress": True}
    if len(sources) == 1:
        result = api.submit(sources[0], **given)
        click.echo(printable(f"{result.source} {_outcome(result)}"))
        return

    rows, numbers = [["source", "result"]], itertools.count(1)

    def show(result: "SubmitResult") -> None:
        outcome = "refused" if result.reason else printable(_outcome(result))
        click.echo(f"[{next(numbers)}/{len(sources)}] {result.source} {outcome}", err=True)
        if result.reason:
            click.echo(textwrap.indent(with_detail(result.reason, result.detail), "    "), err=True)
        lines = textwrap.wrap(printable(_outcome(result)), 64, max_lines=6)
        rows.extend(["" if index else result.source, line] for index, line in enumerate(lines))

    results = api.submit_all(sources, on_result=show, **given)
    refused = sum(result.status == "refused" for result in results)
    click.echo(fitted(rows, left=(0, 1), elastic=(0,)))
    passed = "passed" if given["dry_run"] else "entered"
    click.echo(f"\n{len(sources) - refused} {passed}, {refused} refused.")
    if refused:
        raise click.exceptions.Exit(1)


def _outcome(result: "SubmitResult") -> str:
    if result.status == "refused":
        return f"refused: {result.reason}"
    return f"{result.status} as {result.label or result.name}"
