"""Taking a participant's file within the limits, and keeping their versions."""

import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import msgspec
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils import timezone

from arena.errors import ArenaError
from arena.files import replacing, write_private
from arena.server import throttles
from arena.server.errors import Refusal, time_text
from arena.server.models import WAITING, Account, ContestStatus, Job, Upload
from arena.server.setup import MB, current
from arena.server.status import Latest
from arena.submissions.particulars import checked_note, checked_options
from arena.temporary import remove_tree
from arena.text import megabytes

# No upload's own name begins with a dot.
RECEIPT = ".receipt.json"
_NAME_BYTES = 150
_LEAST_BYTES = 4096


class Receipt(msgspec.Struct):
    """The copy of an upload's row that is kept in its folder."""

    id: int
    name: str
    created: datetime
    file_name: str
    bot: str = ""
    """The bot that it was sent for; by default the one called `name`."""
    options: dict[str, Any] = {}
    note: str = ""


class Allowance(NamedTuple):
    """How often something may be done in any 24 hours, and when it was."""

    what: str
    most: int
    times: list[datetime]
    """When it was done in the last 24 hours, the earliest first."""

    @classmethod
    def of(cls, what: str, most: int, done: QuerySet[Upload] | QuerySet[Job]) -> "Allowance":
        recent = done.filter(created__gt=_a_day_ago()).order_by("created")
        return cls(what, most, list(recent.values_list("created", flat=True)))

    @property
    def left(self) -> int:
        return max(0, self.most - len(self.times))

    def require_one(self) -> None:
        if not self.most:
            raise Refusal(403, f"This contest allows no {self.what}.")
        if not self.left:
            seconds = (self.times[-self.most] - _a_day_ago()).total_seconds()
            limit = f"The limit on {self.what} is {self.most:,} a day."
            raise Refusal(429, f"{limit} Try again in {time_text(seconds)}.", seconds)


def uploads_today(account: Account) -> Allowance:
    return Allowance.of("uploads", current().contest.uploads_per_day, account.uploads)


def playing_label(bot: str) -> str | None:
    code = current().context.store.latest(bot) if bot else None
    return code.label if code else None


def room_bytes(bot: str) -> int:
    """Return the quota left. The playing version is not counted, since it cannot be deleted."""
    counted = Upload.objects.filter(bot=bot)
    if playing := playing_label(bot):
        counted = counted.exclude(label=playing)
    used: int = counted.aggregate(total=Sum("size"))["total"] or 0
    return max(0, current().contest.disk_mb * MB - used)


def too_large() -> Refusal:
    return Refusal(
        413,
        f"An upload may have {megabytes(current().contest.upload_mb * MB)}, and this has more. "
        "Leave out what the bot does not need, such as a virtual environment or training data.",
    )


def accept(
    account: Account, file: "UploadedFile[bytes] | None", fields: Mapping[str, Any]
) -> Upload:
    """Store a file and queue it for its check, or refuse it. On return it is safe on disk.

    `fields` may have its `options`, as JSON, and a `note`.
    """
    if file is None:
        raise Refusal(
            400, "No file came. Send the bot as a .py file or a zip, in the field `file`."
        )
    if not (size := file.size):
        raise Refusal(400, "The file is empty. Check that it was saved, and send it again.")
    if size > current().contest.upload_mb * MB:
        raise too_large()
    _require_allowed(account, size)
    name, size = _safe_name(file.name or ""), max(size, _LEAST_BYTES)
    upload = Upload(
        account=account, bot=account.bot, folder=secrets.token_hex(8), file_name=name, size=size
    )
    try:
        upload.options = checked_options(msgspec.json.decode(fields.get("options") or "{}"))
        upload.note = checked_note(fields.get("note", ""))
    except (msgspec.DecodeError, RecursionError):
        raise Refusal(400, '`options` must be JSON, such as {"weight": 0.5}.') from None
    except ArenaError as error:
        raise Refusal(400, str(error)) from None
    try:
        _save(file, upload)
        with transaction.atomic():
            _require_allowed(account, size)  # again, now that no other request can come between
            upload.save()
            ContestStatus.change()
    except BaseException:
        remove_tree(upload.file.parent)
        raise
    write_receipt(upload)
    return upload


