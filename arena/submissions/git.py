"""Fetches the files of one commit, from a URL as pip writes it."""

import os
import re
import subprocess
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import unquote

from arena.building.work_area import WorkArea
from arena.catalog.scripts import read_text
from arena.errors import ArenaError
from arena.submissions.archives import MAX_BYTES, Unpacker, too_large
from arena.text import shorten, without_password

_FETCH_SECONDS = 300
_COMMIT = re.compile("[0-9a-fA-F]{4,64}")
_PUBLIC_PROTOCOLS = ("https", "http", "git")
_CREDENTIALS = ("GIT_ASKPASS", "SSH_ASKPASS", "GIT_CONFIG_COUNT", "XDG_CONFIG_HOME", "NETRC")


class GitUrl(NamedTuple):
    url: str
    revision: str
    subfolder: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """
        >>> GitUrl.parse("git+https://example.org/bot.git@1a2b3c#egg=bot&subdirectory=src")
        GitUrl(url='https://example.org/bot.git', revision='1a2b3c', subfolder='src')
        """
        url, _, fragment = text.removeprefix("git+").partition("#")
        subfolder = re.search("(?:^|&)subdirectory=([^&]*)", fragment)
        with_revision = re.fullmatch(r"([a-z]+://[^/]*/[^@]*|[^@/]+@[^@]+)@(.+)", url)
        url, revision = with_revision.groups() if with_revision else (url, "")
        return cls(url, revision, unquote(subfolder[1]) if subfolder else "")

    @property
    def is_public(self) -> bool:
        return self.url.partition("://")[0] in _PUBLIC_PROTOCOLS


def export(
    source: GitUrl, target: Path, area: WorkArea, unpacker: Unpacker, anonymous: bool = False
) -> str:
    """Put a commit's files in `target`, within an archive's limits, and return the commit.

    A URL that a stranger chose is fetched `anonymous`: without the organiser's keys or passwords.
    """
    repository = area.new_folder()
    archive = repository / "repository.tar"
    git = ["git", f"--git-dir={repository}"]
    protocols = _PUBLIC_PROTOCOLS if anonymous else (*_PUBLIC_PROTOCOLS, "ssh", "file")
    environment = os.environ | {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ALLOW_PROTOCOL": ":".join(protocols),
    }
    if anonymous:
        git += ["-c", "credential.helper=", "-c", "http.extraHeader="]
        environment = {key: one for key, one in environment.items() if key not in _CREDENTIALS}
        environment |= {"HOME": str(repository), "GIT_CONFIG_GLOBAL": os.devnull}

    def waiting() -> None:
        area.waiting()
        if archive.exists() and archive.stat().st_size > 2 * MAX_BYTES:
            raise too_large()

    def run(*words: str) -> None:
        replace(area, waiting=waiting).run_trusted([*git, *words], environment, _FETCH_SECONDS)

    def fetch() -> str:
        wanted = source.revision or "HEAD"
        with suppress(subprocess.CalledProcessError):
            run("fetch", "--quiet", "--depth=1", "--", source.url, wanted)
            return "FETCH_HEAD"
        # No server is asked for a short commit by name, and a plain web server gives only all.
        if not _COMMIT.fullmatch(wanted):
            run("fetch", "--quiet", "--", source.url, wanted)
            return "FETCH_HEAD"
        run("fetch", "--quiet", "--tags", "--", source.url, "+refs/heads/*:refs/heads/*")
        run("rev-parse", "--verify", f"{wanted}^{{commit}}")
        return wanted

    try:
        run("init", "--quiet", "--bare")
        run("update-ref", "--no-deref", "HEAD", f"{fetch()}^{{commit}}")
    except FileNotFoundError:
        raise ArenaError("A git URL needs git. Install it, or submit a folder.") from None
    except subprocess.TimeoutExpired:
        raise ArenaError(f"git took over {_FETCH_SECONDS} s to fetch it. Try again.") from None
    except subprocess.CalledProcessError as error:
        what = f"'{shorten(source.revision, 50)}' from it" if source.revision else "it"
        access = "that the repository is public" if anonymous else "your access"
        raise ArenaError(
            f"git could not fetch {what}. Check the URL and {access}.",
            without_password(error.stderr),
        ) from None
    try:
        run("archive", f"--output={archive}", f"HEAD:{source.subfolder}")
    except subprocess.SubprocessError:
        raise ArenaError(
            f"The repository has no files at '{source.subfolder}/'. Check the URL."
        ) from None
    unpacker.unpack(archive, target)
    archive.unlink()
    return head_of(repository)


def head_of(repository: Path) -> str:
    """Return the commit that is checked out, if any. git itself would obey a stranger's config."""

    def text_of(name: str) -> str:
        with suppress(OSError, ValueError):
            if (repository / name).is_file():
                return read_text(repository / name).strip()
        return ""

    head = text_of("HEAD")
    if branch := re.fullmatch(r"ref: (refs/heads/(?!.*\.\.).+)", head):
        packed = re.search(rf"^(\w+) {re.escape(branch[1])}$", text_of("packed-refs"), re.MULTILINE)
        head = text_of(branch[1]) or (packed[1] if packed else "")
    return head if re.fullmatch("[0-9a-f]{40}([0-9a-f]{24})?", head) else ""
