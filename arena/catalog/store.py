"""Submitted bots, under `$ARENA_HOME/submissions/<name>/<number>/`."""

import hashlib
import logging
import os
import re
import secrets
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec
import platformdirs

from arena.catalog.code import SUBMITTED, Code, Provenance
from arena.catalog.snapshots import digest_of, freeze_access_times
from arena.errors import ArenaError, UsageError
from arena.files import copy_tree, lock, private_folder, write_private
from arena.temporary import TemporaryFolder, remove_abandoned, temporary_folders
from arena.text import file_name, find, suggest

logger = logging.getLogger(__name__)

SERVER_DATABASE = "server/database.sqlite"
"""Where a server keeps its database, under the store's home."""
_RECORD, _WITHDRAWN, _LAST_NUMBER, _IN_USE = "submission.json", "withdrawn", "last-number", "in-use"
_RENAMED, _SECRET = "renamed-to", "secret"
_LAYOUT = (
    *("entry", "import_dir", "command", "options"),
    *("version", "description", "hides_reference_bots"),
)


class _Record(msgspec.Struct, kw_only=True):
    """The contents of `submission.json`."""

    format: Literal[1] = 1
    name: str
    number: int
    source: str
    submitted: str
    layout: dict[str, object]
    digest: str = ""
    location: str = ""
    author: str = ""
    author_id: str = ""
    late: bool | None = None
    commit: str = ""
    fingerprint: str = ""
    note: str = ""


def default_home() -> Path:
    home = os.environ.get("ARENA_HOME") or platformdirs.user_data_dir("padan-arena")
    return Path(home).expanduser().absolute()


