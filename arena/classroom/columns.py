"""Finds which columns of a class's list hold names, ids and teams, by heading or by content."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from arena.classroom.names import SHORTEST_PART, names_team, spellings
from arena.classroom.tables import Row, Table, read_tables
from arena.errors import UsageError
from arena.submissions.course_sites import PARTICIPANT
from arena.text import letters, listed, printable

_HEADING_ROWS = 50
_HEADINGS = {
    "name": "full name, student name, name, student, display name, sortable name, students, names, "
    "vollständiger name, nom complet, nombre completo, фио, полное имя, 姓名, 氏名",
    "first": "first name, given name, forename, first, vorname, prénom, nombre, имя",
    "last": "last name, surname, family name, last, nachname, nom, nom de famille, apellidos, "
    "apellido, фамилия",
    "id": "id, student id, sid, id number, id-nummer, org defined id, student number, student no, "
    "user id, canvas user id, matrikelnummer, numéro d'identification, número de id, 学号, "
    "sis user id, sis login id, login id, login, username, user name, github username, email, "
    "email address, e-mail-adresse, identifier",
    "alias": "alias, public alias, public name, nickname, nick, pseudonym, bot name, pseudonyme, "
    "pseudonim, pseudónimo, pseudonimo, spitzname, apodo, surnom, псевдоним, 昵称",
    "team": "team, team name, teams, équipe, equipo, equipa, squadra, zespół, команда, "
    "joukkue, csapat, tým, lag, チーム, 团队, 팀",
    "group": "group, group name, groups, gruppe, groupe, grupo, gruppo, groep, grupa, grupp, "
    "skupina, csoport, ryhmä, grup, ομάδα, группа, グループ, 小组, 그룹",
    "status": "status",
    "sent": "last modified (submission)",
    "late": "late",
    "extension": "extension, extension due date, extension until, extended deadline",
    "other": "section, role, grade, mark, points, score, notes, note, comment, comments, github id",
}
"""For each kind of column, its headings from the most fitting."""
_KINDS = {
    letters(heading): (kind, rank)
    for kind, headings in _HEADINGS.items()
    for rank, heading in enumerate(headings.split(", "))
}
_NOT_A_STUDENT = re.compile(r"points possible|totals?\W*\d*|student, test|#( .*)?", re.I)
_NUMBER, _ADDRESS = re.compile(r"#?\d+([.,]0+)?"), re.compile(r"\S+@\S+")
_ID_FORMS = (
    re.compile(r"\d{3,}"),
    re.compile(r"[a-z\d._-]*[a-z][a-z\d._-]*|[A-Z]+\d{4,}"),  # a user name
    _ADDRESS,
)
_NAME_KINDS = ("name", "first", "last")
PERSON_KINDS = (*_NAME_KINDS, "id", "participant")

Columns = dict[str, list[int]]


class ClassList(NamedTuple):
    table: Table
    heading: Row
    people: list[Row]
    columns: Columns
    """By kind, from the most fitting. Moodle's `Participant 9001` is of the kind `participant`."""

    def values(self, row: Row, kind: str) -> list[str]:
        """Return the row's cells of that kind, without the empty ones."""
        cells = (row.cell(at) for at in self.columns.get(kind, ()))
        return [printable(cell) for cell in cells if letters(cell)]

    def summary(self) -> str:
        """Say which columns are used, so that one which was not understood can be noticed."""
        used = {at for kind, own in self.columns.items() if kind != "other" for at in own}
        titles = [
            (at in used, f"'{printable(cell)}'")
            for at, cell in enumerate(self.heading.cells)
            if cell
        ]
        text = f"Of {self.table.path}, these columns are read: "
        text += listed((title for is_used, title in titles if is_used), 20)
        return f"{text}." + " None holds teams." * (
            not self.columns.get("team") and not self.columns.get("group")
        )


def read_class_list(path: Path, expected: Collection[str]) -> ClassList:
    """Read a list of people. The names `expected` in it help to find its columns."""
    table = max(read_tables(path, expected), key=_likelihood)
    rows = [row for row in table.rows if any(row.cells)]
    if not rows or _is_a_person(heading := _heading(rows), expected):
        raise UsageError(
            f"{path} has no headings. Put a row of headings above the students, such as: name,id"
        )
    columns, words = _by_heading(heading.cells), list(map(letters, heading.cells))
    people = [row for row in rows if row.line > heading.line]
    people = [row for row in people if list(map(letters, row.cells)) != words]
    people = [row for row in people if not _NOT_A_STUDENT.fullmatch(next(filter(None, row.cells)))]
    if not people:
        raise UsageError(f"{path} has no students under its headings. Add a row for each.")
    if {"identifier", "githubusername"} <= set(words):  # there `name` is the profile's
        columns["other"] = [*columns.get("other", ()), *columns.pop("name", ())]
        columns["name"] = [words.index("identifier")]
        columns["id"].remove(words.index("identifier"))
    listing = ClassList(table, heading, people, columns)
    _add_by_content(listing, expected)
    return listing


