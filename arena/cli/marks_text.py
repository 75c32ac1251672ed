"""How `arena mark` shows its result."""

import json
import textwrap

import msgspec

from arena.marking.results import EXPLANATION, BotMarks, MarkResult, Marks
from arena.report.grids import aligned
from arena.text import gist, printable

_WORDS = {True: "passed", False: "not passed", None: "undecided"}


def format_marks(marks: Marks, style: str) -> str:
    if style == "json":
        bots = [msgspec.to_builtins(bot) | {"mark": bot.mark} for bot in marks.bots]
        return json.dumps({"bots": bots, "folder": marks.folder}, indent=2)
    first = marks.bots[0]
    if len(marks.bots) == 1:
        return f"{_in_words(first)}\n\n{textwrap.fill(EXPLANATION, 80)}"
    rows = [["bot", f"mark of {first.out_of:g}"]]
    rows[0] += [f"beat {one.beat} ({one.points:g})" for one in first.results]
    rows += [[bot.name, f"{bot.mark:g}", *map(_cell, bot.results)] for bot in marks.bots]
    return aligned(rows, left=[0, *range(2, len(rows[0]))])


def _cell(one: MarkResult) -> str:
    figures = f"{one.score:.1%} of {one.games:,}" if one.games else "no games"
    return f"{'?' if one.passed is None else 'yes' if one.passed else 'no':3} {figures}"


def _in_words(bot: BotMarks) -> str:
    lines = [printable(f"{bot.version or bot.name} gets {bot.mark:g} of {bot.out_of:g} points.")]
    if bot.left_out:
        return f"{lines[0]} It cannot start: {printable(gist(bot.left_out))}"
    for one in bot.results:
        lines.append(f"\nBeat {printable(one.beat)}, for {one.points:g}: {_WORDS[one.passed]}.")
        lines.append(textwrap.fill(one.story, 80, initial_indent="  ", subsequent_indent="  "))
    return "\n".join(lines)
