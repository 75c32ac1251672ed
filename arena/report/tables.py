"""The leaderboard and a comparison, in each output format."""

import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any

import msgspec

from arena.ranking.comparison import Comparison
from arena.ranking.intervals import Estimate
from arena.ranking.standings import PROVISIONAL_GAMES, Leaderboard, Match, Standing, Table
from arena.report import grids, stages
from arena.report.faults import Audience, organiser
from arena.text import count, gist, listed, printable, shorten

_FEW_MATCHES = 15
_NOT_SEPARATED, _PROVISIONAL = "≈", "?"
_SYSTEMS = {"trueskill": "TrueSkill", "elo": "Elo"}


def format_leaderboard(board: Leaderboard, style: str, head_to_head: bool = False) -> str:
    """Format a leaderboard as table, markdown, json or csv. A few matches are listed unasked."""
    if style == "json":
        return json_text(leaderboard_data(board))
    if style == "csv":
        return _csv(Match, board.matches) if head_to_head else _csv(Standing, board.standings)
    return "\n\n".join(_sections(board, style == "markdown", head_to_head))


def format_comparison(comparison: Comparison, style: str) -> str:
    if style == "json":
        return json_text(comparison)
    question = comparison.question
    bot, opponent = printable(question.bot), printable(question.opponent)
    by_wins = question.metric == "wins"
    within = f"{question.bounds[1]:g} Elo" if by_wins else f"{question.margin:g} tricks a deal"
    headline = {
        "stronger": f"{bot} is stronger than {opponent}.",
        "weaker": f"{bot} is weaker than {opponent}.",
        "equal": f"{bot} and {opponent} are equal to within {within}.",
        "undecided": f"{bot} against {opponent} is undecided.",
    }[comparison.verdict]
    if comparison.decided_by_forfeits:
        forfeits = zip(comparison.faults, (bot, opponent), strict=True)
        whose = " and ".join(f"{number:,} by {name}" for number, name in forfeits if number)
        headline = f"{headline[:-1]}, because of forfeits: {whose}."
    margin = Estimate(comparison.margin, comparison.margin_low, comparison.margin_high)
    lines = [
        headline,
        f"  games    {comparison.games:,}: won {comparison.wins:,}, lost {comparison.losses:,}, "
        f"drawn {comparison.draws:,}",
        f"  margin   {margin_text(margin)} tricks a deal",
        f"  pairs    {list(comparison.pairs)}, from two losses to two wins",
        f"  log      {printable(comparison.folder)}",
    ]
    if by_wins:
        lines.insert(
            -1,
            f"  test     by wins, to within {within}, error rate {100 * question.error_rate:g}%; "
            f"LLR {comparison.llr:.2f} for stronger",
        )
    if any(comparison.faults):
        own, other = comparison.faults
        lines[3:3] = [
            f"  faults   {own:,} by {bot}, {other:,} by {opponent}",
            f"           the test takes each to lose every trick of a game, for a margin of "
            f"{comparison.tested_margin:+.2f}",
        ]
    return "\n".join(lines)


def percent(share: Estimate) -> str:
    if share.low is None or share.high is None:
        return f"{100 * share.value:.1f}"
    return f"{100 * share.value:.1f} ({_bound(share.low)}–{_bound(share.high)})"


def margin_text(margin: Estimate | None) -> str:
    if margin is None:
        return "–"
    return f"{margin.value:+.2f}" + (
        "" if margin.high is None else f" ±{margin.high - margin.value:.2f}"
    )


def elo_text(match: Match) -> str:
    low = "−∞" if match.elo_low is None else f"{match.elo_low:+z.0f}"
    high = "+∞" if match.elo_high is None else f"{match.elo_high:+z.0f}"
    value = ("+∞" if match.wins else "−∞") if match.elo is None else f"{match.elo:+z.0f}"
    return f"{value} ({low}, {high})"


def milliseconds(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}" if value < 10 else f"{value:,.0f}"


def system_name(board: Leaderboard) -> str:
    return _SYSTEMS.get(board.system, board.system)


