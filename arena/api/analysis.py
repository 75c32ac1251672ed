"""Functions that look into a run's games, and into what a bot does in one position."""

import os
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any

import arena
from arena.api.runs import PathLike
from arena.api.submissions import ProcessLevel, lone_bot, process_level
from arena.context import Context
from arena.errors import ArenaError, UsageError
from arena.game import View, parse_position
from arena.limits import Limits
from arena.log.files import find_run
from arena.log.records import GameRecord
from arena.text import listed


def games(
    folder: PathLike | None = None, *, all_versions: bool = False, context: Context | None = None
) -> Iterator[GameRecord]:
    """Read the games that a run's leaderboard counts, in the order logged.

    Args:
        folder: the run or its log; by default the latest under the context's `results`.
        all_versions: every game, with earlier versions under names such as `mine@1`.
        context: as for `run`.

    Returns:
        The games, which are read as they are asked for. Each has its `decisions()`.

    Raises:
        UsageError: at once, for a folder that holds no run.
        ArenaError: for a damaged journal, or on reaching a damaged line.
    """
    from arena.ranking.stored_games import StoredGames

    return iter(StoredGames(_run(folder, context), all_versions))


def export(
    folder: PathLike | None,
    out: "PathLike | IO[str]",
    *,
    by: str = "game",
    all_versions: bool = False,
    force: bool = False,
    context: Context | None = None,
) -> int:
    """Write a run as flat CSV, which holds nothing that a bot wrote or said.

    Args:
        folder, all_versions, context: as for `games`.
        out: a path that ends in .csv or .csv.gz, or a file that is open for text.
        by: a row for each `game`, `deal` or `trick`.
        force: replace a file that this did not write, or that has been edited.

    Returns:
        The number of rows, without the heading.

    Raises:
        UsageError: for a folder that holds no run, or an `out` with another kind of name or
            other content.
        ArenaError: if the log is damaged. A file that was at `out` is then as it was.
    """
    from arena.analysis.rows import LAYOUTS
    from arena.log.records import BadGame
    from arena.ranking.stored_games import StoredGames
    from arena.report.grids import as_csv
    from arena.report.saving import OutputFile, csv_file

    if not isinstance(out, str | os.PathLike) and not hasattr(out, "write"):
        raise UsageError("`out` is a path, or a file that is open for text.")
    if by not in LAYOUTS:
        raise UsageError(f"`by` is one of {listed(LAYOUTS)}.")
    stored, layout, written = StoredGames(_run(folder, context), all_versions), LAYOUTS[by], 0
    with (
        csv_file(OutputFile(Path(out), "export", force))
        if isinstance(out, str | os.PathLike)
        else nullcontext(out)
    ) as file:
        file.write(as_csv([layout.heading]) + "\n")
        for game in stored:
            try:
                rows = layout.rows(game)
            except BadGame as error:
                raise stored.log.damage(f"game {game.id}: {error}") from None
            written += len(rows)
            file.write(as_csv(rows) + "\n" * bool(rows))
    stored.warn_of_gaps()
    return written


def differences(
    folder: PathLike | None = None,
    *,
    bot: str | None = None,
    against: str | None = None,
    variant: str | None = None,
    context: Context | None = None,
) -> "arena.Differences":
    """Group a bot's mirrored deals by the first decision that its opponent made differently.

    Args:
        folder, context: as for `games`.
        bot: whose side to take. Of two bots, by default the first.
        against: the only opponent to count; by default all.
        variant: the only variant to count.

    Returns:
        How often each kind of decision came first, what it gained or cost, and examples.

    Raises:
        UsageError: for a folder that holds no run, or names that it has no pair of games for.
        ArenaError: if the log is damaged.
    """
    from arena.analysis.differences import find_differences

    return find_differences(_run(folder, context), bot, against, variant)


def ask(
    bot: PathLike | Mapping[str, Any],
    position: str | View,
    *,
    seed: int = 0,
    sandbox: ProcessLevel = "strict",
    limits: Limits | Mapping[str, Any] | None = None,
    context: Context | None = None,
) -> "arena.Answer":
    """Start a bot in the sandbox, show it one position, and see what it does.

    Args:
        bot: a name, a path or a mapping, as under `bots` in a config.
        position: a line of text for `parse_position`, or a view in which a move is due.
        seed: for the bot's random choices.
        sandbox, limits, context: as for `check`.

    Returns:
        Its move or its fault, with the whole position and what it printed.

    Raises:
        UsageError: for an unknown bot, or a position that cannot arise.
        ArenaError: if the bot cannot start.
    """
    from arena.players.asking import Showing, show
    from arena.players.factory import lone_player
    from arena.players.referee import start_failure

    try:
        view = parse_position(position) if isinstance(position, str) else position
    except ValueError as error:
        raise UsageError(str(error)) from None
    if not view.legal and (view.hand or not view.piles):
        raise UsageError("No move is due in that view. Take one of a game's `decisions()`.")
    if seed not in range(2**53):
        raise UsageError("The seed is a whole number from 0 to 2**53 - 1.")
    with (
        lone_bot(bot, sandbox, limits, context or Context()) as lone,
        lone_player(lone.level, lone.entrant, lone.limits) as player,
    ):
        if failure := start_failure(player):
            raise ArenaError(f"{player.name} cannot start.", failure)
        return show(player, Showing(int(seed), [view]))[0]


def ask_again(
    folder: PathLike,
    game: int,
    at: tuple[int, int] | None = None,
    *,
    bot: PathLike | Mapping[str, Any] | None = None,
    sandbox: ProcessLevel = "strict",
    limits: Limits | Mapping[str, Any] | None = None,
    context: Context | None = None,
) -> "arena.Answer":
    """Put a logged game's question to its bot again, with the same seed and earlier moves.

    Args:
        folder, game: the run, and the game's id.
        at: the deal, from 1, and how many moves it has had; by default where it was forfeited.
        bot: as for `ask`; by default the run's own, whose files may have been edited since.
        sandbox, limits, context: as for `check`. Limits that are not given are the run's.

    Returns:
        Its move or its fault, what it printed for that move, and whether it `is_as_logged`.

    Raises:
        UsageError: for a game or a move that the run does not have, or a bot that is gone.
        ArenaError: if the run is damaged, or has lost its seed.
    """
    from arena.building.preparing import Preparer
    from arena.config.document import document_of
    from arena.config.reading import one_bot, read_limits
    from arena.tournament.asking_again import LoggedQuestion
    from arena.tournament.own_store import with_own_store

    context, run = context or Context(), find_run(Path(folder))
    question = LoggedQuestion(run, game, at)
    checked = read_limits(document_of(limits or {}), question.limits)
    if bot is not None:
        spec, stored_in = one_bot(bot, context), None
    elif question.spec and os.path.exists(question.spec.path or run):
        spec, stored_in, context = question.spec, run, with_own_store(run, context)
    else:
        raise UsageError("The bot's files are not where the run had them. Name them with --bot.")
    wanted = process_level(sandbox)
    level = context.vetting.level_for(
        wanted, [spec], None, stored_in if wanted == "strict" else None
    )
    with Preparer(context.catalog, [run, context.results], level) as preparer:
        return question.put_to(preparer.entrant(spec), level, checked)


def _run(folder: PathLike | None, context: Context | None) -> Path:
    return (
        find_run(Path(folder))
        if folder is not None
        else find_run(None, (context or Context()).results)
    )
