"""The bots that can be named, found from package metadata and the store. Imports none of them."""

from abc import ABC, abstractmethod
from importlib import metadata
from pathlib import Path

from arena.errors import UsageError
from arena.plugins.folders import BOTS_GROUP, Layout, choose_entry, entry_docstring, top_module
from arena.plugins.locating import locate
from arena.plugins.program import Program
from arena.plugins.snapshots import Snapshots, digest_of
from arena.plugins.store import Store, Submission
from arena.text import find, fold, shorten, suggest

DISTRIBUTION = "padan-arena"
ALL_SUBMISSIONS = "all-submissions"
MAX_NAME_LENGTH = 100


class Listing(ABC):
    name: str
    label: str
    """A name that will mean the same code later: `mine@2` for the submission `mine`."""
    version: str
    origin: str

    @property
    @abstractmethod
    def description(self) -> str: ...

    @abstractmethod
    def program(self, snapshots: Snapshots) -> Program: ...


class Submitted(Listing):
    def __init__(self, submission: Submission, code: Path) -> None:
        self.name, self.label = submission.name, submission.label
        self.version = f"@{submission.number} {submission.layout.version}".strip()
        self.origin = "submitted"
        self._layout, self._code = submission.layout, code

    @property
    def description(self) -> str:
        return self._layout.description

    def program(self, snapshots: Snapshots) -> Program:
        return self._layout.program(self._code, digest_of(self._code))


class Installed(Listing):
    def __init__(self, entry: metadata.EntryPoint) -> None:
        assert entry.dist
        self._dist = entry.dist
        self.reference = fold(self._dist.name) == DISTRIBUTION
        self.name = self.label = entry.name
        self.version = self._dist.version
        self.origin = "reference" if self.reference else f"package {self._dist.name}"
        self._layout = Layout(*choose_entry({entry.name: entry.value}, entry.name, self.origin))
        self._top = top_module(self._layout.entry)

    @property
    def description(self) -> str:
        summary = str(self._dist.metadata.json.get("summary", ""))
        if summary and len(self._dist.entry_points.select(group=BOTS_GROUP)) == 1:
            return summary
        place = locate(self._top)
        return (place and entry_docstring(place.parent, self._layout.entry)) or summary

    def program(self, snapshots: Snapshots) -> Program:
        # A module that is missing gives an empty snapshot, and a bot that fails to start.
        place = locate(self._top)
        paths = [place, *self._companions(place.parent)] if place else []
        root = snapshots.take({path.name: path for path in paths})
        return self._layout.program(root, root.name, self.reference)

    def _companions(self, folder: Path) -> list[Path]:
        """The package's other top-level files, which the bot's module may need."""
        if self.reference:
            return []
        recorded = {file.parts[0] for file in self._dist.files or ()}
        if any(name.partition(".")[0] == self._top for name in recorded):
            paths = [folder / name for name in recorded if not name.endswith(("-info", ".pth"))]
        elif folder.name.endswith("-packages"):
            paths = []
        else:  # An editable install lies in a working folder, so take only what can be imported.
            paths = [*folder.glob("*.py"), *(init.parent for init in folder.glob("*/__init__.py"))]
        unwanted = ("..", "__pycache__", "arena", "tests")
        return [path for path in paths if path.name not in unwanted and path.exists()]


class Catalog:
    def __init__(self) -> None:
        store = Store()
        self.installed = [Installed(entry) for entry in metadata.entry_points(group=BOTS_GROUP)]
        self.installed.sort(key=lambda listing: (not listing.reference, listing.name))
        self.submitted = [Submitted(one, store.code(one)) for one in store.all()]
        self.latest = list({listing.name: listing for listing in self.submitted}.values())

    def has(self, name: str) -> bool:
        return find(name, self._claims()) is not None

    def find(self, name: str) -> Listing:
        claims = self._claims()
        if (found := find(name, claims)) is None:
            raise UsageError(
                f"There is no bot '{shorten(name, 100)}'. {suggest(name, claims)} "
                "`arena bots` lists them all."
            )
        if len(claims[found]) > 1:
            owners = " and ".join(listing.origin for listing in claims[found])
            raise UsageError(
                f"Two bots claim the name '{found}': {owners}. Uninstall or withdraw one."
            )
        return claims[found][0]

    def _claims(self) -> dict[str, list[Listing]]:
        claims: dict[str, list[Listing]] = {}
        for listing in [*self.installed, *self.latest]:
            claims.setdefault(listing.name, []).append(listing)
        for listing in self.submitted:
            claims.setdefault(listing.label, []).append(listing)
        return claims
