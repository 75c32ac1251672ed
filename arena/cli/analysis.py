"""Commands that look into a bot's decisions."""

import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.cli.group import indented, with_detail
from arena.errors import UsageError
from arena.text import count, printable

if TYPE_CHECKING:
    from arena import Answer

_run = click.argument("folder", metavar="[DIR]", required=False, type=options.PATH)


@click.command()
@_run
@click.option("--bot", metavar="NAME", help="Whose side to take. [default: the first of two]")
@click.option("--against", metavar="NAME", help="Only this opponent.")
@click.option("--variant", help="Only the games of this variant.")
@options.style
@click.option("--out", type=options.PATH, metavar="FILE", help="Write a page with replays too.")
@options.force
def differences(style: str, out: Path | None, force: bool, **given: Any) -> None:
    """Show which decisions win or lose a bot's tricks.

    Mirrored deals are grouped by the first decision that two bots made differently. DIR is a
    comparison or any other run; by default the latest.
    """
    from arena import api
    from arena.report.differences import differences_page, format_differences
    from arena.report.faults import first_faults_text
    from arena.report.saving import OutputFile

    if page := out and OutputFile(out, "differences", force):
        page.require_free()
    found = api.differences(**given)
    click.echo(format_differences(found, style))
    notes = [] if given["folder"] else [printable(f"These are the games of {found.folder}.")]
    if found.forfeits:
        lone_opponent = found.opponents if len(found.opponents) == 1 else ()
        notes.append(first_faults_text(found.folder, [found.bot, *lone_opponent]))
    if page:
        page.write(differences_page(found))
        notes.append(f"The page is {printable(str(out))}")
    elif found.decisions and style == "table":
        notes.append("With --out FILE, examples of every row open in the replay.")
    if text := "\n".join(filter(None, notes)):
        click.echo(f"\n{text}", err=True)


@click.command()
@_run
@click.option(
    "--by", type=options.choice("game", "deal", "trick"), default="game", show_default=True
)
@click.option("--out", type=options.PATH, metavar="FILE", help="[default: standard output]")
@options.force
@options.all_versions
def export(folder: Path | None, out: Path | None, **given: Any) -> None:
    """Write a run as CSV, with a row for each game, deal or trick."""
    from arena import api
    from arena.log.files import find_run

    if out and str(out) != "-":
        run = find_run(folder)
        rows = count(api.export(run, out, **given), "row")
        click.echo(printable(f"Wrote {rows} of {run} to {out}"), err=True)
        return
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    api.export(folder, sys.stdout, **given)


@click.command()
@click.argument("first", metavar="BOT|DIR")
@click.argument("words", metavar="POSITION|GAME", nargs=-1, required=True)
@options.variant
@click.option("--seed", type=int, default=0, show_default=True, help="For its random choices.")
@click.option("--at", metavar="DEAL:STEP", help="Which move of GAME. [default: its forfeit]")
@click.option("--bot", help="Whom to ask about GAME. [default: the bot that played it]")
@options.command_line
@options.bot_options("--set", "the bot")
@options.style
@options.sandbox()
@options.limits
def ask(first: str, words: tuple[str, ...], style: str, **given: Any) -> None:
    """Show what a bot does in a position, or in a logged game.

    POSITION is a line from a replay or a fault, or only what matters of one. In a GAME, the bot has
    the seed and the earlier moves that it had there.

    \b
        arena ask counter trump=H hand=AS,KH,9H,3C,4D,7D led=TH
        arena ask results/my-run 17 --at 2:5
    """
    import msgspec

    from arena.report.terminal import move_words, view_text

    given["limits"] = options.pop_limits(given)
    if len(words) == 1 and re.fullmatch("[0-9]{1,18}", words[0]):
        answer = _ask_again(Path(first), int(words[0]), **given)
    else:
        answer = _ask_once(first, " ".join(words), **given)
    if style == "json":
        fields = msgspec.structs.asdict(answer)
        del fields["view"]
        click.echo(json.dumps(msgspec.to_builtins(fields), indent=2))
    else:
        click.echo(f"{view_text(answer.view)}\n")
        if answer.output:
            click.echo(f"It printed:\n{indented(answer.output)}\n")
        if fault := answer.fault:
            click.echo(with_detail(f"{answer.bot} would forfeit ({fault.kind}):", fault.detail))
        else:
            done = "ends the game" if answer.move is None else move_words(answer.move)
            click.echo(printable(f"{answer.bot} {done}."))
        for line in ["It did the same in the game."] * bool(answer.is_as_logged) + [*answer.notes]:
            click.echo(printable(line))
    if answer.fault:
        raise click.exceptions.Exit(1)


def _ask_once(name: str, position: str, **given: Any) -> "Answer":
    from arena import Context, api, parse_position
    from arena.config.document import document_of
    from arena.config.variants import read_variant

    _refuse(given, ("at", "bot"), "is for a logged game, as in `arena ask DIR GAME`")
    context, variant = Context(), options.yaml_value(given.pop("variant"))
    try:
        view = parse_position(position, read_variant(document_of(variant), context.plugins).rules)
    except ValueError as error:
        raise UsageError(str(error)) from None
    described = options.described_bot(name, given.pop("command"), given.pop("set"))
    return api.ask(described, view, context=context, **given)


def _ask_again(folder: Path, game: int, bot: str | None, at: str | None, **given: Any) -> "Answer":
    from arena import api

    _refuse(given, ("variant", "seed"), "does not go with a logged game, which has its own")
    if bot is None:
        _refuse(given, ("command", "set"), "needs --bot")
    else:
        given["bot"] = options.described_bot(bot, given.pop("command"), given.pop("set"))
    return api.ask_again(folder, game, options.deal_and_step(at), **given)


def _refuse(given: dict[str, Any], names: tuple[str, ...], why: str) -> None:
    """Take options out of `given`, and raise if the user has typed one."""
    for name in names:
        del given[name]
        if options.is_given(name):
            raise UsageError(f"--{name} {why}.")
