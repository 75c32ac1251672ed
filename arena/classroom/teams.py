"""Puts students into teams, and decides whose bot each hand-in is."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from arena.classroom.downloads import Delivery
from arena.classroom.names import agree, names_team, spellings
from arena.classroom.owners import link_to_roster, on_roster, recognise, students_of_rows
from arena.classroom.register import Author, Register, RosterRow, Student, Team, plain_id, team_key
from arena.classroom.roster import Roster
from arena.errors import UsageError
from arena.text import letters, listed

logger = logging.getLogger(__name__)

_LARGEST_LIKELY_TEAM = 6


def rows_with_real_teams(
    roster: Roster, register: Register, deliveries: Sequence[Delivery] = ()
) -> list[RosterRow]:
    """Return the roster's rows, without their groups if they are sections. Raises if in doubt."""
    sizes = Counter(row.team for row in roster.rows if row.team)
    shown = [name for one in deliveries for name in (_shown(one), one.group)]
    is_named = any(names_team(name, team) for name in shown for team in sizes)
    if not roster.group_heading or is_named or any(map(register.team, sizes)):
        return roster.rows
    # Whoever has a bot of their own already, or hands one in now.
    owners = students_of_rows(register.students, roster.rows)
    bots = {row: one.last.digest for row, one in owners.items() if one.last}
    rows = on_roster([one.who for one in deliveries], roster.rows)
    bots |= {rows[one.who]: one.digest for one in deliveries if one.who in rows}
    teams = Counter(team for team, _ in {(row.team, bots[row]) for row in bots if row.team})
    has_own_bots = max(teams.values(), default=0) > 1
    if sizes and not has_own_bots and max(sizes.values()) <= _LARGEST_LIKELY_TEAM:
        raise UsageError(
            f"Nothing shows whether the roster's column '{roster.group_heading}' holds teams that "
            "share a bot, or sections of the class. Call it Team or Section."
        )
    if sizes:
        logger.warning(
            "The column '%s' is not taken for teams, since %s. If they are teams, call it Team.",
            roster.group_heading,
            "members hand in different bots" if has_own_bots else "a group is so large",
        )
    return [replace(row, team=UNSET) for row in roster.rows]


def take_roster(register: Register, roster: Sequence[RosterRow]) -> dict[Student, RosterRow]:
    """Put the roster's people into their teams, and return them with their rows, in order."""
    rows = dict(zip(link_to_roster(register.students, roster), roster, strict=False))
    known = set(register.students)
    _follow_renamed_teams(register, rows)
    for student, row in rows.items():
        if row.team is not UNSET and (row.team or _is_in_rosters_team(student, register)):
            student.team = _team_called(row.team, register).name if row.team else ""
        if student.team and student not in known:
            register.students.append(student)
    return rows


def _follow_renamed_teams(register: Register, rows: dict[Student, RosterRow]) -> None:
    """Let a team keep its bot if just its members have a new name on the roster."""
    members: dict[str, set[Student]] = {}
    for student, row in rows.items():
        members.setdefault(team_key(row.team or ""), set()).add(student)
    for own in members.values():
        one = next(iter(own))
        name, team = rows[one].team, register.team(one.team)
        if not name or not team or register.team(name) or team_key(team.name) in members:
            continue
        if set(register.members(team)) == own:
            team.name, team.is_on_roster = name, True
            for member in own:
                member.team = name


def _is_in_rosters_team(student: Student, register: Register) -> bool:
    team = register.team(student.team)
    return team is not None and team.is_on_roster


def _team_called(name: str, register: Register) -> Team:
    if team := register.team(name):
        return team
    register.teams.append(team := Team(name=name))
    # Before a roster named the teams, a team's hand-in was taken for a student's.
    for one in register.students:
        if not one.roster_key and one.bot and letters(one.name) == letters(name):
            team.alias, team.bot, team.former_bots = one.alias, one.bot, one.former_bots
            team.last = one.last
            register.students.remove(one)
            break
    return team


class Credits(NamedTuple):
    authors: dict[Author, list[Delivery]]
    """Each author's hand-ins, in the download's order."""
    doubts: dict[Delivery, str]
    """Why each of the others is credited to nobody."""
    duplicates: list[Student]