class Store:
    """Holds the submissions. A version comes and goes by one rename; its code never changes."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._folder = home / "submissions"
        self._damaged: set[Path] = set()

    def versions(self, name: str | None = None, withdrawn: bool = False) -> list[Code]:
        """Return the versions of one name or all, earliest first; with `withdrawn`, those too."""
        folders = "*" if name is None else file_name(name)
        codes = filter(None, map(self._read, self._folder.glob(f"{folders}/*/{_RECORD}")))
        wanted = [code for code in codes if withdrawn or not code.withdrawn]
        return sorted(wanted, key=lambda code: (code.name, code.number))

    def latest(self, name: str) -> Code | None:
        """Return the latest version that is not withdrawn, without reading earlier ones."""
        places = [one for one in (self._folder / file_name(name)).glob("*") if one.name.isdecimal()]
        places.sort(key=lambda place: -int(place.name))
        codes = (self._read(place / _RECORD) for place in places)
        return next((code for code in codes if code and not code.withdrawn), None)

    def version(self, label: str) -> Code:
        """Return the version with exactly this label, withdrawn or not."""
        for code in self.versions(label.partition("@")[0], withdrawn=True):
            if code.label == label:
                return code
        raise ArenaError(
            f"{label} is no longer in the store at {self.home}.",
            command_advice="Restore it from a backup, or start a new run without it.",
        )

    def was_issued(self, label: str) -> bool:
        """Return whether exactly this name, or this version of it, has ever been in the store."""
        name, at, number = label.partition("@")
        last = _last_number(self._folder / file_name(name))
        if not at:
            return last > 0
        return bool(re.fullmatch("[1-9][0-9]{0,9}", number)) and int(number) <= last

    def staging(self) -> TemporaryFolder:
        """Make a work folder on the store's file system."""
        self.home.mkdir(0o700, parents=True, exist_ok=True)
        return TemporaryFolder(".staging-", self.home)

    def secret(self) -> str:
        """Return a random text that only this store and its copies have, drawn on first use.

        It is empty if there is no store, or it has none and cannot be written.
        """
        file = self.home / _SECRET
        with suppress(OSError):
            if not file.exists():
                with lock(self.home):
                    self._close_to_others()
                    if not file.exists():
                        write_private(file, secrets.token_hex(32).encode())
        return self._stored_secret()

    def identity(self) -> str:
        """Return what a run knows this store by, even if it moves. Empty until it has a secret."""
        secret = self._stored_secret()
        return secret and hashlib.sha256(f"identity {secret}".encode()).hexdigest()[:16]

    def require_readable(self, name: str | None = None) -> None:
        """Raise if the version that would play, of one name or of any, has a damaged record."""
        self.versions(name)
        for place in sorted(path.parent for path in self._damaged):
            others = [one.name for one in place.parent.glob("*") if not (one / _WITHDRAWN).exists()]
            is_latest = place.name == max(filter(str.isdecimal, others), key=int, default="")
            if is_latest and (name is None or place.parent.name == file_name(name)):
                raise ArenaError(
                    f"{place / _RECORD} is damaged, so that bot's latest version cannot play. "
                    "Restore the file, submit the bot again, or delete that folder."
                )

    def add(self, name: str, source: str, code: Code) -> Code:
        """Move `code`, whose files are in a staging folder, into the store."""
        files = Path(code.root)
        draft = Path(tempfile.mkdtemp(dir=files.parent))
        freeze_access_times(files.rename(draft / "code"))
        layout = {"name": code.entry_name} | {key: getattr(code, key) for key in _LAYOUT}
        digest = code.digest or digest_of(draft / "code")
        now = datetime.now(UTC).isoformat(timespec="seconds")
        told = msgspec.structs.replace(
            code.provenance, source=source, submitted=code.provenance.submitted or now
        )
        with lock(self.home):
            versions = self._folder / file_name(name)
            record = _Record(
                name=name,
                number=_last_number(versions) + 1,
                layout=layout,
                digest=digest,
                **msgspec.structs.asdict(told),
            )
            (draft / _RECORD).write_bytes(msgspec.json.format(msgspec.json.encode(record)))
            self._close_to_others()
            versions.mkdir(parents=True, exist_ok=True)
            return _code(record, draft.rename(versions / str(record.number)))

    def rename(self, name: str, new_name: str) -> None:
        """Enter the latest version under `new_name` and withdraw `name`: labels never change."""
        for code in self.versions(name)[-1:]:
            with self.staging() as staging:
                copy = copy_tree(code.root, staging.path / "code")
                moved = msgspec.structs.replace(code, root=str(copy))
                self.add(new_name, code.provenance.source, moved)
            (self._folder / file_name(name) / _RENAMED).write_text(new_name, "utf-8")
            self.withdraw(name)

    def present_name(self, name: str) -> str:
        """Return what a renamed bot is called now, or `name` if it was not renamed."""
        seen = set()
        while name not in seen and not self.versions(name):
            seen.add(name)
            with suppress(OSError, UnicodeError):
                name = (self._folder / file_name(name) / _RENAMED).read_text("utf-8")
        return name

    def amend(self, code: Code, **facts: object) -> None:
        """Correct a version's provenance, as when a roster gives its author's full name."""
        if msgspec.structs.replace(code.provenance, **facts) != code.provenance:
            path = Path(code.root).with_name(_RECORD)
            with lock(self.home):
                record = msgspec.json.decode(path.read_bytes(), type=_Record)
                record = msgspec.structs.replace(record, **facts)
                write_private(path, msgspec.json.format(msgspec.json.encode(record)))

    def withdraw(self, label: str, purge: bool = False) -> list[Code]:
        """Hide `name@number`, or every version of `name`; with `purge`, delete them."""
        self.named(label, purge)  # so that a mistake creates no store
        with self.staging() as trash, lock(self.home):
            gone = self.named(label, purge)
            places = [Path(code.root).parent for code in gone]
            if not purge:
                for place in places:
                    (place / _WITHDRAWN).touch()
                return gone
            self._require_unused(gone)
            # A number is never used again: runs and configs refer to it.
            versions = places[0].parent
            write_private(versions / _LAST_NUMBER, b"%d" % _last_number(versions))
            for place in places:
                place.rename(trash.path / place.name)
        return gone

    def switch_to(self, label: str) -> None:
        """Make that version the latest of those not withdrawn, by withdrawing all after it."""
        with lock(self.home):
            wanted = self.version(label)
            Path(wanted.root).with_name(_WITHDRAWN).unlink(missing_ok=True)
            versions = self.versions(wanted.name)
            labels = [code.label for code in versions]
            for later in versions[labels.index(label) + 1 :]:  # the switch is the last step
                Path(later.root).with_name(_WITHDRAWN).touch()

    def hold(self, label: str, staging: TemporaryFolder) -> Code:
        """Keep a version from being purged for as long as `staging` lasts."""
        with lock(self.home), (staging.path / _IN_USE).open("a", encoding="utf-8") as labels:
            labels.write(f"{label}\n")
            return self.version(label)

    def named(self, label: str, withdrawn: bool) -> list[Code]:
        """Return the versions that a whole name or a label stands for. Raises if there are none."""
        stored = self.versions(withdrawn=True)
        labels = dict.fromkeys(text for code in stored for text in (code.name, code.label))
        found = label if self.was_issued(label) else find(label, labels)
        named = [code for code in stored if found in (code.name, code.label)]
        if not named and found:
            raise UsageError(f"{found} has already been purged.")
        if not named:
            raise UsageError(f"There is no submission '{label}'. {suggest(label, labels)}")
        if not (named := [code for code in named if withdrawn or not code.withdrawn]):
            raise UsageError(f"{found} is already withdrawn. To delete it, add --purge.")
        return named

    def _require_unused(self, codes: list[Code]) -> None:
        remove_abandoned(self.home)
        held: set[str] = set()
        for folder in temporary_folders(self.home):
            with suppress(OSError):
                held.update((folder / _IN_USE).read_text("utf-8").split("\n"))
        if playing := [code.label for code in codes if code.label in held]:
            raise ArenaError(
                f"{', '.join(playing)} is playing in a run now. Withdraw it without --purge, and "
                "purge it once that run has ended. A server's ladder lets it go within a minute."
            )

    def _read(self, path: Path) -> Code | None:
        try:
            code = _code(msgspec.json.decode(path.read_bytes(), type=_Record), path.parent)
        except FileNotFoundError:  # purged just now
            code = None
        except (OSError, ValueError, msgspec.DecodeError) as error:
            if path not in self._damaged:
                self._damaged.add(path)
                logger.warning("%s was skipped: %s. Submit that bot again.", path, error)
            return None
        self._damaged.discard(path)
        return code

    def _stored_secret(self) -> str:
        with suppress(OSError):
            return (self.home / _SECRET).read_text("utf-8", "replace").strip()
        return ""

    def _close_to_others(self) -> None:
        # The home itself may be a folder that the user chose, so it is left as it is.
        private_folder(self._folder)
        with suppress(OSError):
            (self.home / "class.json").chmod(0o600)


def _code(record: _Record, place: Path) -> Code:
    layout = msgspec.convert(record.layout, Code)
    return msgspec.structs.replace(
        layout,
        name=record.name,
        entry_name=layout.name,
        origin=SUBMITTED,
        number=record.number,
        withdrawn=(place / _WITHDRAWN).exists(),
        root=str(place / "code"),
        digest=record.digest,
        provenance=msgspec.convert(record, Provenance, from_attributes=True),
    )


def _last_number(versions: Path) -> int:
    used = [path.name for path in versions.glob("*")]
    if _LAST_NUMBER in used:
        used.append((versions / _LAST_NUMBER).read_text("utf-8").strip())
    return max((int(text) for text in used if text.isdecimal()), default=0)
