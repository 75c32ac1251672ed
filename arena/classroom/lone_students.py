"""One student outside any download: a bot that came by mail, or a name to withdraw."""

from arena.classroom.bot_names import usable_name
from arena.classroom.matching import link_to_roster, on_roster
from arena.classroom.people import SiteName, spellings
from arena.classroom.register import Register, Student
from arena.classroom.roster import RosterRow
from arena.errors import ArenaError
from arena.submissions.submitting import Request
from arena.text import shell_word


def require_students_own_name(register: Register, request: Request, name: str) -> None:
    """Raise if a bot entered as `name` would be a student's second, or would undo their alias."""
    everyone = _everyone(register)
    if any(name == student.bot for student in everyone):
        return
    for student in everyone:
        is_named = _names(name, student)
        is_second = student.bot and not request.name
        if (is_second and (is_named or _names(request.author, student))) or (
            is_named and register.hides_names
        ):
            own = shell_word(student.bot) if student.bot else "ALIAS"
            raise ArenaError(
                f"This seems to be the bot of {student.name}, who is in this store's class. If so, "
                f"add --name {own} --author {shell_word(student.name)}. If not, give it another "
                "--name."
            )


def is_a_students_name(register: Register, name: str) -> bool:
    """Whether `name` is the whole name of someone in the class, and so no part of another's."""
    return any(spellings(name) & spellings(student.name) for student in _everyone(register))


def _everyone(register: Register) -> list[Student]:
    """The students, with those on the roster who have been in no download."""
    linked = link_to_roster(register.students, register.roster)
    return register.students + [
        Student(name=row.name, id=row.id, bot=row.alias and usable_name(row.alias))
        for row in register.roster
        if row not in linked
    ]


def _names(text: str, student: Student) -> bool:
    return bool(text and on_roster([SiteName("", "", text)], [RosterRow(student.name, student.id)]))
