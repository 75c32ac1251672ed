"""Commands that play games into a run's folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.errors import ArenaError, UsageError
from arena.text import printable, shell_word

if TYPE_CHECKING:
    from arena import Changes, Marks, Tuning
    from arena.ranking.comparison import Comparison
    from arena.ranking.standings import Leaderboard

_FORFEITS = "`arena report --private` on that folder shows each forfeit and its cause."
_contest = click.option(
    "--config", type=options.PATH, metavar="FILE", help="Take its limits, and a variant of its."
)
_keep_going = click.option(
    "--keep-going", is_flag=True, help="Let a bot that no longer starts forfeit."
)


@click.command()
@click.argument("config", required=False, type=options.PATH)
@options.out
@options.pool
def run(config: Path | None, out: Path | None, **pool: Any) -> None:
    """Play a tournament and print its leaderboard.

    CONFIG is a YAML file. Without one, the reference bots play a short tournament.
    """
    from arena import api

    _show(api.run(config, out=out, progress=True, **pool))


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option("--max-games", type=int, metavar="N", help="Let a comparison go on to this many.")
@_keep_going
@options.style
@options.pool
def resume(folder: Path, style: str, **given: Any) -> None:
    """Finish an interrupted run, comparison, marking or tuning."""
    from arena import api

    _show(api.resume(folder, progress=True, **given), style)


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option("--config", type=options.PATH, metavar="FILE", help="[default: the run's own]")
@_keep_going
@options.pool
def update(folder: Path, **given: Any) -> None:
    """Take new and changed bots into a run.

    It reads the run's config again, and plays only the games that the current field lacks.
    """
    from arena import api

    _show(api.update(folder, on_changes=_show_changes, progress=True, **given))


def _show_changes(changes: "Changes") -> None:
    def with_version(name: str) -> str:
        label = changes.versions.get(name, name)
        return label if label.startswith(name) else f"{name} ({label})"

    lists = {
        "New": map(with_version, changes.new),
        "Changed": map(with_version, changes.changed),
        "Gone": changes.gone,
        "Changed settings": changes.settings,
    }
    for title, names in lists.items():
        if text := ", ".join(names):
            click.echo(printable(f"{title}: {text}."))
    click.echo("" if changes else "Nothing has changed.\n")


@click.command()
@click.argument("a")
@click.argument("b")
@options.style
@click.option(
    "--metric", type=options.choice("margin", "wins"), default="margin", show_default=True
)
@click.option("--margin", default=0.1, show_default=True, help="Tricks a deal that count as equal.")
@click.option(
    "--bounds", type=(float, float), default=(0, 20), help="Elo, for wins. [default: 0 20]"
)
@click.option("--elo-model", type=options.choice("logistic", "normalized"), default="logistic")
@click.option("--error-rate", default=0.05, show_default=True, help="Chance of a wrong verdict.")
@click.option("--max-games", type=int, metavar="N", help="Then it is undecided. [default: 20000]")
@click.option("--games", type=int, metavar="N", help="Play just this many, and judge at the end.")
@click.option(
    "--require",
    type=options.choice("stronger", "not-weaker"),
    help="Exit with status 1 unless A is shown to be so.",
)
@options.variant
@_contest
@click.option("--seed", metavar="N", help="[default: random]")
@options.bot_options("--set-a", "A")
@options.bot_options("--set-b", "B")
@options.sandbox("none")
@options.limits
@options.out
@options.pool
def compare(a: str, b: str, style: str, require: str | None, **given: Any) -> None:
    """Is bot A stronger than bot B?

    Each is a name or a path. Mirrored pairs are played until the evidence says stronger, weaker
    or equal.
    """
    from arena import api

    bots = [
        options.described_bot(bot, None, given.pop(key))
        for bot, key in ((a, "set_a"), (b, "set_b"))
    ]
    settings = _pop_settings(given)
    comparison = api.compare(*bots, settings=settings, progress=True, **given)
    _show(comparison, style)
    accepted = ("stronger", "equal") if require == "not-weaker" else ("stronger",)
    if require and comparison.verdict not in accepted:
        raise click.exceptions.Exit(1)
    if require and comparison.verdict == "equal" and sum(comparison.faults) == comparison.games:
        raise ArenaError("Every game was forfeited, so nothing was shown. Mend both bots first.")


@click.command()
@click.argument("config", type=options.PATH)
@click.argument("bots", metavar="[BOT]...", nargs=-1)
@click.option(
    "--out",
    type=options.PATH,
    metavar="DIR",
    help="A new folder, or one with earlier marks. [default: in results/]",
)
@options.style
@options.pool
def mark(config: Path, bots: tuple[str, ...], style: str, **given: Any) -> None:
    """Decide which of a contest's marks each bot gets.

    Each BOT is a name or a path. Without any, the config's bots that are submissions are marked.
    """
    from arena import api

    if config.is_dir() or config.suffix.lower() == ".py":
        raise UsageError(f"Name the contest's config first: arena mark CONFIG {shell_word(config)}")
    _show(api.mark(config, *bots, progress=True, **given), style)


@click.command()
@click.argument("bot")
@click.option(
    "--param",
    "params",
    multiple=True,
    required=True,
    metavar="NAME=LOW..HIGH",
    help="An option to search. Also NAME=LOW..HIGH:log, or NAME=A,B,C.",
)
@click.option("--against", metavar="BOT", default="counter", show_default=True)
@click.option("--budget", metavar="N", default=4000, show_default=True, help="Games in all.")
@options.style
@options.variant
@_contest
@click.option("--seed", metavar="N", help="[default: random]")
@options.command_line
@options.bot_options("--set", "the bot that stays fixed")
@options.bot_options("--set-against", "the opponent")
@options.sandbox("none")
@options.limits
@options.out
@options.pool
def tune(bot: str, params: tuple[str, ...], against: str, style: str, **given: Any) -> None:
    """Search a bot's options, and confirm the best on new cards.

    \b
        arena tune ./mine --param weight=0..1 --param depth=1..4
    """
    from arena import api

    ranges = {name.strip(): text for name, _, text in (one.partition("=") for one in params)}
    if len(ranges) < len(params):
        raise UsageError("Two --param name the same option. Remove one.")
    tuned = options.described_bot(bot, given.pop("command"), given.pop("set"))
    opponent = options.described_bot(against, None, given.pop("set_against"))
    settings = _pop_settings(given)
    _show(
        api.tune(tuned, ranges, against=opponent, settings=settings, progress=True, **given), style
    )


def _pop_settings(given: dict[str, Any]) -> dict[str, Any]:
    variant, limits = options.yaml_value(given.pop("variant")), options.pop_limits(given)
    if config := given.pop("config"):
        import msgspec

        from arena import Context
        from arena.config.document import document_of
        from arena.config.reading import read_entry_rules, read_limits

        variants, stated, _ = read_entry_rules(config, Context().plugins)
        if not options.is_given("variant"):
            variant = variants[0].name
        variant = next((one for one in variants if one.name == variant), variant)
        limits = msgspec.structs.asdict(read_limits(document_of(limits), stated))
    return {
        "variants": [variant],
        "limits": limits,
        **{key: given.pop(key) for key in ("seed", "sandbox")},
    }


def _show(result: "Leaderboard | Comparison | Marks | Tuning", style: str = "table") -> None:
    from arena.cli.marks_text import format_marks
    from arena.cli.tuning_text import format_tuning
    from arena.marking.results import Marks
    from arena.ranking.comparison import Comparison
    from arena.report.faults import first_faults_text
    from arena.report.tables import format_comparison, format_leaderboard
    from arena.tuning.folder import CONFIRMATION
    from arena.tuning.result import Tuning

    if isinstance(result, Marks):
        click.echo(format_marks(result, style))
        folder = printable(shell_word(result.folder))
        if not result.is_decided:
            raise ArenaError(f"Some marks are not decided. To try again: arena resume {folder}")
        click.echo(f"\nThe games are in {folder}", err=True)
        if any(one.forfeits for bot in result.bots for one in bot.results):
            names = [bot.name for bot in result.bots]
            click.echo(
                _FORFEITS if names[1:] else first_faults_text(result.folder, names), err=True
            )
        return
    if isinstance(result, Tuning):
        click.echo(format_tuning(result, style))
        if result.faults and style == "table":
            click.echo(f"\n{first_faults_text(str(Path(result.folder, CONFIRMATION)))}", err=True)
        return
    if isinstance(result, Comparison):
        click.echo(format_comparison(result, style))
        if style == "table":
            faults = f"{first_faults_text(result.folder)}\n" if any(result.faults) else ""
            folder, more = printable(shell_word(result.folder)), ""
            if result.verdict == "undecided":
                more = f"To play on:\n  arena resume {folder} --max-games {4 * result.games}\n"
            differ = f"To see where they differ:\n  arena differences {folder}"
            click.echo(f"\n{faults}{more}{differ}", err=True)
        return
    click.echo(format_leaderboard(result, style))
    click.echo(f"\nThe games are in {printable(str(result.folders[0]))}", err=True)
    if any(row.faults for row in result.standings):
        click.echo(_FORFEITS, err=True)
