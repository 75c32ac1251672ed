"""Reads the people of a class from a course site's list or a spreadsheet."""

import re
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET

from arena.classroom.columns import ClassList, as_typed, read_class_list
from arena.classroom.names import spellings
from arena.classroom.register import RosterRow, team_key
from arena.classroom.tables import Row
from arena.config.moments import moment_or_none, read_moment
from arena.errors import UsageError
from arena.text import letters

_YES, _NO = re.compile(r"yes|y|true|late|x|1"), re.compile(r"no|n|false|on time|0")
_NO_TEAM = re.compile(
    r"0|no|none|na|nan|null|ref|value|tb[acd]|solo|alone|individual|self|unassigned|no(team|group)s?"
    r"|notamemberofanygroup|keine?|aucune?|ningun[oa]|brak|нет|无|なし"
)


class Roster(NamedTuple):
    rows: list[RosterRow]
    group_heading: str = ""
    """The heading of its teams, if that is a word such as Group, which may mean sections too."""
    summary: str = ""


def read_roster(path: Path, expected: Collection[str] = ()) -> Roster:
    """Read a roster. The names `expected` in it help to find its encoding and its columns."""
    listing = read_class_list(path, expected)
    found: dict[str, tuple[int, RosterRow]] = {}
    for line, row in people_in(listing).items():
        first_line, first = found.setdefault(row.key, (line, row))
        if first_line != line and not (row.id and spellings(row.name) == spellings(first.name)):
            what = f"the id '{row.id}'" if row.id else f"the name '{row.name}' and no id"
            raise UsageError(
                f"{path}, lines {first_line} and {line}: both have {what}. Give each student "
                "one row, with an id of their own."
            )
        if row.team != first.team:
            raise UsageError(f"{path}, lines {first_line} and {line}: {row.name} has two teams.")
    if not found:
        raise UsageError(f"{path} has no students under its headings. Add a row for each.")
    _require_distinct_aliases(path, found.values())
    groups = [] if listing.columns.get("team") else listing.columns.get("group", [])
    return Roster(
        [row for _, row in found.values()],
        "".join(map(listing.heading.cell, groups[:1])),
        listing.summary(),
    )


def people_in(listing: ClassList) -> dict[int, RosterRow]:
    """Return the person on each line that has one."""
    people = {}
    for row in listing.people:
        try:
            if person := _person(listing, row):
                people[row.line] = person
        except UsageError as error:
            raise UsageError(f"{listing.table.path}, line {row.line}: {error}") from None
    return people


def _person(listing: ClassList, row: Row) -> RosterRow | None:
    def first_of(kind: str) -> str:
        return next(iter(listing.values(row, kind)), "")

    columns = listing.columns
    name, first, last, participant = map(first_of, ("name", "first", "last", "participant"))
    if first and first not in name:  # a column called Name may hold only the family name
        name = f"{first} {last or name}".strip()
    own_id, *other_ids = [
        *map(as_typed, listing.values(row, "id")),
        *filter(None, [participant]),
    ] or [""]
    if not (name := name or last or own_id):
        return None
    teams = "team" if columns.get("team") else "group"
    return RosterRow(
        name,
        own_id,
        first_of("alias"),
        tuple(other_ids),
        _status(first_of("status")),
        "alias" in columns,
        participant,
        moment_or_none(first_of("sent")),
        team=_team(first_of(teams)) if columns.get(teams) else UNSET,
        stated_late=_stated(first_of("late")) if "late" in columns else UNSET,
        extension=_extension(first_of("extension")) if "extension" in columns else UNSET,
    )


def _team(text: str) -> str:
    return "" if _NO_TEAM.fullmatch(letters(text)) else as_typed(text)


def _status(text: str) -> bool | None:
    # Moodle's grading worksheet says "Submitted for grading - 2 hours late".
    if re.search(r"\blate\b|zu spät|verspätet|en retard", text, re.I):
        return True
    return False if text.lower().startswith("submitted") else None


def _stated(text: str) -> bool | None:
    if text and not (_YES.fullmatch(text.lower()) or _NO.fullmatch(text.lower())):
        if (status := _status(text)) is None:
            raise UsageError(f"Late cannot be '{text}'. Write yes or no, or leave it empty.")
        return status
    return bool(_YES.fullmatch(text.lower())) if text else None


def _extension(text: str) -> datetime | None:
    return read_moment(text) if text and not _NO.fullmatch(text.lower()) else None


def _require_distinct_aliases(path: Path, rows: Collection[tuple[int, RosterRow]]) -> None:
    """Raise if two rows have one alias, unless they are of one team."""
    firsts: dict[str, tuple[int, RosterRow]] = {}
    for line, row in rows:
        first_line, first = firsts.setdefault(letters(row.alias), (line, row))
        are_a_team = row.team and team_key(row.team) == team_key(first.team or "")
        if row.alias and first_line != line and not are_a_team:
            raise UsageError(
                f"{path}, lines {first_line} and {line}: both have the alias '{row.alias}'. "
                "Change one."
            )
