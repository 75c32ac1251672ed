"""How course sites name the entries of a download. Each site is one function."""

import re
import unicodedata
from collections import ChainMap
from collections.abc import Callable, Container, Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml
from msgspec import Struct

from arena.catalog.scripts import read_text
from arena.config.moments import moment_or_none
from arena.errors import UsageError
from arena.text import letters, printable

Site = Literal["moodle", "canvas", "brightspace", "blackboard", "gradescope", "github", ""]

SITES_WITH_TIMES = ("brightspace", "blackboard", "gradescope")
SENT_AGAIN = re.compile(r"(.*)-(?:\d\d?|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(\..*|)", re.S)
"""A file that was sent to Canvas again, as in `bot-1.py`. The two groups make its own name."""
PARTICIPANT = re.compile(r"[^\W\d][^\d@]*?(\d+)")
"""How Moodle's worksheet gives an id, in any language: `Participant 9001`."""
FEEDBACK_FILE = "feedback.html"
_BLIND = {
    *("participant", "teilnehmerin", "teilnehmer", "participante", "partecipante", "deelnemer"),
    *("uczestnik", "участник", "anon", ""),
}


class SiteName(Struct, frozen=True):
    """A person or team as a download names them. Without a `site`, it is a file's name."""

    site: Site
    id: str
    name: str
    assignment: int = 0
    """Which Moodle assignment it is from, counted as they are seen. Each has new ids."""

    @property
    def is_blind(self) -> bool:
        """Whether the site withholds the name."""
        return bool(self.site) and letters(self.name) in _BLIND

    def __str__(self) -> str:
        if not self.is_blind:
            return self.name
        return self.id if self.site in ("github", "blackboard") else f"Participant {self.id}"


class EntryName(NamedTuple):
    """What a site says of one entry of its download."""

    who: SiteName
    file: str | None
    """The name that its author gave it. It is empty for a folder, and None for a receipt."""
    late: bool | None = None
    reply: str = ""
    """The path under which the site takes feedback back in a zip, if it does."""
    attempt: str = ""
    """What tells one attempt from another, where the download has them all."""
    time: datetime | None = None
    serial: int = 0
    """A number that is higher for a file that was sent later."""
    group: str = ""
    partners: tuple[SiteName, ...] = ()


def read_entry_name(name: str) -> EntryName | None:
    """Read a name that is enough by itself, or return None if it has no site's form."""
    return _moodle(name) or _brightspace(name) or _canvas(name, ())


def read_entries(paths: Sequence[Path], known: Container[str] = ()) -> dict[Path, EntryName]:
    """Read those entries of a download that have a site's form.

    `known` has the `letters` of the roster's ids and teams, which settle a name with two readings.
    """
    names = {path: unicodedata.normalize("NFC", path.name) for path in paths}
    readers: list[Callable[[str, Path], EntryName | None]] = [
        lambda name, _: _moodle(name),
        lambda name, _: _brightspace(name),
        _blackboard,
        lambda name, path: _gradescope(name, path, known),
        lambda name, _: _canvas(name, known),
    ]
    readings = [
        {path: entry for path, name in names.items() if (entry := read(name, path))}
        for read in readers
    ]
    canvas = {entry.who for entry in readings[-1].values()}
    # Names with a date in them have Canvas's form too, but one "id" for many people.
    if 2 * len(readings[-1]) < len(paths) or len(canvas) > len({who.id for who in canvas}):
        readings.pop()
    # A student may give a file another site's form, so the site that fits most entries goes first.
    entries = dict(ChainMap(*sorted(readings, key=len, reverse=True)))
    return entries or _github({path: names[path] for path in paths if path.is_dir()}, known)


def moodle_reply(name: str, number: str, ending: str) -> str:
    """Return a page's path in a zip for Moodle, whose import splits the path at each `_`."""
    return f"{re.sub('[_/]', ' ', name)}_{number}_assignsubmission_file{ending}{FEEDBACK_FILE}"


def _moodle(name: str) -> EntryName | None:
    """`Full Name_12345_assignsubmission_file/`. For a team, the name and id are the group's."""
    match = re.fullmatch(r"(.*?)_(\d+)_assignsubmission_[a-z]+(_(.*))?", name, re.S)
    if not match:
        return None
    ending = "_" if match[4] else "_/" if match[3] else "/"  # each release wants its own
    who = SiteName("moodle", match[2], tidy(match[1]))
    return EntryName(who, match[4] or "", reply=moodle_reply(match[1], match[2], ending))


