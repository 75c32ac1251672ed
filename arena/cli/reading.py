"""Commands that read a run."""

from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.text import count, printable

_PRIVATE = "Show, or leave out, what bots wrote or said."


@click.command()
@click.argument("folders", metavar="[DIR]...", nargs=-1, type=options.PATH)
@click.option("--variant", help="Only the games of this variant.")
@click.option(
    "--format", "style", type=options.choice("table", "json", "csv", "markdown"), default="table"
)
@click.option("--head-to-head", is_flag=True, help="List every match; in CSV, only the matches.")
@click.option(
    "--system",
    "--rating",
    "system",
    help="trueskill, elo or a plugin's. [default: the run's rating]",
)
@click.option(
    "--evidence",
    type=options.choice("tricks", "wins"),
    help="What to rate by. [default: the run's]",
)
@options.all_versions
def leaderboard(folders: tuple[Path, ...], style: str, head_to_head: bool, **given: Any) -> None:
    """Rank the bots of one or more runs.

    By default, of the latest run under results/.
    """
    from arena import api
    from arena.report.tables import format_leaderboard

    board = api.leaderboard(*folders, **given)
    click.echo(format_leaderboard(board, style, head_to_head))


@click.command()
@click.argument("folders", metavar="[DIR]...", nargs=-1, type=options.PATH)
@click.option("--out", type=options.PATH, metavar="FILE", help="[default: DIR/report.html]")
@click.option("--folder", type=options.PATH, help="Write static files that hold every game.")
@click.option("--private/--public", default=False, show_default=True, help=_PRIVATE)
@options.force
@options.all_versions
def report(folders: tuple[Path, ...], private: bool, **given: Any) -> None:
    """Write one or more runs as a web page, with replays."""
    from arena import api

    click.echo(printable(str(api.write_report(*folders, public=not private, **given))))


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.argument("game", type=int)
@click.option("--out", type=options.PATH, metavar="FILE", help="Write an HTML page instead.")
@click.option("--at", metavar="DEAL:STEP", help="Show one decision, such as 2:5.")
@click.option("--private/--public", default=None, help=f"{_PRIVATE} [default: public with --out]")
@options.force
def replay(
    folder: Path, game: int, out: Path | None, at: str | None, private: bool | None, force: bool
) -> None:
    """Show one game, by its id, move by move.

    --private adds what each bot printed, beside the move that printed it.
    """
    from arena.log.files import find_run
    from arena.log.output import read_prints
    from arena.log.reading import GameLog
    from arena.log.verifying import sound
    from arena.report import faults

    place = options.deal_and_step(at)
    with_prints, private = bool(private), not out if private is None else private
    log = GameLog(run := find_run(folder))
    record, audience = sound(log.game(game), log), faults.organiser if private else faults.everyone
    prints = [read_prints(run, bot, game) if with_prints else {} for bot in record.players]
    if out:
        from arena import Context
        from arena.api.reports import require_fit_to_publish
        from arena.report.pages import game_page
        from arena.report.saving import OutputFile

        if not private:
            require_fit_to_publish(filter(None, record.versions or ()), [run], Context())
        OutputFile(out, "replay", force, private).write(game_page(record, log, audience))
        address = place and f"{out.absolute().as_uri()}#deal={place[0]}&step={place[1]}"
        click.echo(address or printable(str(out)))
    elif place:
        from arena.report.terminal import decision_text

        click.echo(decision_text(record, *place, prints))
    else:
        from arena.report.terminal import game_text

        click.echo(game_text(record, audience, prints))


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=options.PATH)
def verify(folder: Path | None) -> None:
    """Replay every logged game through the rules."""
    from arena.log.files import find_run
    from arena.log.verifying import verify_run

    click.echo(f"{count(verify_run(find_run(folder)), 'game')} replayed: all follow the rules.")
