"""Noticing a database that is of another time than the files beside it, and mending that."""

import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils import timezone

from arena.catalog.code import Code
from arena.catalog.snapshots import size_of
from arena.errors import ArenaError
from arena.server import accounts, final, jobs, uploads
from arena.server.models import PLAYED, WAITING, Account, ContestStatus, Job, Upload
from arena.server.setup import current
from arena.temporary import remove_tree
from arena.text import fold, listed
from arena.tournament import runs

_LOST = "The server lost this when a backup was restored. Send it again."


class _Disagreement(NamedTuple):
    text: str
    mend: Callable[[], object]
    """A function that mends it, and changes only the database."""


def require_agreement() -> None:
    if found := [one.text for one in _disagreements()]:
        more = [f"There are {len(found) - 10:,} more."] * (len(found) > 10)
        raise ArenaError(
            f"{current().home.database} and the files beside it are from different times, as after "
            "a backup was restored in part. Nothing has been deleted. Restore all of the home from "
            "one backup, or keep the files as they are with `arena serve --recover`.",
            "\n".join([*found[:10], *more]),
        )


def recover() -> list[str]:
    """Bring the database in line with the files, and return sentences that say what was done."""
    with transaction.atomic():
        known, mended = set(accounts.participants().values_list("name", flat=True)), []
        refused_before = _refused_uploads()
        for one in _disagreements():
            one.mend()
            mended.append(one.text)
        if not mended:
            return ["The database and the files agree, so nothing was changed."]
        ContestStatus.change(paused=True)
    said = [*mended, "", "The database now agrees with the files, and no file was deleted."]
    if new := [one.name for one in accounts.participants() if one.name not in known]:
        said.append(
            f"Choose Reset password for {listed(new, len(new))}, whose accounts were made again."
        )
    if authors := sorted({author for _, author in _refused_uploads() - refused_before}):
        said.append(
            f"Ask {listed(authors, len(authors))} to upload again, since a file of theirs is lost."
        )
    if ContestStatus.now().final == "due":
        is_stored = final.identity()
        which = "The stored final is finished if need be" if is_stored else "A new final is played"
        said.append(
            f"Uploads are closed. {which} when play resumes, and is hidden until you publish it. "
            "To open uploads instead, discard the final first."
        )
    return [
        *said,
        "Later changes of passwords, tokens, the invitation and who is disabled are not restored.",
        "Start the server, make those again, and choose Resume play.",
    ]


def _refused_uploads() -> set[tuple[int, str]]:
    return set(Upload.objects.filter(status="refused").values_list("pk", "account__name"))


def _disagreements() -> Iterator[_Disagreement]:
    """Yield each disagreement. It is lazy, so that the caller can mend one before the next."""
    store = current().context.store
    if (noted := current().home.noted_revision()) > ContestStatus.now().revision:
        text = "The database lacks the server's latest changes."
        yield _Disagreement(text, partial(ContestStatus.objects.update, revision=noted))
    yield from _lost_uploads()
    yield from _unknown_uploads()
    labels = set(Upload.objects.values_list("label", flat=True))
    waiting = {one.source for one in Upload.objects.filter(status__in=WAITING)}
    for code in store.versions(withdrawn=True):
        sent = re.fullmatch(r"(.*) \(upload \d+\)", code.provenance.source)
        if sent and code.label not in labels and sent[0] not in waiting:
            text = f"The store has {code.label}, which the database does not know."
            yield _Disagreement(text, partial(_add_version, code, sent[1]))
    yield from _unknown_jobs()
    yield from _other_final()


def _lost_uploads() -> Iterator[_Disagreement]:
    store = current().context.store
    for upload in Upload.objects.filter(size__gt=0).select_related("account"):
        row, has_file = Upload.objects.filter(pk=upload.pk), upload.file.exists()
        lose = partial(row.update, status="refused", reason=_LOST, label="", size=0)
        if upload.status == "entered" and not store.was_issued(upload.label):
            text = f"The database has {upload.label}, which the store never had."
            yield _Disagreement(
                text, partial(row.update, status="queued", label="") if has_file else lose
            )
        elif upload.status in WAITING and not has_file and not upload.is_dropped:
            text = f"Upload {upload.pk}, from {upload.account.name}, is waiting but has no file."
            yield _Disagreement(text, lose)