def as_typed(text: str) -> str:
    """Undo what a spreadsheet or Brightspace does to an id.

    >>> [as_typed(text) for text in ('="007"', "'007", "#007", "7001.0", "7,001", "7.001E+03")]
    ['007', '007', '007', '7001', '7001', '7001']
    """
    plain = re.sub(r'^="(.*)"$|^\'(?=\d)|^#', r"\1", text)
    number = unicodedata.normalize("NFKC", plain)
    power = re.fullmatch(r"(\d[.,]\d+)[eE]\+?(\d\d?)", number)
    if power and len(power[1]) == int(power[2]) + 2:  # so no digit has been lost
        number = re.sub(r"\D", "", power[1])
    if re.fullmatch(r"[1-9]\d{0,2}([,. ]\d{3})+", number):
        return re.sub(r"\D", "", number)
    whole = re.fullmatch(r"(\d+)([.,]0+)?", number)
    return whole[1] if whole else plain


def _likelihood(table: Table) -> tuple[int, int]:
    """Rank a reading by its known headings, and then by how many rows have the same width."""
    known = max((_known(row) for row in table.rows[:_HEADING_ROWS]), default=0)
    widths = Counter(len(row.cells) for row in table.rows if len(row.cells) > 1)
    return known, max(widths.values(), default=0)


def _known(row: Row) -> int:
    kinds = _by_heading(row.cells)
    return sum(map(len, kinds.values())) if kinds.keys() & {*_NAME_KINDS, "id"} else 0


def _heading(rows: Sequence[Row]) -> Row:
    if _known(best := max(rows[:_HEADING_ROWS], key=_known)):
        return best
    filled = [sum(map(bool, row.cells)) for row in rows]
    usual = Counter(filled).most_common(1)[0][0]
    return next(row for row, number in zip(rows, filled, strict=True) if number >= usual)


def _is_a_person(row: Row, expected: Collection[str]) -> bool:
    if _known(row):
        return False
    cells, shown = list(filter(None, row.cells)), set().union(*map(spellings, expected))
    is_named = any(spellings(text) & shown for text in (*cells, " ".join(cells[:2])))
    has_id = any(_NUMBER.fullmatch(cell) or _ADDRESS.fullmatch(cell) for cell in cells)
    return is_named or has_id or (len(cells) == 1 and " " in cells[0])


def _by_heading(cells: Sequence[str]) -> Columns:
    known = ((_kind_of(cell), at) for at, cell in enumerate(cells))
    columns: Columns = {}
    for (kind, _), at in sorted((found, at) for found, at in known if found):
        columns.setdefault(kind, []).append(at)
    return columns


def _kind_of(heading: str) -> tuple[str, int] | None:
    key = letters(heading)
    if re.fullmatch("(public)?al+i+as+(es)?", key):  # to pass one over would publish names
        key = "alias"
    elif key not in _KINDS:
        key = re.sub("^(?:project)?(team|group)(name|number|no|nr)?$", r"\1", key)
    return _KINDS.get(key)


