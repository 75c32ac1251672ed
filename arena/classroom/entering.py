"""Enters each hand-in of a download under its student's name, for `arena submit --class`."""

import logging
import secrets
from collections.abc import Generator, Sequence
from contextlib import closing
from datetime import UTC, datetime

from msgspec.structs import replace

from arena.catalog.code import Code
from arena.classroom.downloads import Delivery
from arena.classroom.owners import free_bot_name, link_to_roster, recognise, wanted_bot_name
from arena.classroom.register import LastHandIn, RosterRow, Student, read_register, write_register
from arena.submissions.submitting import SubmitRequest, SubmitResult, Submitter

logger = logging.getLogger(__name__)

_WHICH_STUDENT = (
    "Its id is new, and it could be any of several earlier students'. Give a --roster in which "
    "each has the ID that they had before, and this download's number in a column called "
    "Identifier. Or unpack the download, and give this entry its earlier number."
)


class ClassEntry:
    """The entering of one download. Its caller must be the register's `sole_writer`."""

    def __init__(
        self, submitter: Submitter, deliveries: Sequence[Delivery], roster: list[RosterRow] | None
    ) -> None:
        # Without a roster the last one still gives names, but nobody is listed as missing.
        self._submitter, self._deliveries, self._given_roster = submitter, deliveries, roster
        self._catalog = submitter.examiner.context.catalog
        self._store = self._catalog.store
        self._register = register = read_register(self._store.home)
        register.roster = roster or register.roster
        digests = {one.who: one.digest for one in deliveries}
        self._students, self._duplicates = recognise(digests, register)
        register.unrecognised = [one.entry for one in deliveries if one.who not in self._students]
        for student in register.students:
            student.is_absent = student not in self._students.values() and (
                bool(roster) or student.is_absent
            )
        everyone = link_to_roster(register.students, register.roster)
        self._rows = dict(zip(everyone, register.roster, strict=False))

    def results(self, workers: int) -> Generator[SubmitResult, None, None]:
        """Yield a result for each student in the download, and then for each who is missing."""
        self._withdraw_duplicates()
        self._name_bots()
        settled = [self._without_a_check(delivery) for delivery in self._deliveries]
        to_check = [one for one, known in zip(self._deliveries, settled, strict=True) if not known]
        holders: dict[str, str] = {}
        with closing(self._submitter.submit_all(map(self._request, to_check), workers)) as checked:
            for delivery, known in zip(self._deliveries, settled, strict=True):
                result = known or next(checked)
                if student := self._students.get(delivery.who):
                    self._remember(student, delivery, result)
                    result = self._for_the_teacher(student, result, holders)
                yield result
        if self._given_roster:
            yield from self._missing()

    def _withdraw_duplicates(self) -> None:
        for student in self._duplicates:
            logger.info(
                "The roster shows %s to be an earlier student. That entry is withdrawn.",
                student.bot,
            )
            if self._store.versions(student.bot) and not self._submitter.dry_run:
                self._store.withdraw(student.bot)

    def _name_bots(self) -> None:
        """Name each student's bot. One that is in the store is renamed only for a new alias."""
        students, hides_names = self._register.students, self._register.hides_names
        for student in students:
            row, old = self._rows.get(student), student.bot
            is_issued = bool(old) and self._store.was_issued(old)
            if row and row.alias and row.alias != student.alias:
                student.alias = row.alias
            elif hides_names and not student.alias:
                # At random, so that it does not even give away their place on the roster.
                student.alias = f"player {100_000 + secrets.randbelow(900_000)}"
                logger.info("%s has no alias, and is given one: %s.", student.name, student.alias)
            elif is_issued:
                continue
            student.bot = free_bot_name(student, students, self._catalog)
            if student.alias and student.bot not in (old, wanted_bot_name(student)):
                logger.warning(
                    "The name %s is or was another bot's, so that alias becomes %s.",
                    *(student.alias, student.bot),
                )
            if is_issued and student.bot != old:
                student.former_bots.append(old)
                logger.info("%s is called %s from now on.", old, student.bot)
        self._save()
        # Apart from the above, so that a rename that was cut short is finished the next time.
        for student in () if self._submitter.dry_run else students:
            for old in set(student.former_bots) - {student.bot}:
                self._store.rename(old, student.bot)
            self._store.set_author(student.bot, student.name, student.id)

    def _request(self, delivery: Delivery) -> SubmitRequest:
        student = self._students[delivery.who]
        row = self._rows.get(student) if self._given_roster else None
        late = row.late if row and delivery.late is None else delivery.late
        return SubmitRequest(
            str(delivery.folder), student.bot, student.name, student.id, late, delivery.entry
        )

    def _without_a_check(self, delivery: Delivery) -> SubmitResult | None:
        """Return the result of a hand-in that needs no check, or None if it needs one."""
        if not (student := self._students.get(delivery.who)):
            name = str(delivery.who)
            return SubmitRequest(delivery.entry, name, name, delivery.who.id).result(
                reason=_WHICH_STUDENT
            )
        request, last = self._request(delivery), student.last
        if delivery.problem:
            return request.result(reason=delivery.problem)
        if not last or last.digest != delivery.digest or last.result.status == "refused":
            return None
        playing, before = self._playing(student), last.result
        return request.result(
            status="unchanged",
            label=playing and playing.label,
            **{
                key: getattr(before, key)
                for key in ("file", "class_name", "notes", "commit", "steps")
            },
        )

    def _remember(self, student: Student, delivery: Delivery, result: SubmitResult) -> None:
        last = student.last
        if last and last.digest == delivery.digest and last.result.reason == result.reason:
            return
        now = datetime.now(UTC).isoformat(timespec="seconds")
        student.last = LastHandIn(now, delivery.digest, result)
        self._save()

    def _for_the_teacher(
        self, student: Student, result: SubmitResult, holders: dict[str, str]
    ) -> SubmitResult:
        """Add the remarks that are kept out of the student's feedback, as they may name others.

        `holders` has the first student so far whose code had each fingerprint.
        """
        playing, notes = self._playing(student), list(result.notes)
        if result.status == "refused" and playing:
            result = replace(result, reason=f"{result.reason} {_plays_on(playing)}")
        versions = self._store.versions(student.bot, withdrawn=True)
        if result.status == "unchanged" and (
            not playing or any(one.withdrawn for one in versions[-1:])
        ):
            notes.append("It has been withdrawn, and stays so until it changes.")
        if result.status == "entered":
            notes += _notes_on_earlier(versions[-2]) if len(versions) > 1 else []
            notes += _notes_on_going_back(versions)
        if playing and result.label and (fingerprint := playing.provenance.fingerprint):
            first = holders.setdefault(fingerprint, student.bot)
            notes += [f"Its code is the same as that of {first}."] * (first != student.bot)
        if self._register.roster and student not in self._rows:
            notes.append("It matches nobody on the roster, or more than one.")
        return replace(result, notes=tuple(notes))

    def _missing(self) -> Generator[SubmitResult, None, None]:
        for student, row in self._rows.items():
            if student not in self._students.values():
                playing = self._playing(student)
                yield SubmitResult(
                    name=student.bot or wanted_bot_name(student),
                    source="",
                    status="missing",
                    reason="The download has nothing of theirs."
                    + (f" {_plays_on(playing)}" if playing else ""),
                    author=row.name,
                    author_id=row.id,
                )

    def _playing(self, student: Student) -> Code | None:
        # A dry run renames nothing, so there it may have a former name.
        codes = [code for name in student.bot_names for code in self._store.versions(name)]
        return codes[-1] if codes else None

    def _save(self) -> None:
        if not self._submitter.dry_run:
            write_register(self._store.home, self._register)


def _notes_on_earlier(version: Code) -> list[str]:
    """Point out that a hand-in undoes something that the teacher did to the earlier version."""
    if version.withdrawn:
        return [f"It plays, although {version.label} was withdrawn."]
    if version.provenance.location or not version.provenance.author:
        return [f"It replaces {version.label}, from {version.provenance.source}."]
    return []


def _notes_on_going_back(versions: Sequence[Code]) -> list[str]:
    fingerprint = versions[-1].provenance.fingerprint
    same = [one for one in versions[:-1] if one.provenance.fingerprint == fingerprint]
    return [f"It is the code of {one.label} again." for one in same[:1]]


def _plays_on(code: Code) -> str:
    return f"The earlier version, {code.label}, plays on."