def incident_notes(board: Leaderboard, audience: Audience = organiser) -> list[str]:
    """Say what the machine's failures did to the run. A reason may quote either bot."""
    notes = [
        f"Set aside: {' against '.join(match.players)} ({match.variant}), with "
        f"{count(match.unplayed, 'game')} unplayed"
        + (f": {shorten(match.reason, 200)}." if all(map(audience, match.players)) else ".")
        for match in board.set_aside
    ]
    if board.replays:
        notes.append(
            f"The machine failed {count(len(board.replays), 'time')}, and the games under way "
            "were played again. journal.jsonl lists each."
        )
    return notes


def comparability_notes(board: Leaderboard) -> list[str]:
    """Say where the order of a table does not compare its bots."""
    notes = []
    # If all the games together leave bots apart, saying so of each variant would add nothing.
    for title, table in board.tables if board.overall.connected else [("", board.overall)]:
        if table.connected:
            continue
        groups = [f"({listed(group, 3)})" for group in table.linked_groups]
        under = "" if table is board.overall else f" under {title}"
        notes.append(
            f"No game{under} links these groups of bots: {listed(groups, 4)}. Their ratings "
            "cannot be compared, so the order holds only within each group."
        )
    runs = board.results.runs if board.results else []
    if len({run.config.limits for run in runs}) > 1:
        notes.append(
            "These runs had different limits, so a bot that uses its time or memory cannot be "
            "compared between them."
        )
    return notes


def ranking_notes(board: Leaderboard, on_a_server: bool = False) -> list[str]:
    """Say what a reader must know of a table that is no plain round-robin's."""
    tables = [table for _, table in board.tables]
    notes = []
    if not all(table.even for table in tables):
        notes.append("The bots did not all meet equally often, so they are ordered by mu.")
    if any(table.is_against_field for table in tables):
        notes[-1] += (
            " vs field = the share of games that a bot would be expected to win against all the "
            "others. Its margin is against all of them too."
        )
    notes += filter(None, {order_note(board, table) for table in tables})
    if any(row.draws for row in board.standings):
        notes.append("A share of games won counts each draw as half a win.")
    if any(row.provisional for table in tables for row in table.standings):
        notes.append(f"{_PROVISIONAL} Provisional: it has under {PROVISIONAL_GAMES} games.")
    if board.stages:
        notes.append("This estimates strength from all games. The format decides the placings.")
    if board.hidden_games:
        notes.append(
            f"Not counted: {count(board.hidden_games, 'game')} of versions, variants or limits "
            "that no longer play." + ("" if on_a_server else " --all-versions shows them.")
        )
    return notes


def order_note(board: Leaderboard, table: Table) -> str:
    """Explain an order that is not that of the games won, if the table has one."""
    shares = [row.win_rate.value for row in table.standings]
    if board.evidence == "wins" or not table.even or shares == sorted(shares, reverse=True):
        return ""
    return (
        "A bot can stand above one that has won a few more games. Ratings learn from the tricks "
        "too, which show with less luck who would win more in the long run."
    )


def rank_text(row: Standing) -> str:
    marks = _NOT_SEPARATED * (row.separated is False) + _PROVISIONAL * row.provisional
    return f"{row.rank}{marks}"


def name_text(row: Standing) -> str:
    return label_text(row.name, row.version)


def label_text(name: str, label: str | None) -> str:
    """Return a bot's name with its version, if that is not the first."""
    own, _, number = (label or "").partition("@")
    return f"{name}@{number}" if own == name and number not in ("", "1") else name


def rating_text(row: Standing, table: Table) -> str:
    return f"{row.rating if table.even else row.mu:.1f}"


def share_texts(row: Standing) -> list[str]:
    return [percent(row.field_score or row.win_rate), margin_text(row.margin)]


def _bound(share: float) -> str:
    return "100" if share >= 0.9995 else f"{100 * share:.1f}"