def _unknown_uploads() -> Iterator[_Disagreement]:
    # A folder without a receipt may be of a request that was cut short, and is left alone.
    known, receipts = set(Upload.objects.values_list("folder", flat=True)), {}
    for folder in current().home.uploads.iterdir():
        if folder.name not in known:
            with suppress(OSError, msgspec.DecodeError):
                stored = (folder / uploads.RECEIPT).read_bytes()
                receipts[folder] = msgspec.json.decode(stored, type=uploads.Receipt)
    for folder, receipt in sorted(receipts.items(), key=lambda item: item[1].id):
        text = f"Upload {receipt.id}, from {receipt.name}, is not in the database."
        yield _Disagreement(text, partial(_add_upload, folder, receipt))


def _unknown_jobs() -> Iterator[_Disagreement]:
    known = set(Job.objects.values_list("pk", flat=True))
    stored = {int(one.name) for one in current().home.jobs.iterdir() if one.name.isdecimal()}
    if unknown := sorted(stored - known):
        text = f"The practice matches or files numbered {listed(unknown)} are not in the database."
        yield _Disagreement(text, partial(_reserve_job_numbers, unknown))


def _other_final() -> Iterator[_Disagreement]:
    state, stored = ContestStatus.now(), final.identity()
    is_played = state.final in PLAYED
    if is_played and not stored:
        text = "The database says that the final has been played, and its run is missing."
    elif stored and (not state.final or state.final_run not in ("", stored)):
        text = "The stored final is not one that the database knows."
    elif is_played and _is_final_unfinished():
        text = "The database says that the final has been played, and its run is unfinished."
    else:
        return
    yield _Disagreement(text, _make_final_due)


def _is_final_unfinished() -> bool:
    with suppress(ArenaError):  # what reads a damaged run says so, and the rest can be served
        return runs.is_unfinished(current().home.final, current().context)
    return False


def _account(name: str, bot: str) -> Account:
    details = {"name": name, "bot": bot, "password": make_password(None)}
    return Account.objects.get_or_create(key=fold(name), defaults=details)[0]


def _add_upload(folder: Path, receipt: uploads.Receipt) -> None:
    # It is queued. The checker finds its version, if that is in the store already.
    Upload.objects.create(
        pk=None if Upload.objects.filter(pk=receipt.id).exists() else receipt.id,
        account=_account(receipt.name, receipt.bot or receipt.name),
        bot=receipt.bot or receipt.name,
        created=receipt.created,
        folder=folder.name,
        file_name=receipt.file_name,
        options=receipt.options,
        note=receipt.note,
        size=size_of(folder),
    )


def _add_version(code: Code, file_name: str) -> None:
    Upload.objects.create(
        account=Account.objects.filter(bot=code.name).first() or _account(code.name, code.name),
        bot=code.name,
        created=datetime.fromisoformat(code.provenance.submitted),
        folder=secrets.token_hex(8),  # where its file is, if it still is, is not known
        file_name=file_name,
        size=size_of(code.root),
        status="entered",
        label=code.label,
    )


def _reserve_job_numbers(numbers: list[int]) -> None:
    # Whose they were is not known, so they are shown to nobody.
    owner = accounts.organiser()
    Job.objects.bulk_create(
        Job(pk=number, account=owner, kind="unknown", status="removed") for number in numbers
    )


def _make_final_due() -> None:
    ContestStatus.change(final="due", final_run="")
    jobs.withdraw_files_of_the_final(timezone.now())


def note_what_is_stored() -> None:
    """Finish what a stop cut short, and stop offering what is no longer stored."""
    store = current().context.store
    labels = {code.label for code in store.versions(withdrawn=True)}
    for upload in Upload.objects.select_related("account"):
        if not upload.size:  # it was refused or deleted
            remove_tree(upload.file.parent)
        elif not upload.file.with_name(uploads.RECEIPT).exists():
            uploads.write_receipt(upload)
        if upload.size and upload.label and upload.label not in labels and not upload.file.exists():
            Upload.objects.filter(pk=upload.pk).update(size=0)
    run = final.stored_run()
    jobs.withdraw_files_of_the_final(datetime.fromisoformat(run.created) if run else timezone.now())
    for job in Job.objects.filter(status="done"):
        if not job.folder.exists():
            Job.objects.filter(pk=job.pk).update(status="removed")
    ContestStatus.objects.filter(final__in=PLAYED).update(final_run=final.identity())