def _add_by_content(listing: ClassList, expected: Collection[str]) -> None:
    columns, people = listing.columns, listing.people
    cells = {
        at: [as_typed(row.cell(at)) for row in people if letters(row.cell(at))]
        for at in range(max(len(row.cells) for row in people))
    }
    taken = set(itertools.chain(*columns.values()))
    free = [at for at in cells if at not in taken and cells[at]]

    def claim(kind: str, found: Sequence[int]) -> None:
        columns[kind] = [*columns.get(kind, ()), *found]
        free[:] = [at for at in free if at not in found]

    named = [at for kind in _NAME_KINDS for at in columns.get(kind, ())[:1] if at in cells]
    if not columns.keys() & {"team", "group"}:
        # Namesakes are no team, so the names must be in another column.
        varied = {at for at in free if _is_like_names(cells[at])} | set(named)
        shared = [at for at in free if varied - {at} and _is_shared(cells[at])]
        claim("team", [at for at in shared if _names_hand_ins(cells[at], expected)][:1])
        claim("group", [at for at in shared if all(map(_is_called_a_team, cells[at]))][:1])
    full = [at for at in free if 10 * len(cells[at]) >= 9 * len(people)]
    if found := _name_columns(listing, {at: cells[at] for at in (*named, *full)}, named, expected):
        columns.update({kind: [] for kind in _NAME_KINDS})
        claim("name" if len(found) == 1 else "first", found[:1])
        claim("last", found[1:])
    unique = [at for at in full if at in free and len(set(cells[at])) == len(cells[at])]
    moodle = [
        at for at in (*columns.get("id", ()), *unique) if _holds_participants(cells.get(at, []))
    ]
    columns["id"] = [at for at in columns.get("id", ()) if at not in moodle]
    claim("participant", moodle[:1])
    # An assignment's points are numbers too, and Canvas heads them `Title (88123)`.
    unique = [at for at in unique if not re.search(r"[(\[<]", listing.heading.cell(at))]
    for form in _ID_FORMS:
        claim("id", [at for at in unique if at in free and all(map(form.fullmatch, cells[at]))])
    if not any(columns.get(kind) for kind in PERSON_KINDS):
        raise UsageError(
            f"{listing.table.path} has no column of names or ids. Put a row of headings above the "
            "students, such as: name,id"
        )


def _is_shared(cells: Sequence[str]) -> bool:
    return 5 * len(set(map(letters, cells))) <= 4 * len(cells)


def _names_hand_ins(cells: Sequence[str], expected: Collection[str]) -> bool:
    teams = {cell for cell in cells if len(letters(cell)) >= SHORTEST_PART}
    named = [team for team in teams if any(names_team(name, team) for name in expected)]
    return bool(named) and 4 * len(named) >= len(teams)


def _is_called_a_team(cell: str) -> bool:
    kind = _kind_of(re.split(r"[\s_\d-]", cell)[0])
    return kind is not None and kind[0] in ("team", "group")


def _holds_participants(cells: Sequence[str]) -> bool:
    """Tell whether all are one word and a number, and that word is too long for a user name's."""
    words = {cell.rstrip("0123456789") for cell in cells}
    if len(words) != 1 or not all(map(PARTICIPANT.fullmatch, cells)):
        return False
    return bool(re.search(r"[ /]|[^\x00-\x7f]|^[A-Z][a-z]{6}", words.pop()))


def _is_like_names(cells: Sequence[str]) -> bool:
    is_varied, has_digits = 2 * len(set(cells)) > len(cells), re.search(r"[\d:/@]", "".join(cells))
    return is_varied and not has_digits and not all(map(str.islower, cells))


def _name_columns(
    listing: ClassList, cells: dict[int, list[str]], named: list[int], expected: Collection[str]
) -> Sequence[int]:
    """Return the one or two columns that hold the names, unless those `named` so will do.

    Raises if that is in doubt.
    """
    shown = set().union(*map(spellings, expected))
    likely = [at for at in cells if _is_like_names(cells[at])]
    texts = [
        at for at in cells if not any(_NUMBER.fullmatch(one) or "@" in one for one in cells[at])
    ]

    def names_found(choice: Sequence[int]) -> int:
        names = (" ".join(map(row.cell, choice)) for row in listing.people)
        return sum(not shown.isdisjoint(spellings(name)) for name in names)

    choices = [*itertools.combinations(texts, 1), *itertools.combinations(texts[:20], 2)]
    if named:  # a heading may be that of half of the name
        choices = [one for one in choices if len(named) == 1 and named[0] in one]
    elif likely:  # files may be named after user names
        choices = [one for one in choices if set(one) & set(likely)]
    if names_found(best := max(choices, key=names_found, default=())) > names_found(named):
        return best
    if named or len(likely) < 2:
        return [] if named else likely
    is_one_word = [2 * sum(" " in one for one in cells[at]) <= len(cells[at]) for at in likely]
    if likely == [likely[0], likely[0] + 1] and all(is_one_word):
        return likely
    doubtful = listed((f"'{printable(listing.heading.cell(at))}'" for at in likely), 8)
    raise UsageError(
        f"{listing.table.path} does not show which of the columns {doubtful} hold the students' "
        "names. Call one Name, or call two First name and Last name. A column of teams is called "
        "Team, and one of public names Alias."
    )
