"""Writes a private page for each student, for `arena feedback`."""

import logging
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from arena.classroom.participants import Participant
from arena.classroom.register import Author
from arena.errors import UsageError
from arena.marking.results import EXPLANATION
from arena.ranking.standings import Leaderboard
from arena.report.own_pages import OwnPages, page_without_games
from arena.report.saving import INDEX, OutputFile
from arena.submissions.course_sites import FEEDBACK_FILE
from arena.text import fold, listed, printable

logger = logging.getLogger(__name__)

_NO_MARK = "No bot of yours has been marked, so you have no mark."
_PROVISIONAL = "The tournament is not finished, so these figures may change."


class FeedbackPages:
    """Without a `board` the pages have only marks, whose games are never shown."""

    def __init__(
        self,
        board: Leaderboard | None,
        everyone: Sequence[Participant],
        contest: str,
        is_provisional: bool,
    ) -> None:
        self.everyone, self._contest, self._is_provisional = everyone, contest, is_provisional
        self._has_marks = any(one.marks for one in everyone)
        self._pages = OwnPages(board, [one.row for one in everyone if one.row]) if board else None

    def page(self, one: Participant, title: str) -> str:
        last = one.author.last
        context = {
            "title": title,
            "contest": self._contest,
            "summary": [
                *_summary(one),
                *[_NO_MARK] * (self._has_marks and not one.marks),
                *[_PROVISIONAL] * self._is_provisional,
            ],
            "result": last and last.result,
            "marks": one.marks,
            "marks_explanation": EXPLANATION,
        }
        return (
            self._pages.page(one.row, **context) if self._pages else page_without_games(**context)
        )


def write_zip(pages: FeedbackPages, out: Path, force: bool) -> None:
    with (
        OutputFile(out, "feedback", force, private=True).open() as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for name, page in _members_of_zip(pages):
            archive.writestr(name, page)


def _members_of_zip(pages: FeedbackPages) -> Iterator[tuple[str, str]]:
    """Yield the pages under the names that the class's site takes back, or else in folders."""
    members: dict[Author, list[Participant]] = {}
    for one in pages.everyone:
        members.setdefault(one.author, []).append(one)
    without = [author.name for author in members if not author.replies]
    if len(without) == len(members):
        logger.warning("No download's site takes a zip back, so each student has a folder in it.")
        for one, name in zip(pages.everyone, _folder_names(pages.everyone), strict=True):
            yield f"{name}/{FEEDBACK_FILE}", pages.page(one, one.student.name)
        return
    if without:
        logger.warning("The site has no hand-in to put a page beside for %s.", listed(without, 20))
    replies = {reply: author for author in members for reply in author.replies}
    for reply, author in replies.items():
        # A team reads one page, which must not tell of one member's lateness.
        yield reply, pages.page(min(members[author], key=lambda one: bool(one.late)), author.name)


def write_folders(pages: FeedbackPages, out: Path, force: bool) -> list[Path]:
    """Write a page for each. An earlier one that is nobody's now goes, unless it was edited."""
    paths = [out / name / INDEX for name in _folder_names(pages.everyone)]
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file. Name a folder for the feedback.")
    if (out / INDEX).exists():
        raise UsageError(f"{out} holds a web page, and feedback is private. Name another folder.")

    def output(path: Path) -> OutputFile:
        return OutputFile(path, "feedback", force, private=True)

    for path in paths:
        output(path).require_free()
    out.mkdir(0o700, parents=True, exist_ok=True)
    for one, path in zip(pages.everyone, paths, strict=True):
        output(path).write(pages.page(one, one.student.name))
    for stale in set(out.glob(f"*/{INDEX}")) - set(paths):
        with suppress(OSError):
            if output(stale).is_as_written() and not any(map(stale.samefile, paths)):
                stale.unlink()
                stale.parent.rmdir()
    return paths


def _summary(one: Participant) -> Iterator[str]:
    last, code = one.author.last, one.code
    if one.student.team:
        yield f"Your team is {one.student.team}, and all its members have its bot."
    if one.status == "missing":
        yield "Nothing has been received from you."
    elif one.author.is_absent and one.status == "entered":
        yield "Nothing of yours came in the latest download."
    if one.status == "withdrawn":
        yield "Your bot has been withdrawn."
    elif code:
        told = code.provenance
        late = " It was late." if one.late else ""
        commit = f", from the commit {told.commit[:12]}" if told.commit else ""
        yield f"{code.label} was entered on {told.submitted[:10]}{commit}.{late}"
    if one.latest and one.latest.label != one.played:
        yield f"{one.latest.label} has not played in these games."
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
