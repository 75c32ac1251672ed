"""Writes a private folder for each student, for `arena feedback`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from arena.classroom.participants import Participant
from arena.errors import UsageError
from arena.ranking.standings import Leaderboard
from arena.report.own_pages import OwnPages
from arena.report.saving import INDEX, OutputFile
from arena.text import fold, printable

_PROVISIONAL = "The tournament is not finished, so these figures may change."


def write_feedback(
    board: Leaderboard,
    everyone: Sequence[Participant],
    out: Path,
    force: bool,
    is_provisional: bool,
) -> list[Path]:
    """Write a page for each. An earlier one that is nobody's now goes, unless it was edited."""
    paths = [out / name / INDEX for name in _folder_names(everyone)]
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file. Name a folder for the feedback.")
    if (out / INDEX).exists():
        raise UsageError(f"{out} holds a web page, and feedback is private. Name another folder.")

    def output(path: Path) -> OutputFile:
        return OutputFile(path, "feedback", force, private=True)

    for path in paths:
        output(path).require_free()
    out.mkdir(0o700, parents=True, exist_ok=True)
    assert board.results
    contest = next((run.name for run in board.results.runs), "")
    pages = OwnPages(board, [one.row for one in everyone if one.row])
    for one, path in zip(everyone, paths, strict=True):
        last = one.student.last
        html = pages.page(
            one.row,
            title=one.student.name,
            contest=contest,
            summary=[*_summary(one), *[_PROVISIONAL] * is_provisional],
            result=last and last.result,
        )
        output(path).write(html)
    for stale in set(out.glob(f"*/{INDEX}")) - set(paths):
        with suppress(OSError):
            if output(stale).is_as_written() and not any(map(stale.samefile, paths)):
                stale.unlink()
                stale.parent.rmdir()
    return paths


def _summary(one: Participant) -> Iterator[str]:
    last, code = one.student.last, one.code
    if one.status == "missing":
        yield "Nothing has been received from you."
    elif one.student.is_absent and one.status == "entered":
        yield "Nothing of yours came in the latest download."
    if one.status == "withdrawn":
        yield "Your bot has been withdrawn."
    elif code:
        told = code.provenance
        late = " It was late." if told.late else ""
        commit = f", from the commit {told.commit[:12]}" if told.commit else ""
        yield f"{code.label} was entered on {told.submitted[:10]}{commit}.{late}"
    if one.latest and one.latest.label != one.played:
        yield f"{one.latest.label} has not played in this tournament."
    if last and last.result.status == "refused":
        earlier = " Your earlier version plays on." if one.latest else ""
        yield f"Your hand-in that was checked on {last.time[:10]} was refused.{earlier}"
    elif last and last.result.file and not (code and code.provenance.location):  # a teacher's mend
        yield f"The bot is the class {last.result.class_name} in {last.result.file}."


def _folder_names(everyone: Sequence[Participant]) -> Iterator[str]:
    """Yield each student's name as any file system can keep it. Namesakes get their ids too."""

    def safe(text: str) -> str:
        short = printable(text).encode()[:120].decode(errors="ignore")
        return re.sub(r'[\\/:*?"<>|]', "_", short).strip(" .-") or "unnamed"

    names = [safe(one.student.name) for one in everyone]
    shared, used = Counter(map(fold, names)), set[str]()
    for name, one in zip(names, everyone, strict=True):
        if shared[fold(name)] > 1:
            name = f"{name} ({safe(one.student.id or one.student.bot or one.row or '')})"
        while fold(name) in used:
            name += "+"
        used.add(fold(name))
        yield name
