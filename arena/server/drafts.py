"""The editor's drafts. Each tab saves to a draft of its own, so no save replaces another's."""

import re

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from arena.server.errors import Refusal
from arena.server.models import Account, Draft

MOST_BYTES, KEPT = 256 * 1024, 100


def of_team(account: Account) -> QuerySet[Draft]:
    """Return the account's drafts and its team-mates', the latest first."""
    shared = Q(bot=account.bot, account__bot=account.bot)
    return Draft.objects.filter(Q(account=account) | shared).order_by("-saved")


def too_large() -> Refusal:
    size = f"{MOST_BYTES // 1024} KB"
    return Refusal(413, f"The editor takes {size} of code. Download yours, and upload the file.")


def save(account: Account, key: str, edits: str, text: str) -> None:
    if not (re.fullmatch("[0-9a-f]{16,32}", key) and re.fullmatch("[0-9]{1,9}", edits)):
        raise Refusal(400, "A draft needs its `key` and its count of `edits`.")
    with transaction.atomic():
        draft = Draft.objects.filter(key=key).first() or Draft(account=account, key=key, edits=-1)
        if draft.account != account:
            raise Refusal(409, "That draft is someone else's.")
        if int(edits) > draft.edits:
            draft.bot, draft.edits, draft.saved = account.bot, int(edits), timezone.now()
            draft.text, draft.lines = text, len(text.splitlines())
            draft.save()
            own = Draft.objects.filter(account=account).order_by("-saved")
            Draft.objects.filter(pk__in=own.values("pk")[KEPT:]).delete()