def _canvas(name: str, known: Container[str]) -> EntryName | None:
    """`lastfirst_USERID_FILEID_bot.py`. A team's name comes with the id of whoever sent it."""
    rest = r"_(?:(?P<serial>\d+)_(?P<file>.+)|(?:text|link)\.html)"
    anonymous = re.fullmatch(rf"(?P<late>LATE_)?anon_(?P<id>[A-Za-z\d]{{5}}){rest}", name, re.S)
    ending = re.compile(rf"(?P<late>late_)?(?P<id>\d+){rest}", re.I | re.S)
    starts = [0, *(at + 1 for at, character in enumerate(name) if character == "_")]
    readings = [(name[:at].removesuffix("_"), ending.fullmatch(name, at)) for at in starts]
    found = [(start, match) for start, match in readings if match and not start.isdecimal()]
    if anonymous:
        found = [("", anonymous)]
    if not found:
        return None
    # A team's name may end in a number, as in `team_2_501_9001_bot.py`.
    start, match = next((one for one in found[::-1] if letters(one[0]) in known), found[0])
    # Its import takes the first two numbers between `_` for the user's id and the file's.
    reply = f"{letters(start)}{'_LATE' * bool(match['late'])}_{match['id']}_{match['serial']}"
    return EntryName(
        SiteName("canvas", match["id"], tidy(start)),
        match["file"] or "text.html",
        late=bool(match["late"]),
        reply=f"{reply}_{FEEDBACK_FILE}" if match["serial"] and not anonymous else "",
        serial=int((match["serial"] or "0")[:20]),
    )


def _brightspace(name: str) -> EntryName | None:
    """`41001-7700 - Full Name - Oct 5, 2026 930 AM/` for every attempt, after any group."""
    date = r"(?:(?! - ).)*\d{4}(?:(?! - ).)* \d\d?[:_]?\d\d(?: ?[AP]M)?"
    match = re.fullmatch(
        rf"((\d+)-\d+ - (?:(.*?) - )??((?:(?! - ).)*) - ({date}))(?: - (.+))?", name
    )
    if not match:
        return None
    folder, number, group, person, attempt, file = match.groups("")
    return EntryName(
        SiteName("brightspace", number, tidy(person)),
        file,
        reply=f"{folder}{' - ' if file else '/'}{FEEDBACK_FILE}",
        attempt=attempt,
        time=moment_or_none(re.sub(r" (\d\d?)[:_]?(\d\d)( ?[AP]M|)$", r" \1:\2\3", attempt)),
        group=tidy(group),
    )


def _blackboard(name: str, path: Path) -> EntryName | None:
    """`Title_username_attempt_DATE_bot.py`, beside a receipt that ends in `DATE.txt`."""
    match = re.fullmatch(r"((.+?)_[^\W\d_]+_(\d{4}(?:-\d\d){5}))(?:\.txt|_(.+))", name, re.S)
    if not match or "_" not in match[2]:
        return None
    receipt = path.with_name(f"{match[1]}.txt")
    text = read_text(receipt) if receipt.is_file() and not receipt.is_symlink() else ""
    who = SiteName("blackboard", match[2].rpartition("_")[2], "")
    if named := re.match(r"\W*[^:\n]*: *(.*?)(?: \((\S+)\))? *\r?$", text, re.M):
        who = SiteName("blackboard", named[2] or who.id, tidy(named[1]))
    own_name = re.search(rf": *([^/\\\r\n]+)\r?\n[^:\n]*: *{re.escape(name)}\r?$", text, re.M)
    time = moment_or_none("{}-{}-{} {}:{}:{}".format(*match[3].split("-")))
    return EntryName(who, own_name[1] if own_name else match[4], attempt=match[3], time=time)


def _gradescope(name: str, path: Path, known: Container[str]) -> EntryName | None:
    """`submission_1001/`. Only `submission_metadata.yml` names its people, who may be several."""
    file = path.with_name("submission_metadata.yml")
    if not re.fullmatch(r"submission_\d+", name) or not file.is_file():
        return None

    def person(one: dict[str, str]) -> SiteName:
        ids = list(filter(None, (one.get(":sid"), one.get(":email")))) or [""]
        chosen = next((text for text in ids if letters(text) in known), ids[0])
        return SiteName("gradescope", tidy(chosen), tidy(one[":name"]))

    try:
        facts = _metadata(file, file.stat().st_mtime_ns)[name]
        who, *partners = sorted(
            map(person, facts[":submitters"]), key=lambda one: (one.name, one.id)
        )
        time = moment_or_none(facts.get(":created_at", ""))
    except (yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError):
        raise UsageError(f"{file.name} does not say whose {name} is. Export it again.") from None
    return EntryName(who, "", attempt=name, time=time, partners=tuple(partners))


def _github(folders: dict[Path, str], known: Container[str]) -> dict[Path, EntryName]:
    """`assignment-username/`. Only a roster shows where the user name starts."""
    names = folders.values()
    starts = {name[: at + 1] for name in names for at, one in enumerate(name) if one == "-"}

    def users(start: str) -> dict[Path, str]:
        return {
            path: name[len(start) :] for path, name in folders.items() if name.startswith(start)
        }

    def fitting(start: str) -> int:
        return sum(letters(user) in known for user in users(start).values())

    start = max(sorted(starts), key=fitting, default="")
    if not start or 2 * fitting(start) < len(names) or len(users(start)) < 0.9 * len(names):
        return {}
    return {
        path: EntryName(SiteName("github", tidy(user), ""), "")
        for path, user in users(start).items()
    }


@lru_cache(maxsize=1)
def _metadata(file: Path, modified: int) -> Any:
    # This loader makes only text, whatever Ruby's tags ask for.
    return yaml.load(file.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))


def tidy(name: str) -> str:
    return printable(" ".join(name.split()))
