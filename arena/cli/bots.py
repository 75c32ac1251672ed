"""Commands about single bots: list them, remove one, play one."""

import json
import secrets
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.errors import ArenaError
from arena.text import options_text, printable

if TYPE_CHECKING:
    from arena import Code


@click.command()
@click.option("--all", "everything", is_flag=True, help="Earlier versions of submissions too.")
@click.option("--withdrawn", is_flag=True, help="Only the versions that are withdrawn.")
@options.style
def bots(everything: bool, withdrawn: bool, style: str) -> None:
    """List the bots that a config can name."""
    from arena import Context, api

    context = Context()
    codes = api.bots(all=everything, withdrawn=withdrawn, context=context)
    click.echo(_as_json(codes) if style == "json" else _as_table(codes))
    for code in context.catalog.installed:
        context.catalog.find(code.name)  # raises if two claim the name


def _as_table(codes: list["Code"]) -> str:
    """Lay out the bots as a table. Names are never shortened, since a reader types them next."""
    from arena.report.grids import fitted

    rows = [["name", "author", "version", "origin", "description", "hand-in"]]
    for code in codes:
        told = code.provenance
        author = f"{told.author} ({told.author_id})" if told.author_id else told.author
        version = f"{code.label.removeprefix(code.name)} {code.version}".strip()
        origin = "withdrawn" if code.withdrawn else code.origin
        hand_in = f"{'late' if told.late else ''} {told.commit[:7]}".strip()
        rows.append([code.name, author, version, origin, code.description[:200], hand_in])
    columns = [one for one in zip(*rows, strict=True) if any(one[1:])]
    elastic = [
        at for at, one in enumerate(columns) if one[0] in ("version", "origin", "description")
    ]
    table = fitted(list(zip(*columns, strict=True)), range(len(columns)), elastic)
    # Below the table, where they need not be shortened.
    particulars = [
        printable("  ".join(filter(None, [code.label, *given])))
        for code in codes
        if any(given := (code.provenance.note, options_text(code.options)))
    ]
    return "\n\n".join(filter(None, [table, "\n".join(particulars)]))


def _as_json(codes: list["Code"]) -> str:
    from msgspec.structs import asdict

    keys = ("name", "label", "version", "origin", "description", "withdrawn", "options")
    rows = [{key: getattr(code, key) for key in keys} | asdict(code.provenance) for code in codes]
    return json.dumps({"bots": rows}, indent=2)


@click.command()
@click.argument("name")
@click.option("--purge", is_flag=True, help="Delete its code. Runs that used it cannot be resumed.")
def withdraw(name: str, purge: bool) -> None:
    """Hide a submission: NAME@2 is one version, NAME all.

    New runs cannot name it. Its code is kept for the runs that used it.
    """
    from arena import api

    labels = ", ".join(api.withdraw(name, purge=purge))
    click.echo(printable(f"{'Deleted' if purge else 'Withdrew'} {labels}."))


@click.command()
@click.argument("bot")
@options.variant
@click.option("--open-piles", is_flag=True, help="Keep your piles in view.")
@click.option("--seed", type=click.IntRange(0), metavar="N", help="The same seed, the same cards.")
@options.command_line
@options.bot_options("--set", "the bot")
@options.sandbox()
@options.limits
def play(bot: str, variant: str, open_piles: bool, seed: int | None, **given: Any) -> None:
    """Play a game against a bot yourself.

    BOT is a name or a path.
    """
    from arena import Context
    from arena.api.submissions import lone_bot
    from arena.cli.person import Person, Quit
    from arena.config.document import document_of
    from arena.config.variants import read_variant
    from arena.players.factory import lone_player
    from arena.players.referee import deal_game, referee, start_failure

    context = Context()
    chosen = read_variant(document_of(options.yaml_value(variant)), context.plugins)
    seed = secrets.randbits(128) if seed is None else seed
    described = options.described_bot(bot, given["command"], given["set"])
    with (
        lone_bot(described, given["sandbox"], options.pop_limits(given), context) as lone,
        lone_player(lone.level, lone.entrant, lone.limits) as opponent,
    ):
        if failure := start_failure(opponent):
            raise ArenaError(f"{opponent.name} cannot start.", failure)
        state = deal_game(seed, chosen, 0)
        person = Person(state, opponent.name, opponent, open_piles)
        try:
            person.announce_result(referee(state, [person, opponent], seed, 0))
        except Quit:
            click.echo("\nYou left the game.")
