"""Reads the `bots` of a config, and a bot named on the command line."""

import os
from pathlib import Path

from msgspec.structs import replace

from arena.catalog.catalog import ALL_SUBMISSIONS, MAX_NAME_LENGTH, Catalog
from arena.catalog.folders import is_url, read_code, split_command
from arena.catalog.namesakes import require_same_code
from arena.config.values import Value
from arena.errors import UsageError
from arena.log.config import BotSpec
from arena.text import count, fold, shorten


def read_bots(
    value: Value, folder: Path, catalog: Catalog, updating: bool, least: int = 2
) -> tuple[tuple[BotSpec, ...], tuple[str, ...]]:
    """Read the entrants. Also returns the names of those that the config puts in no order."""
    bots: dict[str, BotSpec] = {}
    lines: dict[str, int] = {}
    everyone = False
    for item in value.items():
        if not item.is_mapping and fold(item.text()) == ALL_SUBMISSIONS:
            everyone = True
            continue
        if updating and _is_withdrawn(item, catalog):
            continue
        bot = read_bot(item, folder, catalog)
        if bot.name in bots:
            raise item.error(
                f"Two entrants are named '{bot.name}'; the first is on line {lines[bot.name]}. "
                "Remove one, or give it a name of its own: {name: second, bot: ...}"
            )
        bots[bot.name], lines[bot.name] = bot, item.line
    if everyone:
        catalog.store.require_readable()
    for code in catalog.latest() if everyone else ():
        if bots.setdefault(code.name, BotSpec(code.name, code.label)).bot != code.label:
            raise value.error(
                f"'{code.name}' is both a submission and another entrant. Rename the entrant."
            )
    if len(bots) < least:
        mend = "Submit more with `arena submit`." if everyone else "Add another, such as greedy."
        raise value.error(
            f"A tournament needs two bots, and this has {count(len(bots), 'bot')}. {mend}"
        )
    return tuple(bots.values()), tuple(name for name in bots if name not in lines)


def read_bot(item: Value, folder: Path, catalog: Catalog, hand_in: bool = False) -> BotSpec:
    """Read one entry of `bots`.

    As a `hand_in`, a path may be anything that can be submitted. It is then not looked into, so the
    bot has a name only if one is given.
    """
    with item.blamed():
        if item.is_mapping:
            return _described(item, folder, catalog, hand_in)
        return _name_or_path(item.text().strip(), folder, catalog, hand_in)


def looks_like_path(text: str, folder: Path) -> bool:
    return "/" in text or text.lower().endswith(".py") or os.path.exists(folder / text)


def _is_withdrawn(item: Value, catalog: Catalog) -> bool:
    fields = item.fields(BotSpec.__struct_fields__) if item.is_mapping else {"bot": item}
    reference = fields.get("bot", fields.get("name"))
    if reference is None or fields.keys() & {"path", "command"}:
        return False
    name = reference.text().strip()
    return not catalog.has(name) and catalog.store.was_issued(name)


def _name_or_path(text: str, folder: Path, catalog: Catalog, hand_in: bool) -> BotSpec:
    """Read a bot's name or a path. Text that is both must mean the same code either way."""
    if not text:
        raise UsageError("A bot has no name. Give one, or remove the empty entry.")
    text = shorten(text, 4096)
    if looks_like_path(text, folder) and not catalog.has(text):
        return _at_path(text, folder, (), "", hand_in)
    code = catalog.find(text)
    if "@" not in text:
        catalog.store.require_readable(code.name)
        for name in {text, code.name}:
            require_same_code(folder / name, code, catalog)
    return BotSpec(code.label if "@" in text else code.name, code.label)


def _at_path(
    text: str, folder: Path, command: tuple[str, ...], name: str, hand_in: bool
) -> BotSpec:
    if hand_in and is_url(text):
        return BotSpec(name, path=text, command=command)
    path = os.path.abspath(folder / os.path.expanduser(text))
    if not os.path.exists(path) and os.path.exists(path.replace("\\", "/")):
        path = path.replace("\\", "/")
    if not os.path.exists(path):
        raise UsageError(f"There is no file or folder {path}. Check the path.")
    own_name = "" if hand_in else read_code(Path(path), command, name).name
    return BotSpec(name or own_name, path=path, command=command)


def _described(item: Value, folder: Path, catalog: Catalog, hand_in: bool) -> BotSpec:
    fields = item.fields(BotSpec.__struct_fields__)
    name = fields["name"].name(MAX_NAME_LENGTH) if "name" in fields else ""
    command = _command(fields["command"]) if "command" in fields else ()
    if "bot" in fields and ("path" in fields or command):
        raise item.error("An entrant has a `bot`, or else a `path` or `command`. Remove one.")
    if "path" in fields:
        with fields["path"].blamed():
            bot = _at_path(fields["path"].text(), folder, command, name, hand_in)
    elif command and name and not any(os.path.isfile(folder / word) for word in command[1:]):
        bot = BotSpec(name, command=command)
    elif command:
        raise item.error("A `command` needs a `name`, and the `path` of the folder it runs in.")
    elif reference := fields.get("bot", fields.get("name")):
        with reference.blamed():
            bot = _name_or_path(reference.text().strip(), folder, catalog, hand_in)
    else:
        raise item.error("This entrant is no bot. Give it a `bot` or a `path`.")
    if "options" in fields and not fields["options"].is_mapping:
        raise fields["options"].error("`options` must be a mapping, such as {effort: 2}.")
    options = fields["options"].data() if "options" in fields else {}
    return replace(bot, name=name or bot.name, options=options)


def _command(value: Value) -> tuple[str, ...]:
    if value.is_list:
        command = tuple(word.text() for word in value.items())
    else:
        command = split_command(value.text())
    if not command:
        raise value.error("`command` is empty. Write it as: command: [node, bot.js]")
    return command
