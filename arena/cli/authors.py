"""Commands that take a bot from nothing into the store."""

import re
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.cli.frame import indented, with_detail
from arena.errors import ArenaError, UsageError
from arena.text import printable, shell_word

if TYPE_CHECKING:
    from arena.authoring.checking import Check
    from arena.tournament.entrants import Entrant


@click.command()
@click.argument("folder", metavar="NAME", type=options.PATH)
def new(folder: Path) -> None:
    """Write a small package with a working bot."""
    from arena.authoring.scaffold import write_package

    file = write_package(folder)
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
    from arena.authoring.checking import Check
    from arena.cli.bots import one_entrant

    settings = given.pop("set")
    limits = options.parse_limits(given)
    with one_entrant(bot, command, settings, sandbox) as (entrant, level, path):
        checker = Check(entrant, level, limits)
        if debug:
            _debug(checker, entrant, debug, path)
            return
        for step in checker.steps():
            mark = click.style("FAIL", "red", bold=True) if step.failure else "ok  "
            click.echo(f"{mark}  {step.title}{step.note and ': '}{step.note}")
            if step.failure:
                words = ["arena", "check", bot, *(["--command", command] if command else [])]
                words += [word for setting in settings for word in ("--set", setting)]
                words += ["--sandbox", sandbox] if sandbox != "strict" else []
                again = printable(" ".join(map(shell_word, [*words, "--debug", step.spot])))
                how = "To print the requests up to that decision, for the bot's standard input"
                if not entrant.program.command:
                    how = "To replay that decision under pdb, outside the sandbox"
                click.echo(f"\n{indented(step.failure)}\n\n{how}:\n    {again}")
                raise click.exceptions.Exit(1)
        click.echo(f"{printable(entrant.name)} is ready to play.")


def _debug(checker: "Check", entrant: "Entrant", where: str, path: str | None) -> None:
    from arena.authoring import debugging
    from arena.authoring.checking import GAMES, Spot

    numbers = re.fullmatch(r"(\d{1,9}):(\d{1,9})", where)
    if not numbers or int(numbers[1]) >= GAMES:
        raise UsageError("--debug takes GAME:MOVE, as a failed check prints it, such as 0:1.")
    witness = debugging.reach(checker, Spot(int(numbers[1]), int(numbers[2])))
    if entrant.program.command:
        click.echo(b"\n".join(debugging.requests(entrant, witness)))
    else:
        debugging.debug(entrant, witness, path)


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--name", default="", help="Enter it under this name, not its own.")
@click.option("--by-file", is_flag=True, help="Name each bot after its file or folder.")
@options.command_line
@click.option("--allow-unrepeatable", is_flag=True, help="Enter bots whose games do not repeat.")
@click.option("--dry-run", is_flag=True, help="Install and check, but enter nothing.")
@options.sandbox()
@options.limits
def submit(sources: tuple[str, ...], command: str | None, sandbox: Any, **given: Any) -> None:
    """Install, check and enter bots.

    A SOURCE is a package folder, a wheel, an sdist, a zip, a git URL or one .py file.
    """
    from arena.authoring.sources import without_password
    from arena.authoring.submitting import Desk
    from arena.plugins.folders import split_command
    from arena.report.grids import fitted
    from arena.sandbox.levels import level_in_force

    if given["name"] and len(sources) > 1:
        raise UsageError("--name is for one source. For a batch, use --by-file.")
    level = level_in_force(sandbox, strangers=["a submission"])
    limits = options.parse_limits(given)
    desk = Desk(level, limits, command=split_command(command or ""), **given)
    passed = "passed as" if desk.dry_run else "entered as"
    if len(sources) == 1:
        click.echo(printable(f"{without_password(sources[0])} {passed} {desk.submit(sources[0])}"))
        return

    rows, refused = [["source", "result"]], 0
    for number, source in enumerate(sources, 1):
        shown = without_password(source)
        click.echo(f"[{number}/{len(sources)}] {printable(shown)}", err=True)
        try:
            rows.append([shown, f"{passed} {desk.submit(source)}"])
        except ArenaError as error:
            refused += 1
            click.echo(textwrap.indent(with_detail(str(error), error.detail), "    "), err=True)
            lines = textwrap.wrap(printable(f"refused: {error}"), 64, max_lines=6)
            rows += [["" if index else shown, line] for index, line in enumerate(lines)]
    click.echo(fitted(rows, left=(0, 1), elastic=(0,)))
    click.echo(f"\n{len(sources) - refused} {passed.split()[0]}, {refused} refused.")
    if refused:
        raise click.exceptions.Exit(1)
