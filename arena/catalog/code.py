"""A bot's files, and how to start them."""

from typing import Any

from msgspec import Struct

REFERENCE, SUBMITTED = "reference", "submitted"


class Provenance(Struct, frozen=True, kw_only=True):
    """Where a submission came from. What is not known is empty."""

    source: str = ""
    """The path or URL as it was given, or the entry of a class's download."""
    location: str = ""
    """The source as an absolute path, or a URL without its revision."""
    submitted: str = ""
    """When it was entered, in UTC."""
    author: str = ""
    author_id: str = ""
    late: bool | None = None
    commit: str = ""
    fingerprint: str = ""
    """A hash of what its author wrote, before any build and without its libraries."""
    note: str = ""
    """What its author says has changed."""


class Code(Struct, frozen=True):
    """One bot's code. `arena.bots` lists these."""

    name: str
    """What the bot is called, unless a config gives it another name."""
    entry: str = ""
    """What to import: `module`, `module:attribute` or a `.py` file. Empty for a command."""
    import_dir: str = ""
    """Where under `root` imports start, such as `src`. For a `.py` entry, `.` or nowhere."""
    command: tuple[str, ...] = ()
    version: str = ""
    """The version that its author declared."""
    description: str = ""
    entry_name: str = ""
    """The entry point's name, which `padan_create_bot` is told."""
    origin: str = "path"
    """Where it is from: `reference`, `submitted`, `package NAME` or `path`."""
    number: int | None = None
    """Which submission of that name it is."""
    withdrawn: bool = False
    root: str = ""
    """Where its files are. For an entrant, a folder that holds nothing else and does not change."""
    digest: str = ""
    """A hash of those files, for an entrant or a submission."""
    build: tuple[str, ...] = ()
    """The command that compiles it, unless that has been done."""
    source_digest: str = ""
    """What runs know it by in place of `digest`: a hash of its files before a run built it, since
    two builds of one source may differ; or the hash that stands for a reference bot's version."""
    hides_reference_bots: bool = False
    """Whether `strict` keeps it from reading them, as in a contest that forbids their use."""
    provenance: Provenance = Provenance()
    """Where a submission came from: its `author`, whether it was `late`, and so on."""
    options: dict[str, Any] = {}
    """The options that a submission was entered with. A config's own win over these."""

    def __hash__(self) -> int:
        return hash((self.name, self.root, self.digest))

    @property
    def entry_is_file(self) -> bool:
        return self.entry.lower().endswith(".py") and ":" not in self.entry

    @property
    def label(self) -> str:
        """The name that asks for this code. `mine@2` never comes to mean any other."""
        return self.name if self.number is None else f"{self.name}@{self.number}"

    @property
    def is_reference(self) -> bool:
        """Whether it is one of the arena's own bots, and so trusted."""
        return self.origin == REFERENCE
