"""Erases a person with their files, and keeps the store's register up to date."""

from django.db import connection, transaction
from django.db.models import Q

from arena.classroom.register import read_register, sole_writer, write_register
from arena.classroom.results import OWN_MARKS
from arena.errors import ArenaError
from arena.log.output import delete_output
from arena.marking import ledger
from arena.server import course, jobs, uploads
from arena.server.background.shared import Shared
from arena.server.models import WAITING, Account, ContestStatus, Draft, Job, RatingPoint, Upload
from arena.temporary import remove_tree


class People:
    """The only writer of the register while the server runs."""

    def __init__(self, shared: Shared) -> None:
        self._shared, self._setup = shared, shared.setup
        self._saved_at = -1

    @property
    def is_settled(self) -> bool:
        return self._saved_at == self._shared.status.revision

    def step(self) -> bool:
        revision = self._shared.status.revision
        waiting = [one for one in Account.objects.filter(is_erased=True) if not self._erase(one)]
        if revision != self._saved_at and not self._shared.disk_is_low:
            course.save_register()
        if not waiting:
            self._saved_at = revision
        return bool(waiting) and not self._shared.stopping.wait(1)

    def _erase(self, account: Account) -> bool:
        """Erase the account, or return False while its code is in use. Each step can be redone."""
        own, store = Upload.objects.filter(account=account), self._setup.context.store
        running = Job.objects.filter(Q(account=account) | Q(kind__in=jobs.FILES), status="running")
        if own.filter(status__in=WAITING).exists() or running.exists():
            return False
        heirs = {
            bot: _heir(bot, account)
            for bot in {account.bot, *own.values_list("bot", flat=True)}
            if bot
        }
        gone = [bot for bot, heir in heirs.items() if heir is None]
        try:
            for bot in gone:
                if store.versions(bot, withdrawn=True):
                    store.withdraw(bot, purge=True)
        except ArenaError:
            return False
        for upload in own:
            if heir := heirs[upload.bot]:
                upload.account = heir
                upload.save(update_fields=["account"])
                uploads.write_receipt(upload)
            else:
                remove_tree(upload.file.parent)
        if heir := heirs.get(account.bot):
            Draft.objects.filter(account=account, bot=account.bot).update(account=heir)
        self._delete_traces(account, gone)
        with transaction.atomic():
            RatingPoint.objects.filter(bot__in=gone).delete()
            account.delete()
            ContestStatus.change()
        with connection.cursor() as cursor:  # a deleted row stays in the file until then
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return True

    def _delete_traces(self, account: Account, bots: list[str]) -> None:
        home = self._setup.home
        for job in Job.objects.exclude(status="queued"):
            has_their_bot = any(name.partition("@")[0] in bots for name in job.subjects)
            if job.account == account or job.kind in jobs.FILES or has_their_bot:
                Job.objects.filter(pk=job.pk).update(
                    status="removed", note="Someone in it has been erased."
                )
                remove_tree(job.folder)
        finals = list(home.path.glob("final*"))
        for bot in bots:
            ledger.forget(bot, self._setup.context.store)
            for run in (home.ladder, *finals, *(final / OWN_MARKS for final in finals)):
                delete_output(run, bot)
        if account.person:
            with sole_writer(home.path):
                register = read_register(home.path)
                register.students = [
                    one for one in register.students if one.roster_key != account.person
                ]
                register.roster = [row for row in register.roster if row.key != account.person]
                register.teams = [team for team in register.teams if team.bot not in bots]
                write_register(home.path, register)


def _heir(bot: str, erased: Account) -> Account | None:
    """Return someone else who shares the bot or has sent a version of it. It then stays."""
    others = Account.objects.filter(Q(bot=bot) | Q(upload__bot=bot)).exclude(pk=erased.pk)
    return others.order_by("-name").first()
