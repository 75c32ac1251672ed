"""Keeps a class's students apart when one bot is submitted or withdrawn outside any download."""

from arena.classroom.bot_names import wanted_bot_name
from arena.classroom.names import spellings
from arena.classroom.owners import is_named_in, link_to_roster
from arena.classroom.register import Register
from arena.errors import ArenaError
from arena.submissions.submitting import SubmitRequest
from arena.text import shell_word


def require_students_own_name(register: Register, request: SubmitRequest, name: str) -> None:
    """Raise if a bot entered as `name` would be a student's second, or would undo their alias."""
    everyone = link_to_roster(register.students, register.roster)
    authors = {one: register.author_for(one) for one in everyone}
    bots = {
        one: author.bot or ((author.alias or one.team) and wanted_bot_name(author))
        for one, author in authors.items()
    }
    if name in bots.values():
        return
    for student, bot in bots.items():
        is_named, is_author = is_named_in(name, student), is_named_in(request.author, student)
        is_second = bot and not request.name and (is_named or is_author)
        if is_second or (is_named and register.hides_names):
            raise ArenaError(
                f"This seems to be the bot of {student.name}, who is in this store's class. If so, "
                f"add --name {shell_word(bot or 'ALIAS')} --author "
                f"{shell_word(authors[student].name)}. If not, give it another --name."
            )


def is_a_students_name(register: Register, name: str) -> bool:
    """Say whether `name` is the whole name of someone in the class, and so no part of another's."""
    everyone = link_to_roster(register.students, register.roster)
    return any(spellings(name) & spellings(student.name) for student in everyone)
