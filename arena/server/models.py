"""The database. A change here needs a migration; docs/architecture.md says how to make one."""

from datetime import datetime
from pathlib import Path
from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import models, transaction
from django.utils import timezone

from arena.server.setup import current

WAITING = ("queued", "checking")
UNFINISHED = ("queued", "running")
PLAYED = ("played", "published")
"""The values of `ContestStatus.final` in which the final has a result."""


class ContestStatus(models.Model):
    """The one row that says how the contest stands."""

    revision = models.IntegerField(default=0)
    """A count of the changes that the background must act on, or whose loss must be noticed."""
    invite = models.TextField(default="")
    configured_invite = models.TextField(default="")
    """The config's invitation when it was last read. A new one there replaces `invite`."""
    paused = models.BooleanField(default=False)
    final = models.TextField(default="")
    """How far the final is: empty until uploads close, then `due`, `played` or `published`.

    While it is moved aside it is `discarded`, or `replaced` if another is to follow at once.
    """
    final_run = models.TextField(default="")
    """The identity of the run that was `played`, so that no other is taken for it."""
    announcement = models.TextField(default="")

    class Meta:
        db_table = "server_state"  # `arena withdraw` writes to it, whichever release made it

    @classmethod
    def now(cls) -> "ContestStatus":
        return cls.objects.get(pk=1)

    @classmethod
    def change(cls, **values: Any) -> None:
        """Set these fields and raise the revision. Call it in the change's own transaction."""
        cls.objects.update(revision=models.F("revision") + 1, **values)
        transaction.on_commit(lambda: current().home.note_revision(cls.now().revision), robust=True)

    @property
    def is_open(self) -> bool:
        deadline = current().contest.deadline
        return not self.final and (deadline is None or timezone.now() <= deadline)

    def is_open_for(self, account: "Account | None") -> bool:
        """Tell whether the account may change its bot, if only by an extension."""
        if self.is_open or self.final or account is None:
            return self.is_open
        return timezone.now() <= (account.deadline or timezone.now())

    @property
    def is_over(self) -> bool:
        """Whether nobody may upload any more, so that the final can begin."""
        if self.is_open or self.final:
            return not self.is_open
        return not extended().exists()


class Account(AbstractBaseUser):
    """Someone who has joined, or who has an invitation of their own and as yet no `name`."""

    USERNAME_FIELD = "key"

    name = models.TextField()
    key = models.TextField(unique=True)
    """The name as it is compared when someone signs in."""
    bot = models.TextField(default="", db_index=True)
    """The name of a participant's bot: their team's, or else their own name."""
    person = models.TextField(default="")
    """The key of their row on the roster, if they have one."""
    invite = models.TextField(default="")
    """Their own invitation, until it is used."""
    extension = models.DateTimeField(null=True)
    joined = models.DateTimeField(default=timezone.now)
    is_organiser = models.BooleanField(default=False)
    is_assistant = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)
    is_erased = models.BooleanField(default=False)
    """Whether the organiser has asked for it to be erased, which the background then does."""
    bot_is_enabled = models.BooleanField(default=True)
    """The same for all who share the bot."""

    @property
    def is_staff(self) -> bool:
        return self.is_organiser or self.is_assistant

    @property
    def team(self) -> "models.QuerySet[Account]":
        """Those who share their bot, with themselves."""
        return Account.objects.filter(**{"bot": self.bot} if self.bot else {"pk": self.pk})

    @property
    def uploads(self) -> "models.QuerySet[Upload]":
        """All that has been sent for their bot, by anyone."""
        return Upload.objects.filter(bot=self.bot)

    @property
    def deadline(self) -> datetime | None:
        """The contest's deadline, or a later extension of anyone in their team."""
        usual = current().contest.deadline
        extensions = self.team.filter(is_active=True).values_list("extension", flat=True)
        return usual and max([usual, *filter(None, extensions)])

    def owns(self, label: str | None) -> bool:
        """Tell whether a version, such as `mine@2`, is theirs. A bare name may be a house bot's."""
        name, _, number = (label or "").partition("@")
        return name == self.bot and number.isdecimal()


def extended() -> models.QuerySet[Account]:
    """Return the accounts whose extension has not run out."""
    return Account.objects.filter(is_active=True, extension__gte=timezone.now())


class Token(models.Model):
    account = models.ForeignKey(Account, models.CASCADE)
    digest = models.TextField(unique=True)
    created = models.DateTimeField(default=timezone.now)
    origin = models.TextField()
    revoked = models.TextField(default="")
    """How it was revoked, in words that follow "This token was revoked". Empty while it works."""


class Upload(models.Model):
    account = models.ForeignKey(Account, models.CASCADE)
    bot = models.TextField(default="", db_index=True)
    """The bot that it was sent for. It stays with that bot if its sender changes teams."""
    created = models.DateTimeField(default=timezone.now)
    folder = models.TextField()
    file_name = models.TextField()
    size = models.BigIntegerField()
    """The bytes that it takes now, with its version in the store. 0 once the file is gone."""
    status = models.TextField(default="queued", db_index=True)
    label = models.TextField(default="")
    reason = models.TextField(default="")
    detail = models.TextField(default="")
    steps = models.JSONField(default=list)
    notes = models.JSONField(default=list)
    is_dropped = models.BooleanField(default=False)
    """Whether the organiser has asked for it to be refused without a check."""
    marks = models.JSONField(null=True)
    """The marks that its version got in a trial."""
    marks_for = models.TextField(default="")
    """A hash of the config's marks, variants and limits at that trial."""
    options = models.JSONField(default=dict)
    note = models.TextField(default="")
    """What its sender says has changed. `notes` are the check's."""

    @property
    def source(self) -> str:
        return f"{self.file_name} (upload {self.pk})"

    @property
    def file(self) -> Path:
        return current().home.uploads / str(self.folder) / str(self.file_name)


class Job(models.Model):
    """Work that takes too long for a request: `practice`, the editor's `try`, or a file to make."""

    account = models.ForeignKey(Account, models.CASCADE)
    created = models.DateTimeField(default=timezone.now)
    kind = models.TextField()
    subjects = models.JSONField(default=list)
    """A practice match's two bots; a try's, and its variant; or a file's `ladder` or `final`."""
    code = models.TextField(default="")
    """The code of a try, until it has ended."""
    status = models.TextField(default="queued", db_index=True)
    """`queued`, `running`, then `done` or `failed`, and `removed` once it is no longer offered."""
    note = models.TextField(default="")

    @property
    def folder(self) -> Path:
        return current().home.jobs / str(self.pk)


class Draft(models.Model):
    """The editor's text as one tab last saved it. No other tab writes to the same row."""

    account = models.ForeignKey(Account, models.CASCADE)
    bot = models.TextField(db_index=True)
    key = models.TextField(unique=True)
    """The name that its tab chose for it."""
    edits = models.IntegerField()
    """The tab's count of changes, by which a save that comes late is known."""
    saved = models.DateTimeField()
    lines = models.IntegerField()
    text = models.TextField()


class RatingPoint(models.Model):
    """A bot's rating from `time` on. With no `games`, it has none from then on."""

    bot = models.TextField(db_index=True)
    variant = models.TextField(default="")
    """The variant's name, or empty for the table of all the ladder's games."""
    time = models.DateTimeField()
    version = models.TextField(null=True)
    mu = models.FloatField()
    sigma = models.FloatField()
    games = models.IntegerField()
