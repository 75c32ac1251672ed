"""Joining, signing in, tokens and one-time links."""

import hashlib
import re
import secrets
from urllib.parse import urlencode

from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from arena.config.contest import MAX_INVITE_LENGTH
from arena.errors import UsageError
from arena.server import names, throttles
from arena.server.errors import Refusal
from arena.server.models import Account, ContestStatus, RatingPoint, Token
from arena.server.settings import LINK_DAYS
from arena.server.setup import current
from arena.submissions.names import require_free_name
from arena.text import fold

ORGANISER = "organiser"
MOST_TOKENS = 20
NEW_LINK = "On the server's machine, `arena serve --link` prints a new link."
_DISABLED = "The organiser has disabled this account."
_NOT_THE_INVITATION = "That is not the invitation. Ask the organiser for the current one."
_NOT_ONES_OWN = (
    "That is nobody's invitation, or it has been used. If you have joined, sign in. If not, ask "
    "the organiser for your own link."
)
_MOST_REVOKED = 100
"""How many of an account's revoked tokens are kept, to tell their users what happened."""
_RESERVED = (ORGANISER, "organizer", "admin")


def participants() -> QuerySet[Account]:
    """Return those who compete, with the roster's people who have yet to join."""
    return Account.objects.filter(is_organiser=False, is_assistant=False).order_by("key")


def invited(**details: object) -> Account:
    """Return an unsaved account that has an invitation of its own."""
    invite = secrets.token_urlsafe(16)
    key, password = f"@{secrets.token_hex(8)}", make_password(None)  # no name has an @
    return Account(key=key, invite=invite, password=password, **details)


def holder_of(invite: str) -> Account | None:
    waiting = Account.objects.filter(name="", is_active=True)
    return waiting.filter(invite=invite.strip()).first() if invite.isascii() else None


def organiser() -> Account:
    """Return the organiser's account. It has no password until one is set on its page."""
    details = {"name": ORGANISER, "is_organiser": True, "password": make_password(None)}
    return Account.objects.get_or_create(key=ORGANISER, defaults=details)[0]


def join(name: str, password: str, invite: str, address: str) -> Account:
    name = names.tidy(name)
    account = _admitted(invite, address)
    _require_free(name, account)
    _require_strong(password)
    hashed = make_password(password)
    with transaction.atomic():
        _require_free(name, account)
        if account.pk and not (account := holder_of(invite) or Account()).pk:
            raise Refusal(403, "That invitation has just been used.")
        account.name, account.key, account.password, account.invite = name, fold(name), hashed, ""
        account.bot = "" if account.is_assistant else account.bot or name
        account.joined = timezone.now()
        account.save()
        ContestStatus.change()
    if not account.person:  # a class may well share one address
        throttles.count(throttles.JOINS, address)
    return account


def take_up_invitation(account: Account, invite: str, has_team: bool) -> None:
    """Make a participant who joined before there was a roster the person who is invited."""
    with transaction.atomic():
        place = holder_of(invite)
        if not (place and place.person) or account.person or account.is_staff:
            raise Refusal(403, "That invitation is not one that this account can take up.")
        account.person, account.extension = place.person, place.extension
        if place.bot and (has_team or not account.uploads.exists()):
            account.bot, account.bot_is_enabled = place.bot, place.bot_is_enabled
        place.delete()
        account.save(update_fields=["person", "extension", "bot", "bot_is_enabled"])
        ContestStatus.change()


def _admitted(invite: str, address: str) -> Account:
    """Return the account that an invitation is for, which for the common one is new."""
    status, has_roster = ContestStatus.now(), bool(current().contest.roster)
    with throttles.one_at_a_time:
        # One's own is too long to guess, so a neighbour's mistakes need not hold it up.
        if (account := holder_of(invite)) is None:
            for limit in (throttles.WRONG_INVITATIONS, throttles.JOINS):
                throttles.require(limit, address)
            if has_roster or not constant_time_compare(invite.strip(), status.invite):
                throttles.count(throttles.WRONG_INVITATIONS, address)
                raise Refusal(403, _NOT_ONES_OWN if has_roster else _NOT_THE_INVITATION)
    if not (status.is_open_for(account) or (account and account.is_assistant)):
        raise Refusal(403, "The contest has closed, so nobody can join now.")
    return account or Account()


def sign_in(name: str, password: str, address: str) -> Account:
    key = fold(names.tidy(name[: 4 * names.MAX_LENGTH]))
    limits = {
        throttles.WRONG_PASSWORDS_FOR_A_NAME: (address, key),
        throttles.WRONG_PASSWORDS: (address,),
    }
    account = Account.objects.filter(key=key).exclude(name="").first()
    with throttles.one_at_a_time:
        for limit, keys in limits.items():
            throttles.require(limit, *keys)
        if account is None or not account.check_password(password):
            for limit, keys in limits.items():
                throttles.count(limit, *keys)
            mend = NEW_LINK if key == ORGANISER else "The organiser can reset it."
            if account and not account.is_organiser and not account.has_usable_password():
                mend = "This account needs a new one, by a link from the organiser."
            raise Refusal(401, f"The name or the password is wrong. {mend}")
    if not account.is_active:
        raise Refusal(403, _DISABLED)
    return account


