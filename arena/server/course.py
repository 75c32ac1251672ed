"""Ties the accounts to the roster's people and teams, which the store's register holds."""

import logging
from contextlib import suppress

from django.db import transaction

from arena.classroom.bot_names import made_up_name, name_bot
from arena.classroom.register import (
    Author,
    LastHandIn,
    Register,
    RosterRow,
    Student,
    Team,
    read_register,
    sole_writer,
    write_register,
)
from arena.classroom.roster import read_roster
from arena.classroom.teams import rows_with_real_teams, take_roster
from arena.server import accounts, field
from arena.server.models import WAITING, Account, ContestStatus, Upload
from arena.server.setup import current
from arena.submissions.submitting import SubmitResult
from arena.text import listed

logger = logging.getLogger(__name__)


def take_in_roster() -> None:
    """Read the config's roster. Each new person gets an invitation, and each team one bot."""
    setup = current()
    if not setup.contest.roster:
        return
    roster, home = read_roster(setup.contest.roster), setup.home.path
    logger.info("%s", roster.summary)
    with sole_writer(home), transaction.atomic():
        register, playing = register_now(with_others=False), set(field.entered_names())
        known = {student: _account_of(student) for student in register.students}
        register.roster = rows_with_real_teams(roster, register)
        rows = take_roster(register, register.roster)
        register.students = list(dict.fromkeys([*rows, *register.students]))
        for student, account in known.items():
            if student not in rows and account and not account.name:
                _forget_invited(account, student, register)
        for author in dict.fromkeys(map(register.author_for, rows)):
            own = [known.get(one) for one in register.members(author)]
            _name_bot(author, [one for one in own if one], register, rows)
        for student in rows:
            _update(known.get(student) or accounts.invited(), student, register)
        ContestStatus.change()
        write_register(home, register)
    if gone := sorted(playing - set(field.entered_names())):
        logger.warning(
            "Teams have changed, so these bots are nobody's and leave: %s.", listed(gone, 20)
        )


def _account_of(student: Student) -> Account | None:
    """Return the student's account, even one that `--recover` has made without its person."""
    everyone = accounts.participants()
    linked = everyone.filter(person=student.roster_key).first() if student.roster_key else None
    if (linked is None or not linked.name) and student.bot and not student.seen_as:
        recovered = everyone.filter(bot=student.bot, person="").first()
        if recovered and linked:
            linked.delete()
        return recovered or linked
    return linked


def _name_bot(
    author: Author, own: list[Account], register: Register, rows: dict[Student, RosterRow]
) -> None:
    """Name a bot, unless it has had an upload, or its one author is to choose the name."""
    setup = current()
    if Upload.objects.filter(bot=author.bot).exists():
        alias = rows[author].alias if isinstance(author, Student) else ""
        if alias not in ("", author.alias):
            logger.warning(
                "%s has been uploaded, so it cannot take the alias %s.", author.bot, alias
            )
    elif isinstance(author, Team) or register.hides_names:
        others = Account.objects.exclude(pk__in=[one.pk for one in own])
        taken = [
            *others.values_list("name", flat=True),
            *(bot.name for bot in setup.config.ladder.bots),
        ]
        name_bot(author, register, rows, setup.context.catalog, taken)
    elif not author.bot and any(one.name for one in own):
        author.bot = made_up_name()  # they joined in a team, under a name that was not to be shown


def _forget_invited(account: Account, student: Student, register: Register) -> None:
    if not Upload.objects.filter(account=account).exists():
        account.delete()
        register.students.remove(student)


def _update(account: Account, student: Student, register: Register) -> None:
    bot = register.author_for(student).bot
    if bot != account.bot:
        account.bot = bot
        account.bot_is_enabled = not account.team.filter(bot=bot, bot_is_enabled=False).exists()
    account.person = student.roster_key
    account.extension = max(filter(None, (account.extension, student.extension)), default=None)
    account.save()


def people() -> dict[str, Student]:
    """Return the roster's people, by `Account.person`."""
    students = read_register(current().home.path).students
    return {student.roster_key: student for student in students if student.roster_key}


def register_now(with_others: bool) -> Register:
    """Return the register as the database has it. The others are participants on no roster."""
    register = read_register(current().home.path)
    by_key = {one.roster_key: one for one in register.students if one.roster_key}
    for account in accounts.participants():
        if student := by_key.get(account.person):
            student.bot = student.bot if student.team else account.bot or student.bot
        elif with_others and account.name:
            register.students.append(student := Student(name=account.name, bot=account.bot))
        if student:
            _note_last_upload(register.author_for(student))
    return register


def save_register() -> None:
    """Store whose each bot is, so that `arena grades` and `arena feedback` know it too."""
    home = current().home.path
    if Account.objects.exclude(person="").exists():
        with sole_writer(home):
            write_register(home, register_now(with_others=False))


def _note_last_upload(author: Author) -> None:
    with suppress(Upload.DoesNotExist):
        last = Upload.objects.filter(bot=author.bot).exclude(status__in=WAITING).latest("pk")
        result = SubmitResult(
            source=last.file_name,
            status="refused" if last.reason else "entered",
            reason=last.reason,
        )
        author.last = LastHandIn(last.created.isoformat(timespec="seconds"), "", result)
