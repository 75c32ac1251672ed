"""The database. A change here needs a migration; docs/architecture.md says how to make one."""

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


class Account(AbstractBaseUser):
    USERNAME_FIELD = "key"

    name = models.TextField()
    """The name that is shown, which a participant's bot has too."""
    key = models.TextField(unique=True)
    """The name as it is compared when someone signs in."""
    joined = models.DateTimeField(default=timezone.now)
    is_organiser = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)
    bot_is_enabled = models.BooleanField(default=True)

    def owns(self, label: str | None) -> bool:
        """Tell whether a version, such as `mine@2`, is theirs. A bare name may be a house bot's."""
        name, _, number = (label or "").partition("@")
        return not self.is_organiser and name == self.name and number.isdecimal()


class Token(models.Model):
    account = models.ForeignKey(Account, models.CASCADE)
    digest = models.TextField(unique=True)
    created = models.DateTimeField(default=timezone.now)
    origin = models.TextField()
    revoked = models.TextField(default="")
    """How it was revoked, in words that follow "This token was revoked". Empty while it works."""


class Upload(models.Model):
    account = models.ForeignKey(Account, models.CASCADE)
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

    @property
    def source(self) -> str:
        return f"{self.file_name} (upload {self.pk})"

    @property
    def file(self) -> Path:
        return current().home.uploads / str(self.folder) / str(self.file_name)


class Job(models.Model):
    """Work that takes too long for a request: `practice`, `grades`, `report` or `copies`."""

    account = models.ForeignKey(Account, models.CASCADE)
    created = models.DateTimeField(default=timezone.now)
    kind = models.TextField()
    subjects = models.JSONField(default=list)
    """The two bots of a practice match, or else the run: `ladder` or `final`."""
    status = models.TextField(default="queued", db_index=True)
    """`queued`, `running`, then `done` or `failed`, and `removed` once it is no longer offered."""
    note = models.TextField(default="")

    @property
    def folder(self) -> Path:
        return current().home.jobs / str(self.pk)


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
