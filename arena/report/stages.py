"""A stage's tables and bracket, and the placings, as text."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from arena.log.placings import BracketMatch, GroupResult, StageResult
from arena.ranking.standings import Leaderboard
from arena.report import grids
from arena.text import printable, shorten

_NAME_COLUMNS = (40, 24, 16)


def title_of(stage: StageResult, group: GroupResult) -> str:
    name = f"{stage.name} ({stage.schedule})" if stage.name else stage.schedule
    return f"{name}, {group.name}" if group.name else name


def table_rows(stage: StageResult, group: GroupResult) -> list[list[str]]:
    headings = list(dict.fromkeys(key for one in group.placings for key in one.figures))
    going_on = {placing.name for placing in stage.placings[: stage.advancing]}
    return [["#", "bot", *headings, *([""] if going_on else [])]] + [
        [
            *(str(one.place), one.name, *(one.figures.get(key, "") for key in headings)),
            *(["advances" if one.name in going_on else ""] if going_on else []),
        ]
        for one in group.placings
    ]


def rounds_of(
    bracket: Sequence[BracketMatch],
) -> tuple[list[list[BracketMatch]], list[BracketMatch]]:
    """Split a bracket into the rounds that form a tree, and other matches such as third place's."""
    rounds = [list(matches) for _, matches in groupby(bracket, lambda match: match.round)]
    tree = rounds[:1]
    for matches in rounds[1:]:
        if [name for one in matches for name in one.players] != [one.winner for one in tree[-1]]:
            break
        tree.append(matches)
    if not tree or len(tree[-1]) > 1:
        return [], list(bracket)
    return tree, [match for matches in rounds[len(tree) :] for match in matches]


def score_text(match: BracketMatch) -> str:
    """Return a match's score from the winner's side."""
    if match.players[1] is None:
        return "bye"
    won, lost = match.wins if match.winner == match.players[0] else match.wins[::-1]
    return f"{won:,}–{lost:,}" + (f" ({match.tie_break})" if match.tie_break else "")


def sections(board: Leaderboard, markdown: bool) -> Iterator[str]:
    text, grid = (grids.markdown_text, grids.markdown) if markdown else (printable, _fitted)
    for stage in board.stages:
        for group in stage.groups:
            yield "### " * markdown + text(title_of(stage, group))
            if group.bracket and markdown:
                yield grid(_match_rows(group.bracket), range(4))
            elif group.bracket:
                yield from _bracket(group.bracket)
            else:
                rows = table_rows(stage, group)
                yield grid(rows, [0, 1, *(at for at, one in enumerate(rows[0]) if one == "rounds")])
        tie_breaks = text(stage.tie_breaks)
        yield tie_breaks if markdown else textwrap.fill(tie_breaks, grids.WIDTH)
    if shows_placings(board):
        yield "### " * markdown + "Placings"
        yield grid([["#", "bot"], *([str(one.place), one.name] for one in board.placings)], (0, 1))


def shows_placings(board: Leaderboard) -> bool:
    """Tell whether the placings need a table, which they do not if one has given them already."""
    groups = [group for stage in board.stages for group in stage.groups]
    return bool(board.placings) and (len(groups) > 1 or bool(groups[0].bracket))


def _fitted(rows: grids.Grid, left: Sequence[int]) -> str:
    return grids.fitted(rows, left, elastic=(1,))


def _match_rows(matches: Sequence[BracketMatch]) -> list[list[str]]:
    rows = [["round", "winner", "against", "games won"]]
    for match in matches:
        other = next((name for name in match.players if name != match.winner), None)
        rows.append([match.round, match.winner, other or "", score_text(match)])
    return rows


def _bracket(bracket: Sequence[BracketMatch]) -> Iterator[str]:
    """Draw a bracket from as early a round as fits, and list its other matches."""
    tree, later = rounds_of(bracket)
    earlier: list[BracketMatch] = []
    drawing = ""
    while tree and not drawing:
        drawings = (_drawn(tree, columns) for columns in _NAME_COLUMNS)
        if not (drawing := next((one for one in drawings if grids.width(one) <= grids.WIDTH), "")):
            earlier += [match for match in tree.pop(0) if match.players[1] is not None]
    before, after = (
        grids.fitted(_match_rows(matches), range(4), (1, 2)) if matches else ""
        for matches in (earlier, later)
    )
    return filter(None, [before, drawing, after])


def _drawn(tree: Sequence[Sequence[BracketMatch]], limit: int) -> str:
    """Draw each round as a column, with a match's winner between its two players."""

    def name(text: str) -> str:
        return shorten(printable(text), limit)

    digits = max(len(str(seed or "")) for match in tree[0] for seed in match.seeds)
    seeds = [
        f"{seed or '':>{digits}} {name(player) if player else '(bye)'}"
        for match in tree[0]
        for seed, player in zip(match.seeds, match.players, strict=True)
    ]
    columns = [seeds] + [
        [
            name(one.winner) + ("" if one.players[1] is None else f" {score_text(one)}")
            for one in matches
        ]
        for matches in tree
    ]
    lines = [""] * (2 * len(seeds) - 1)
    for depth, cells in enumerate(columns):
        gap, widest = 2 ** (depth + 1), max(map(grids.width, cells))
        first = gap // 2 - 1
        for row in range(len(lines)):
            at, offset = divmod(row - first, gap)
            cell = cells[at] if offset == 0 and row >= first else ""
            if len(cells) == 1:
                lines[row] += cell
            elif cell:
                lines[row] += f"{cell} {'─' * (widest - grids.width(cell) + 1)}{'┐┘'[at % 2]} "
            else:
                joint = "├ " if offset == gap // 2 else "│ "
                lines[row] += " " * (widest + 2) + (joint if row > first and at % 2 == 0 else "  ")
    return "\n".join(line.rstrip() for line in lines)