def credit(deliveries: Sequence[Delivery], register: Register) -> Credits:
    """Find the author of each hand-in, and bring the register up to date."""
    authors: dict[Delivery, Author] = {}
    doubts: dict[Delivery, str] = {}
    teams = [team for team in register.teams if team.is_on_roster and register.members(team)]
    for one in deliveries:
        if len(fitting := _teams_named(one, teams, register)) > 1:
            doubts[one] = (
                f"Its name fits {listed(author.name for author in fitting)}, so it is credited to "
                "nobody. Rename a team, on the site and on the roster."
            )
        elif fitting:
            authors[one] = fitting[0]
    personal = [one for one in deliveries if one not in authors and one not in doubts]
    found = recognise(
        {who: one.digest for one in personal for who in (one.who, *one.partners)}, register
    )
    senders = {}
    for one in personal:
        if unknown := [who for who in (one.who, *one.partners) if who in found.doubts]:
            doubts[one] = found.doubts[unknown[0]]
        else:
            senders[one] = [found.students[who] for who in (one.who, *one.partners)]
    hand_ins = Counter(student for students in senders.values() for student in students)
    for one, students in senders.items():
        if problem := _join_up(
            students, hand_ins, register, names_all=one.who.site == "gradescope"
        ):
            doubts[one] = problem
        else:
            authors[one] = register.author_for(students[0])
    by_author: dict[Author, list[Delivery]] = {}
    for one in filter(authors.__contains__, deliveries):
        by_author.setdefault(authors[one], []).append(one)
    return Credits(by_author, doubts, found.duplicates)


def _shown(delivery: Delivery) -> str:
    return delivery.who.id if delivery.who.site == "github" else delivery.who.name


def _teams_named(one: Delivery, teams: Sequence[Team], register: Register) -> list[Author]:
    """Return the teams that a hand-in is named after, with any outsider whom it fits as well."""
    shown, own_id = one.group or _shown(one), plain_id(one.who.id)

    def is_named_after(team: Team) -> bool:
        after = shown[len(team.name) + 1 :]
        return letters(shown) == letters(team.name) or (
            names_team(shown, team.name) and any(agree(after, row.name) for row in register.roster)
        )

    if not (named := list(filter(is_named_after, teams)) if letters(shown) else []):
        return []
    if len(named) > 1:  # as Team 1 and Team1 are to Canvas, which gives a member's id
        with_sender = [
            team for team in named if any(own_id in one.ids for one in register.members(team))
        ]
        named = [team for team in named if team.name == shown] or with_sender or named
    outsiders = [
        row
        for row in ([] if one.group else register.roster)
        if spellings(shown) & spellings(row.name)
        or (one.who.site == "github" and own_id in row.ids)
        if register.team(row.team or "") not in named
    ]
    if any(own_id in row.ids for row in outsiders) and one.who.site != "github":
        return []
    return [*named, *(Student(name=row.name) for row in outsiders)]


def _join_up(
    students: Sequence[Student], hand_ins: Counter[Student], register: Register, names_all: bool
) -> str:
    """Make a team of those who handed in together. Returns why that cannot be, if it cannot."""
    names = listed((one.name for one in students), len(students))
    if any(_is_in_rosters_team(one, register) for one in students):
        if len({one.team for one in students}) > 1:
            return f"{names} handed it in together, and the roster has them in different teams."
    elif twice := [one.name for one in students if hand_ins[one] > 1]:
        return f"{twice[0]} is named in another hand-in too. Remove one, or give the roster teams."
    elif len(students) > 1:
        team = register.team(students[0].team)
        if team is None or set(register.members(team)) != set(students):
            while (same := register.team(names)) and set(register.members(same)) - set(students):
                names += "+"  # namesakes
            if (team := register.team(names)) is None:
                register.teams.append(team := Team(name=names, is_on_roster=False))
        for one in students:
            one.team = team.name
    elif names_all:
        students[0].team = ""
    return ""


def latest_of(deliveries: Sequence[Delivery], author: Author) -> Delivery:
    """Return the hand-in that counts among a team's. If that is not known, it has a `problem`."""
    if len({one.digest or one.entry for one in deliveries}) == 1:
        # Copies of one hand-in. It was there as soon as the first was.
        return min(deliveries, key=lambda one: (bool(one.late), str(one.time)))
    if all(one.time for one in deliveries) or all(one.serial for one in deliveries):
        return max(deliveries, key=lambda one: one.time.timestamp() if one.time else one.serial)
    # What the last download did not have came later. If it had them all, its choice stands.
    new = [one for one in deliveries if one.digest not in author.digests]
    chosen = [one for one in deliveries if author.last and one.digest == author.last.digest != ""]
    if len({one.digest or one.entry for one in new or chosen}) == 1:
        return (new or chosen)[0]
    return deliveries[0]._replace(
        digest="",
        problem="Its members handed in different files, and the site does not say which came last: "
        f"{listed(one.entry for one in deliveries)}. The teacher can unpack the download, and "
        "remove all of these but one.",
    )