def _sections(board: Leaderboard, markdown: bool, head_to_head: bool) -> Iterator[str]:
    text = grids.markdown_text if markdown else printable
    for title, table in board.tables:
        yield f"{'### ' * markdown}{text(shorten(title, 70))}: {count(table.games, 'game')}"
        if table.games:
            yield _standings(table, markdown)
        if table.games and (head_to_head or (table is board.overall and _is_short(table))):
            yield _matches(table, markdown)
    notes = [
        f"rating = mu − 3 sigma ({text(system_name(board))}). "
        "margin = own tricks less the other's, per deal."
    ]
    if any(row.separated is False for _, table in board.tables for row in table.standings):
        notes.append(f"{_NOT_SEPARATED} The games do not yet separate this bot from the next.")
    if not head_to_head and not _is_short(board.overall):
        notes.append("`arena leaderboard --head-to-head` lists every match.")
    absences = [
        f"Left out: {name} could not start: {shorten(gist(reason), 200)}"
        for name, reason in board.left_out.items()
    ]
    cautions = [*comparability_notes(board), *ranking_notes(board)]
    for note in map(text, [*cautions, *absences, *incident_notes(board)]):
        notes.append(note if markdown else textwrap.fill(note, grids.WIDTH, subsequent_indent="  "))
    yield ("\n\n" if markdown else "\n").join(notes)
    yield from stages.sections(board, markdown)


def _is_short(table: Table) -> bool:
    return table.match_count <= _FEW_MATCHES


def _standings(table: Table, markdown: bool) -> str:
    shares = "vs field % (95%)" if table.is_against_field else "won % (95%)", "margin (95%)"
    rows = [["#", "bot", "rating", "mu", "sigma", "games", *shares, "faults", "ms/move"]]
    for row in table.standings:
        skill = [f"{value:.2f}" for value in (row.rating, row.mu, row.sigma)]
        results = [f"{row.games:,}", *share_texts(row), f"{row.faults:,}"]
        time = milliseconds(row.cpu_ms_per_move)
        rows.append([rank_text(row), name_text(row), *skill, *results, time])
    if markdown:
        return grids.markdown(rows, left=(0, 1))
    if grids.width(whole := grids.aligned(rows, left=(0, 1))) <= grids.WIDTH:
        return whole
    # Names matter more than the figures that the order does not go by.
    kept = 2 if table.even else 3
    return grids.fitted([[*row[:2], row[kept], *row[5:]] for row in rows], (0, 1), elastic=(1,))


def _matches(table: Table, markdown: bool) -> str:
    rows = [["bot", "against", "won-lost-drawn", "Elo (95%)", "margin (95%)"]]
    for match in table.matches:
        score = f"{match.wins}-{match.losses}-{match.draws}"
        rows.append([match.bot, match.opponent, score, elo_text(match), margin_text(match.margin)])
    return grids.markdown(rows, (0, 1)) if markdown else grids.fitted(rows, (0, 1), (0, 1))


def leaderboard_data(board: Leaderboard) -> dict[str, Any]:
    def data(table: Table) -> dict[str, Any]:
        rows = {"standings": table.standings, "matches": table.matches}
        return rows | {"games": table.games, "even": table.even}

    placings = {"placings": board.placings, "stages": board.stages} if board.stages else {}
    return {
        **data(board.overall),
        **placings,
        "variants": {name: data(table) for name, table in board.variants.items()},
        "system": board.system,
        "evidence": board.evidence,
        "left_out": board.left_out,
        "replays": len(board.replays),
        "set_aside": [
            {key: getattr(match, key) for key in ("players", "variant", "unplayed", "reason")}
            for match in board.set_aside
        ],
    }


def json_text(data: object) -> str:
    """Return indented JSON in ASCII, which is safe on any terminal."""
    text = msgspec.json.format(msgspec.json.encode(data)).decode()
    return re.sub(r"[^\0-~]+", lambda beyond: json.dumps(beyond[0])[1:-1], text)


def _csv(kind: type[msgspec.Struct], rows: list[Any]) -> str:
    # An estimate takes three columns.
    estimates = ("win_rate", "score", "margin", "field_score")
    columns = [
        (field, part)
        for field in kind.__struct_fields__
        for part in (("value", "low", "high") if field in estimates else ("",))
    ]
    heading = [f"{field}_{part}" if part in ("low", "high") else field for field, part in columns]

    def cell(row: Any, field: str, part: str) -> object:
        value = getattr(row, field)
        return getattr(value, part) if part and value else value

    return grids.as_csv([heading, *([cell(row, *column) for column in columns] for row in rows)])
