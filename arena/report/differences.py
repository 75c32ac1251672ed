"""Where two bots differ, as a table for the terminal and as a page with the examples' replays."""

from pathlib import Path

from arena.analysis.differences import Difference, Differences, Example
from arena.game import Card
from arena.log.reading import GameLog
from arena.ranking.intervals import Estimate
from arena.report import grids
from arena.report.faults import everyone
from arena.report.tables import json_text, margin_text, percent
from arena.report.terminal import move_words
from arena.text import count, listed, printable, shell_word

HEADING = ["decision", "round", "deals", "% of all (95%)", "margin in them", "part of margin"]
_NOTE = (
    "Each deal is played twice, and runs alike until the bots decide differently in one position. "
    "The deal's whole margin is put down to that decision, though they may differ later too."
)


def format_differences(found: Differences, style: str) -> str:
    if style == "json":
        return json_text(found)
    parts = [f"{printable(title_of(found))}\n{summary_of(found)}"]
    if found.decisions:
        parts[0] += "\nThe others go by the first decision that the bots made differently."
        parts.append(grids.aligned([HEADING, *map(cells_of, found.decisions)], left=[0, 1]))
        parts += [_examples_text(found, one) for one in _most_telling(found)]
    return "\n\n".join(parts)


def differences_page(found: Differences) -> str:
    from arena.report.pages import games_page

    log = GameLog(Path(found.folder))
    examples = [one for row in found.decisions for one in row.examples]
    wanted = {number for one in examples for number in (one.game, one.mirror)}
    return games_page(
        "differences.html",
        [game for game in log if game.id in wanted],
        log,
        everyone,
        title=title_of(found),
        summary=summary_of(found),
        note=_NOTE,
        heading=HEADING,
        rows=[(one, cells_of(one)) for one in found.decisions],
        moves_text=lambda example: moves_text(found, example),
    )


def title_of(found: Differences) -> str:
    return f"{found.bot} against {listed(found.opponents, 3)}"


def summary_of(found: Differences) -> str:
    text = (
        f"The margin is {margin_text(found.margin)} tricks a deal, over "
        f"{count(found.deals, 'mirrored deal')}. {found.alike:,} of them were played alike."
    )
    if found.forfeits:
        text += f"\nThe last deal of {count(found.forfeits, 'forfeited game')} is left out."
    return text


def cells_of(row: Difference) -> list[str]:
    return [
        "" if row.round else row.decision,
        str(row.round or "all"),
        f"{row.deals:,}",
        percent(row.share),
        margin_text(row.margin),
        _part_text(row.contribution),
    ]


def moves_text(found: Differences, example: Example) -> str:
    def said(move: str) -> str:
        return move_words(int(move) if move.isdecimal() else Card(move), past=True)

    return printable(
        f"{found.bot} {said(example.move)}, and {example.opponent} "
        f"{said(example.opponents_move)}: {example.margin:+g} in that deal"
    )


def _part_text(part: Estimate) -> str:
    return f"{part.value:+.3f}" + ("" if part.high is None else f" ±{part.high - part.value:.3f}")


def _most_telling(found: Differences) -> list[Difference]:
    rows = sorted(
        (one for one in found.decisions if one.round), key=lambda one: one.contribution.value
    )
    ends = [
        *(one for one in rows[:1] if one.contribution.value < 0),
        *(one for one in rows[-1:] if one.contribution.value > 0),
    ]
    return sorted(ends, key=lambda one: -abs(one.contribution.value))


def _examples_text(found: Differences, row: Difference) -> str:
    effect = "gain" if row.contribution.value > 0 else "cost"
    part = row.contribution
    is_sure = part.low is not None and part.high is not None and part.low * part.high > 0
    doubt = "" if is_sure else ", which may be luck"
    lines = [f"The largest {effect} is from the {row.decision} in round {row.round}{doubt}:"]
    for one in row.examples:
        command = f"arena replay {shell_word(found.folder)} {one.game} --at {one.deal}:{one.step}"
        lines += [f"  {moves_text(found, one)}", f"    {printable(command)}"]
    return "\n".join(lines)
