"""Enters each hand-in of a download under its author's name, for `arena submit --class`."""

import logging
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime

from msgspec.structs import replace

from arena.catalog.code import Code
from arena.classroom.bot_names import carry_out_renames, name_bot, wanted_bot_name
from arena.classroom.downloads import Delivery
from arena.classroom.owners import on_roster
from arena.classroom.register import (
    Author,
    LastHandIn,
    RosterRow,
    Student,
    plain_id,
    read_register,
    write_register,
)
from arena.classroom.roster import Roster
from arena.classroom.teams import credit, latest_of, rows_with_real_teams, take_roster
from arena.errors import ArenaError
from arena.submissions.course_sites import FEEDBACK_FILE, SiteName, moodle_reply
from arena.submissions.submitting import SubmitRequest, SubmitResult, Submitter
from arena.text import listed

logger = logging.getLogger(__name__)


class ClassEntry:
    """The entering of one download. Its caller must be the register's `sole_writer`."""

    def __init__(
        self, submitter: Submitter, deliveries: Sequence[Delivery], roster: Roster | None
    ) -> None:
        # Without a roster the last one still gives names, but nobody is listed as missing.
        self._submitter, self._has_roster = submitter, roster is not None
        self._catalog = submitter.examiner.context.catalog
        self._store = self._catalog.store
        self._register = register = read_register(self._store.home)
        if roster:
            logger.info("%s", roster.summary)
            register.roster = rows_with_real_teams(roster, register, deliveries)
        take_roster(register, register.roster)
        senders = on_roster([one.who for one in deliveries], register.roster)
        if roster:
            deliveries = [_in_worksheets_order(one, senders.get(one.who)) for one in deliveries]
        hand_ins, self._doubts, self._duplicates = credit(deliveries, register)
        self._hand_ins = {author: latest_of(own, author) for author, own in hand_ins.items()}
        self._rows = take_roster(register, register.roster)
        register.unrecognised = [one.entry for one in self._doubts]
        for author in register.authors:
            author.is_absent = author not in hand_ins and (self._has_roster or author.is_absent)
        for author in map(register.author_for, self._rows if roster else ()):
            author.replies = []  # a site takes back only what its latest download names
        for author, own in hand_ins.items():
            author.site, author.digests = own[0].who.site, [one.digest for one in own]
            author.replies = [one.reply for one in own if one.reply]
        self._add_replies_from_worksheet(deliveries, senders)

    def _add_replies_from_worksheet(
        self, deliveries: Sequence[Delivery], senders: dict[SiteName, RosterRow]
    ) -> None:
        """Let Moodle take a page for those whose bot someone else sent, or an earlier download."""
        own = [one for one in deliveries if one.who in senders and one.who.site == "moodle"]
        if not own or any(senders[one.who].moodle_id != one.who.id for one in own):
            return
        ending = own[0].reply.rpartition("_file")[2].removesuffix(FEEDBACK_FILE)
        for student, row in self._rows.items():
            author = self._register.author_for(student)
            has_one = any(f"_{row.moodle_id}_" in reply for reply in author.replies)
            if row.moodle_id and not has_one and (author.bot or author in self._hand_ins):
                author.replies.append(moodle_reply(row.name, row.moodle_id, ending))

    def results(self, workers: int) -> Generator[SubmitResult, None, None]:
        """Yield a result for each author in the download, and then for each who is missing."""
        self._name_bots()
        self._withdraw_unowned()
        settled = {author: self._without_a_check(author) for author in self._hand_ins}
        to_check = [self._request(author) for author, known in settled.items() if not known]
        holders: dict[str, str] = {}
        with closing(self._submitter.submit_all(to_check, workers)) as checked:
            for author, known in settled.items():
                self._remember(author, result := known or next(checked))
                yield self._for_the_teacher(author, result, holders)
        for delivery, doubt in self._doubts.items():
            name = str(delivery.who)
            yield SubmitRequest(delivery.entry, name, name, delivery.who.id).result(reason=doubt)
        if self._has_roster:
            yield from self._missing()

    def _name_bots(self) -> None:
        register = self._register
        for author in register.authors:
            if author in self._hand_ins or (author.bot and register.members(author)):
                name_bot(author, register, self._rows, self._catalog)
        self._save()
        for author in () if self._submitter.dry_run else register.authors:
            carry_out_renames(author, self._store)

    def _withdraw_unowned(self) -> None:
        """Withdraw the bots that nobody is credited with, and bring back those that someone is."""
        for author in [*self._register.authors, *self._duplicates]:
            is_owned = author not in self._duplicates and self._register.members(author)
            if not is_owned and (playing := self._playing(author)):
                why = "a team has changed"
                if author in self._duplicates:
                    why = "the roster shows its author to be an earlier student"
                logger.info("%s is withdrawn, since %s.", author.bot, why)
                if not self._submitter.dry_run:
                    author.retired = playing.label
                    self._save()
                    self._store.withdraw(playing.name)
            elif is_owned and author.retired and not self._submitter.dry_run:
                with suppress(ArenaError):  # it has been purged
                    self._store.switch_to(author.retired)
                author.retired = ""
                self._save()
                carry_out_renames(author, self._store)

    def _request(self, author: Author) -> SubmitRequest:
        delivery = self._hand_ins[author]
        late, time = self._was_late(author, delivery), delivery.utc_time
        return SubmitRequest(
            str(delivery.folder), author.bot, author.name, author.id, late, delivery.entry, time
        )

    def _was_late(self, author: Author, delivery: Delivery) -> bool | None:
        """Return what the site says. The teacher's word is kept apart, so it can be taken back."""
        members, contest = self._register.members(author), self._submitter.examiner.contest
        if delivery.time and contest and contest.deadline:
            return delivery.time > contest.deadline
        if delivery.late is not None or not self._has_roster:
            return delivery.late
        statuses = {self._rows[one].late for one in members if one in self._rows} - {None}
        return all(statuses) if statuses else None

    def _without_a_check(self, author: Author) -> SubmitResult | None:
        """Return the result of a hand-in that needs no check, or None if it needs one."""
        request, delivery, last = self._request(author), self._hand_ins[author], author.last
        if delivery.problem:
            return request.result(reason=delivery.problem)
        if not last or last.digest != delivery.digest or last.result.status == "refused":
            return None
        playing, before = self._playing(author), last.result
        return request.result(
            status="unchanged",
            label=playing and playing.label,
            **{
                key: getattr(before, key)
                for key in ("file", "class_name", "notes", "commit", "steps")
            },
        )

    def _remember(self, author: Author, result: SubmitResult) -> None:
        last, digest, playing = author.last, self._hand_ins[author].digest, self._playing(author)
        if result.status == "unchanged" and result.late is not None and playing:
            stored = playing.provenance
            # Code that was once in time does not become late by being sent again.
            is_final = stored.late is False and stored.submitted != self._hand_ins[author].utc_time
            if not (is_final or self._submitter.dry_run):
                self._store.amend(playing, late=result.late)
        if last and (last.digest, last.result.reason) == (digest, result.reason):
            return
        author.last = LastHandIn(_now(), digest, result)
        self._save()

    def _for_the_teacher(
        self, author: Author, result: SubmitResult, holders: dict[str, str]
    ) -> SubmitResult:
        """Add the remarks that are kept out of the author's feedback, as they may name others.

        `holders` has the first bot so far whose code had each fingerprint.
        """
        playing, notes = self._playing(author), list(result.notes)
        if result.status == "refused" and playing:
            result = replace(result, reason=f"{result.reason} {_plays_on(playing)}")
        versions = self._store.versions(author.bot, withdrawn=True)
        if result.status == "unchanged" and (
            not playing or any(one.withdrawn for one in versions[-1:])
        ):
            notes.append("It has been withdrawn, and stays so until it changes.")
        if result.status == "entered":
            notes += _notes_on_earlier(versions[-2]) if len(versions) > 1 else []
            notes += _notes_on_going_back(versions)
        if playing and result.label and (fingerprint := playing.provenance.fingerprint):
            first = holders.setdefault(fingerprint, author.bot)
            notes += [f"Its code is the same as that of {first}."] * (first != author.bot)
        if self._register.roster and isinstance(author, Student) and author not in self._rows:
            notes.append("It matches nobody on the roster, or more than one.")
            notes += [
                f"It has the id of {row.name}. If it is theirs, write '{author.name}' in their "
                "row, under a heading Identifier."
                for row in self._register.roster
                if plain_id(author.id) in row.ids and author.site != "moodle"
            ][:1]
        members, time = self._register.members(author), self._hand_ins[author].utc_time
        if not isinstance(author, Student):
            notes.append(f"It counts for {listed((one.name for one in members), 8)}.")
        lates = {self._register.lateness(one, result.late, time or _now()) for one in members}
        return replace(result, notes=tuple(notes), late=lates.pop() if len(lates) == 1 else None)

    def _missing(self) -> Generator[SubmitResult, None, None]:
        for author in dict.fromkeys(map(self._register.author_for, self._rows)):
            if author not in self._hand_ins:
                playing = self._playing(author)
                yield SubmitResult(
                    name=author.bot or wanted_bot_name(author),
                    source="",
                    status="missing",
                    reason="The download has nothing of theirs."
                    + (f" {_plays_on(playing)}" if playing else ""),
                    author=author.name,
                    author_id=author.id,
                )

    def _playing(self, author: Author) -> Code | None:
        # A dry run renames nothing, so there it may have a former name.
        codes = [code for name in author.bot_names for code in self._store.versions(name)]
        return codes[-1] if codes else None

    def _save(self) -> None:
        if not self._submitter.dry_run:
            write_register(self._store.home, self._register)


def _in_worksheets_order(delivery: Delivery, row: RosterRow | None) -> Delivery:
    if row and row.sent and row.moodle_id == delivery.who.id:
        return delivery._replace(serial=int(row.sent.timestamp()))
    return delivery


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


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
