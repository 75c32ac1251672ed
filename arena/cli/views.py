"""Commands that read a run."""

from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.text import count, printable

_all_versions = click.option(
    "--all-versions", is_flag=True, help="Also rank the versions that an update replaced."
)


@click.command()
@click.argument("folders", metavar="[DIR]...", nargs=-1, type=options.PATH)
@click.option("--variant", help="Only the games of this variant.")
@click.option(
    "--format", "style", type=options.choice("table", "json", "csv", "markdown"), default="table"
)
@click.option("--head-to-head", is_flag=True, help="List every match; in CSV, only the matches.")
@click.option("--system", default="trueskill", show_default=True, help="Or elo, or a plugin's.")
@_all_versions
def leaderboard(folders: tuple[Path, ...], style: str, head_to_head: bool, **given: Any) -> None:
    """Rank the bots of one or more runs.

    By default, of the latest run under results/.
    """
    from arena import api
    from arena.report.tables import format_leaderboard

    board = api.leaderboard(*folders, **given)
    click.echo(format_leaderboard(board, style, head_to_head))


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=options.PATH)
@click.option("--out", type=options.PATH, metavar="FILE", help="[default: DIR/report.html]")
@_all_versions
def report(folder: Path | None, out: Path | None, all_versions: bool) -> None:
    """Write a run as one HTML page, with replays."""
    from arena import api
    from arena.report.page import report_page, write_page

    board = api.leaderboard(*filter(None, [folder]), all_versions=all_versions)
    run = board.folders[0]
    out = out or (run / "report.html" if run.is_dir() else run.with_name(f"{run.name}.html"))
    write_page(out, report_page(board))
    click.echo(printable(str(out)))


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.argument("game", type=int)
@click.option("--out", type=options.PATH, metavar="FILE", help="Write an HTML page instead.")
def replay(folder: Path, game: int, out: Path | None) -> None:
    """Show one game, by its id, move by move."""
    from arena.log.reading import GameLog, find_run
    from arena.log.verifying import sound

    log = GameLog(find_run(folder))
    record = sound(log.game(game), log)
    if out:
        from arena.report.page import game_page, write_page

        write_page(out, game_page(record, log))
        click.echo(printable(str(out)))
    else:
        from arena.report.terminal import game_text

        click.echo(game_text(record))


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=options.PATH)
def verify(folder: Path | None) -> None:
    """Replay every logged game through the rules."""
    from arena.log.reading import find_run
    from arena.log.verifying import verify_run

    click.echo(f"{count(verify_run(find_run(folder)), 'game')} replayed: all follow the rules.")
