"""Options that several commands take."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from arena.errors import UsageError

Command = TypeVar("Command", bound=Callable[..., Any])

LIMITS = ("move_ms", "start_ms", "game_ms", "memory_mb")
PATH = click.Path(path_type=Path, readable=False)


def choice(*words: str) -> click.Choice[str]:
    return click.Choice(words, case_sensitive=False)


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def pool(command: Command) -> Command:
    return together(
        click.option(
            "--workers", type=int, metavar="N", help="Games at once. [default: the cores]"
        ),
        click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster."),
    )(command)


def limits(command: Command) -> Command:
    return together(
        click.option("--move-ms", metavar="N", help="CPU time for a move. [default: 1000]"),
        click.option("--start-ms", metavar="N", help="Time to start. [default: 10000]"),
        click.option("--game-ms", metavar="N", help="CPU time for a game. [default: no limit]"),
        click.option("--memory-mb", metavar="N", help="Memory for a bot. [default: 1024]"),
    )(command)


def contest_rules(command: Command) -> Command:
    """Give `check` or `submit` the arguments `variants`, `config` and `allow_reference_code`."""
    return together(
        click.option(
            "--variant",
            "variants",
            multiple=True,
            callback=lambda context, option, texts: list(map(yaml_value, texts)),
            help="Try only these rules, such as classic. [default: every option]",
        ),
        click.option("--config", type=PATH, metavar="FILE", help="Hold bots to its rules."),
        click.option(
            "--allow-reference-code", is_flag=True, help="Let bots load the reference bots."
        ),
    )(command)


def sandbox(*levels: str) -> Callable[[Command], Command]:
    kind = choice("strict", "process", *levels)
    return click.option("--sandbox", type=kind, default="strict", show_default=True)


def bot_options(flag: str, whose: str) -> Callable[[Command], Command]:
    return click.option(flag, multiple=True, metavar="KEY=VALUE", help=f"An option for {whose}.")


out = click.option("--out", type=PATH, metavar="DIR", help="A new folder. [default: in results/]")
all_versions = click.option(
    "--all-versions", is_flag=True, help="Also take the versions that an update replaced."
)
force = click.option("--force", is_flag=True, help="Replace an edited file, or another's.")
insecure = click.option("--insecure", is_flag=True, help="Allow plain HTTP to another machine.")
roster = click.option("--roster", type=PATH, metavar="FILE", help="The students, as CSV or xlsx.")
style = click.option("--format", "style", type=choice("table", "json"), default="table")
variant = click.option(
    "--variant",
    default="classic",
    show_default=True,
    help="A name, or options as in a config: '{target: 25}'.",
)
command_line = click.option(
    "--command", help="How to start a bot in another language: 'node bot.js'."
)


def yaml_value(text: str) -> Any:
    from arena.config.document import parse_document

    return parse_document(text, None).data() if text.strip() else text


def parse_options(settings: Iterable[str]) -> dict[str, Any]:
    options = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise UsageError(f"The option '{setting}' has no value. Write it as {setting}=VALUE.")
        options[key] = yaml_value(value)
    return options


def deal_and_step(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (place := re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", text)):
        raise UsageError("--at takes DEAL:STEP, as `arena differences` prints it, such as 2:5.")
    return int(place[1]), int(place[2])


def is_given(name: str) -> bool:
    """Tell whether the user has typed the running command's option."""
    return click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT


def pop_limits(given: dict[str, Any]) -> dict[str, str | None]:
    return {key: given.pop(key) for key in LIMITS}


def described_bot(bot: str, command: str | None, settings: Iterable[str]) -> dict[str, Any]:
    """Describe a bot of the command line as a config would."""
    where = {"path": bot, "command": command} if command else {"bot": bot}
    return where | {"options": parse_options(settings)}
