"""The bots that can be named: those that are installed, and those in the store."""

import logging
from collections.abc import Iterable
from pathlib import Path

from arena.catalog.code import Code
from arena.catalog.installed import installed_bots, installed_files
from arena.catalog.store import Store
from arena.errors import UsageError
from arena.text import find, letters, listed, shorten, suggest

logger = logging.getLogger(__name__)

ALL_SUBMISSIONS = "all-submissions"
MAX_NAME_LENGTH = 100


class Catalog:
    """Finds a bot's code by name. Packages are read once, and the store at each call."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._packages = installed_bots()
        self.installed = list(self._packages)

    def latest(self) -> list[Code]:
        """Return the latest version of each submission, leaving out withdrawn ones."""
        return _latest(self.store.versions())

    def has(self, name: str) -> bool:
        return bool(self._meanings(name))

    def find(self, name: str) -> Code:
        """Return the code that a config means by `name`. Withdrawn versions are hidden."""
        meanings = self._meanings(name)
        if not meanings and self.store.was_issued(name):
            raise UsageError(f"{name} has been withdrawn. `arena bots --all` lists the others.")
        if not meanings:
            names = self._by_name(self.store.versions())
            raise UsageError(
                f"There is no bot '{shorten(name, 100)}'. {suggest(name, names)} "
                "`arena bots` lists them all."
            )
        if len(meanings) > 1:
            owners = " and ".join(code.origin for code in meanings)
            raise UsageError(
                f"Two bots claim the name '{meanings[0].name}': {owners}. "
                "Uninstall or withdraw one."
            )
        return meanings[0]

    def whole_name(
        self, part: str, among: Iterable[Code] | None = None, announce: bool = True
    ) -> str:
        """Return the name of the one bot that `part` fits, by its name or its author's name or id.

        `part` may end in `@2`. It is returned as it is if it is a name already or fits nobody.
        """
        name, at, number = part.strip().partition("@")
        if not at and (present := self.store.present_name(name)) != name:
            logger.info("%s is now called %s.", name, present)
            return present
        if self.has(name) or self.store.was_issued(name) or not (key := letters(name)):
            return part
        codes = [*self.installed, *self.latest()] if among is None else list(among)
        # A whole name is no part of a longer one, even once its own bot has been withdrawn.
        stored = self.store.versions(withdrawn=True)
        if own := [code for code in stored if key == letters(code.provenance.author)]:
            codes = [code for code in own if not code.withdrawn] or own
        codes = [code for code in codes if self.store.present_name(code.name) == code.name]
        found = {code.name for code in codes if not own and key in letters(code.name)} or {
            code.name
            for code in codes
            if key in letters(code.provenance.author) or name == code.provenance.author_id
        }
        if len(found) > 1:
            choices = listed(sorted(found), 8)
            raise UsageError(f"'{shorten(name, 100)}' fits {choices}. Give more of the bot's name.")
        if not found:
            return part
        if announce:
            logger.info("'%s' is taken to mean %s.", name, *found)
        return f"{found.pop()}{at}{number}"

    def find_pinned(self, label: str) -> Code:
        """Return the code that a run was started with, even if it has been withdrawn since."""
        if "@" in label and self.store.was_issued(label):
            return self.store.version(label)
        return self.find(label)

    def files_of(self, installed: Code) -> list[Path]:
        return installed_files(installed, self._packages[installed])

    def _meanings(self, name: str) -> list[Code]:
        exact = self._by_name(self.store.versions(name.partition("@")[0])).get(name, [])
        # A name that was withdrawn is never read as another author's, such as `Sam` for `sam`.
        if exact or self.store.was_issued(name):
            return exact
        everything = self._by_name(self.store.versions())
        return everything.get(find(name, everything) or "", [])

    def _by_name(self, submitted: list[Code]) -> dict[str, list[Code]]:
        codes: dict[str, list[Code]] = {}
        for code in [*self.installed, *_latest(submitted)]:
            codes.setdefault(code.name, []).append(code)
        for code in submitted:
            codes.setdefault(code.label, []).append(code)
        return codes


def _latest(versions: Iterable[Code]) -> list[Code]:
    return list({code.name: code for code in versions}.values())
