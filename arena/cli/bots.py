"""Commands about single bots: list them, remove one, play one."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.errors import ArenaError
from arena.text import printable

if TYPE_CHECKING:
    from arena.sandbox.limits import Level
    from arena.tournament.entrants import Entrant


@click.command()
@click.option("--all", "everything", is_flag=True, help="Earlier versions of submissions too.")
def bots(everything: bool) -> None:
    """List the bots that a config can name."""
    from arena.plugins.catalog import Catalog
    from arena.report.grids import fitted

    catalog = Catalog()
    rows = [["name", "version", "origin", "description"]]
    for listing in [*catalog.installed, *(catalog.submitted if everything else catalog.latest)]:
        rows.append([listing.name, listing.version, listing.origin, listing.description[:200]])
    click.echo(fitted(rows, left=range(4), elastic=(1, 2, 3)))
    for listing in catalog.installed:
        catalog.find(listing.name)  # raises if two claim the name


@click.command()
@click.argument("name")
def withdraw(name: str) -> None:
    """Remove a submission: NAME@2 is one version, NAME all."""
    from arena.plugins.store import Store

    gone = Store().withdraw(name)
    click.echo(printable(f"Withdrew {', '.join(submission.label for submission in gone)}."))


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
    from arena.cli.person import Person, Quit
    from arena.plugins.extensions import Extensions
    from arena.sandbox.faults import Forfeit
    from arena.sandbox.levels import lone_player
    from arena.tournament.config.document import document_of
    from arena.tournament.config.reading import read_variant
    from arena.tournament.referee import deal_game, referee

    chosen = read_variant(document_of(options.yaml_value(variant)), Extensions())
    seed = secrets.randbits(128) if seed is None else seed
    entry = [given.pop(key) for key in ("command", "set", "sandbox")]
    limits = options.parse_limits(given)
    with (
        one_entrant(bot, *entry) as (entrant, level, _),
        lone_player(level, entrant.program, entrant.options, limits) as opponent,
    ):
        try:
            opponent.load()
        except Forfeit as forfeit:
            raise ArenaError(f"{entrant.name} cannot start.", forfeit.detail) from None
        state = deal_game(seed, chosen, 0)
        person = Person(state, entrant.name, opponent, open_piles)
        try:
            person.announce_result(referee(state, [person, opponent], seed, 0))
        except Quit:
            click.echo("\nYou left the game.")


@contextmanager
def one_entrant(
    bot: str, command: str | None, settings: Iterable[str], sandbox: "Level"
) -> Iterator[tuple["Entrant", "Level", str | None]]:
    """The bot named on the command line, the level that it runs at, and its path if it has one."""
    from msgspec.structs import replace

    from arena.plugins.catalog import Catalog
    from arena.plugins.folders import split_command
    from arena.sandbox.levels import level_in_force
    from arena.tournament.config.bots import name_or_path
    from arena.tournament.entrants import strangers
    from arena.tournament.preparing import prepared

    spec = name_or_path(bot, Path.cwd(), Catalog(), split_command(command or ""))
    with prepared([replace(spec, options=options.parse_options(settings))]) as entrants:
        yield entrants[0], level_in_force(sandbox, strangers(entrants)), spec.path