def own_upload(account: Account, number: int) -> Upload:
    """Return that upload for the account's bot. Another's is refused as if it did not exist."""
    if (upload := account.uploads.filter(pk=number).first()) is None:
        raise Refusal(404, "You have no upload of that number.")
    return upload


def own_version(account: Account, number: int) -> Upload:
    upload = own_upload(account, number)
    if upload.status != "entered" or not upload.size:
        raise Refusal(404, "That upload was not entered, or has been deleted.")
    return upload


def place_in_queue(upload: Upload) -> int:
    """Return the upload's place in the queue, counted from 1.

    It may be checked sooner, since participants take turns.
    """
    return Upload.objects.filter(status="queued", pk__lte=upload.pk).count()


def is_stuck(upload: Upload) -> bool:
    """Tell whether an upload waits because the machine has failed to check it, or has no room."""
    is_held_up = upload.pk in Latest.activity.held_up_uploads
    return upload.status in WAITING and (is_held_up or current().disk_is_low())


def switch_to(upload: Upload, account: Account) -> None:
    with transaction.atomic():
        _require_open(account)
        throttles.require(throttles.SWITCHES, upload.bot)
        throttles.count(throttles.SWITCHES, upload.bot)
        try:
            current().context.store.switch_to(upload.label)
        except ArenaError:
            raise Refusal(410, f"{upload.label} is no longer stored. Upload it again.") from None
        ContestStatus.change()


def delete_version(upload: Upload, account: Account) -> None:
    store = current().context.store
    with transaction.atomic():
        _require_open(account)
        if upload.label == playing_label(upload.bot):
            raise Refusal(409, f"{upload.label} is playing. Switch to another version first.")
        stored = store.versions(upload.bot, withdrawn=True)
        try:
            if any(code.label == upload.label for code in stored):
                store.withdraw(upload.label, purge=True)
        except ArenaError:
            raise Refusal(409, f"{upload.label} is in a match. Try again after it.") from None
        Upload.objects.filter(pk=upload.pk).update(size=0)
    remove_tree(upload.file.parent)


def drop(number: int) -> None:
    """Have a waiting upload refused. The checker does that, since it may be at work on it."""
    with transaction.atomic():
        if not Upload.objects.filter(pk=number, status__in=WAITING).update(is_dropped=True):
            raise Refusal(409, "That upload is no longer waiting, so it was not dropped.")
        ContestStatus.change()


def write_receipt(upload: Upload) -> None:
    """Note beside an accepted file whose it is, in case the database is lost."""
    sent = upload.created, upload.file_name, upload.bot, upload.options, upload.note
    receipt = Receipt(upload.pk, upload.account.name or upload.bot, *sent)
    with suppress(OSError):  # the next start tries again
        write_private(upload.file.with_name(RECEIPT), msgspec.json.encode(receipt))


def _a_day_ago() -> datetime:
    return timezone.now() - timedelta(days=1)


def _require_open(account: Account) -> None:
    if not ContestStatus.now().is_open_for(account):
        raise Refusal(403, "The contest has closed. Your last version stands.")


def _require_allowed(account: Account, size: int) -> None:
    _require_open(account)
    uploads_today(account).require_one()
    if size > (room := room_bytes(account.bot)):
        raise Refusal(
            413,
            f"The file has {megabytes(size)}, and you have room for {megabytes(room)}. Delete "
            "earlier versions on your bot's page.",
        )
    if current().disk_is_low():
        raise Refusal(507, "The server's disk is nearly full. The organiser has been told.")


def _safe_name(name: str) -> str:
    """Return a safe name near the given one. Its ending matters, and so may the rest of it."""
    plain = re.sub(r"[^\w .+()!-]", "_", re.split(r"[/\\]", name)[-1])
    return plain.encode()[-_NAME_BYTES:].decode(errors="ignore").strip(" .-") or "bot"


def _save(file: "UploadedFile[bytes]", upload: Upload) -> None:
    try:
        upload.file.parent.mkdir()
        with replacing(upload.file, private=False) as copy:
            copy.writelines(file.chunks())
    except OSError as error:
        raise Refusal(507, f"The server cannot store the file: {error.strerror}.") from None