def set_password(account: Account, password: str) -> None:
    """Set the password, end the account's other sessions, and revoke its tokens."""
    _require_strong(password)
    account.set_password(password)
    _save_password(account, "when the account got a new password")


def revoke_password(account: Account) -> None:
    """Stop the password from working until a reset link sets a new one."""
    account.set_unusable_password()
    _save_password(account, "when the organiser reset the account's password")


def tokens_of(account: Account) -> QuerySet[Token]:
    return Token.objects.filter(account=account, revoked="").order_by("-pk")


def new_token(account: Account, origin: str) -> str:
    """Make a token, and store only its hash. It is long and random, so a quick hash will do."""
    token, own = f"padan_{secrets.token_urlsafe(32)}", Token.objects.filter(account=account)
    with transaction.atomic():
        Token.objects.create(account=account, digest=_digest(token), origin=origin)
        own.filter(pk__in=tokens_of(account)[MOST_TOKENS:]).update(
            revoked=f"because an account keeps only its last {MOST_TOKENS}"
        )
        own.filter(pk__in=own.exclude(revoked="").order_by("-pk")[_MOST_REVOKED:]).delete()
    return token


def find_token(token: str) -> Token:
    found = Token.objects.select_related("account").filter(digest=_digest(token)).first()
    mend = "Get another from your account's page, or with `arena login`."
    if found is None:
        cause = "it was not copied whole, or is another server's"
        raise Refusal(401, f"This token is unknown here: {cause}. {mend}")
    if found.revoked:
        raise Refusal(401, f"This token was revoked {found.revoked}. {mend}")
    if not found.account.is_active:
        raise Refusal(403, _DISABLED)
    return found


def revoke_token(account: Account, number: int, occasion: str) -> None:
    with transaction.atomic():
        if tokens_of(account).filter(pk=number).update(revoked=occasion):
            ContestStatus.change()


def link_key(account: Account) -> str:
    """Return a link's secret part, which works until the account signs in or gets a password."""
    return f"{account.pk}-{default_token_generator.make_token(account)}"


def account_of_link(key: str, is_organiser: bool) -> Account:
    """Return the account that a link is for, or raise with the likely cause of its failing."""
    parts = re.fullmatch("([0-9]{1,9})-([0-9a-z]{1,13}-[0-9a-f]{32})", key)
    known = Account.objects.filter(is_organiser=is_organiser).exclude(name="")
    if not parts or (account := known.filter(pk=parts[1]).first()) is None:
        raise Refusal(403, "This is not a whole link of this site. Copy all of it, and try again.")
    if not account.is_active:
        raise Refusal(403, _DISABLED)
    if default_token_generator.check_token(account, parts[2]):
        return account
    if is_organiser:
        cause = f"has been used, or is over {LINK_DAYS} days old. {NEW_LINK}"
    elif account.has_usable_password():
        cause = "has been used, and a new password is set. Sign in with that."
    else:
        cause = f"is over {LINK_DAYS} days old, or a newer one has replaced it. Ask for another."
    raise Refusal(403, f"This link {cause}")


def invitation_link(site: str, invite: str = "") -> str:
    return f"{site}/join?{urlencode({'invite': invite or ContestStatus.now().invite})}"


def change_invite(wanted: str = "") -> None:
    if len(wanted) > MAX_INVITE_LENGTH or not wanted.isprintable():
        raise Refusal(400, f"An invitation has up to {MAX_INVITE_LENGTH} printable characters.")
    ContestStatus.change(invite=wanted.strip() or secrets.token_urlsafe(12))


def _require_free(name: str, joining: Account) -> None:
    setup = current()
    if not names.is_usable(name):
        raise Refusal(400, names.RULE)
    taken = [*_RESERVED, *Account.objects.exclude(name="").values_list("name", flat=True)]
    taken += Account.objects.exclude(bot="").exclude(pk=joining.pk).values_list("bot", flat=True)
    taken += [bot.name for bot in setup.config.ladder.bots]
    taken += RatingPoint.objects.values_list("bot", flat=True).distinct()  # former house bots too
    taken += [code.name for code in setup.context.catalog.installed]
    taken += [name] if setup.context.store.was_issued(name) else []
    if alike := next((other for other in taken if names.look_alike(name, other)), None):
        problem = "is taken" if alike == name else f"looks too much like '{alike}'"
        mend = "Add to it, or choose another."
        if participants().filter(name=alike).exists():
            mend += " If that is you, you have joined already, and can sign in."
        raise Refusal(409, f"The name '{name}' {problem}. {mend}")
    try:
        require_free_name(name, setup.context.catalog)
    except UsageError as error:
        raise Refusal(400, str(error)) from None


def _require_strong(password: str) -> None:
    try:
        validate_password(password)
    except ValidationError as error:
        raise Refusal(400, f"{' '.join(error.messages)} Choose another.") from None


def _save_password(account: Account, occasion: str) -> None:
    with transaction.atomic():
        account.save(update_fields=["password"])
        tokens_of(account).update(revoked=occasion)
        ContestStatus.change()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
