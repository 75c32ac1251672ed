"""Commands for a bot's author: start one, and test it."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.cli.group import indented
from arena.errors import UsageError
from arena.submissions import LANGUAGES
from arena.text import printable, shell_word, without_password

if TYPE_CHECKING:
    from arena import CheckResult, CheckStep


@click.command()
@click.argument("folder", metavar="NAME", type=options.PATH)
@click.option("--language", type=options.choice(*LANGUAGES), default="python", show_default=True)
def new(folder: Path, language: str) -> None:
    """Write a small project with a working bot."""
    from arena import Context
    from arena.submissions.scaffold import write_starter

    file = write_starter(folder, language, Context())
    path = printable(shell_word(folder if folder.is_absolute() else f"./{folder}"))
    click.echo(
        f"Edit {printable(str(file))}, then:\n"
        f"  arena check {path}\n  arena compare {path} greedy\n  arena submit {path}"
    )


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=options.PATH)
@click.option("--forget", is_flag=True, help="Take the trust back.")
def trust(paths: tuple[Path, ...], forget: bool) -> None:
    """Let your own code run where there is no strict sandbox.

    That is so on Windows and macOS. Trusted code can reach your files and your network.
    """
    from arena import api

    for path in paths:
        api.trust(path, forget=forget)
        click.echo(printable(f"{path} is {'no longer ' if forget else ''}trusted."))


@click.command()
@click.argument("config", type=options.PATH)
@click.option("--out", type=options.PATH, metavar="FILE.zip", required=True)
@click.option("--language", type=options.choice(*LANGUAGES), default="python", show_default=True)
@options.force
def kit(config: Path, out: Path, **given: Any) -> None:
    """Write one zip with all that a student needs to start."""
    from arena import api

    click.echo(printable(str(api.kit(config, out, **given))))


@click.command()
@click.argument("bot")
@options.command_line
@options.bot_options("--set", "the bot")
@click.option("--debug", metavar="GAME:MOVE", help="Replay the decision that a failure names.")
@options.contest_rules
@options.style
@options.sandbox()
@options.limits
def check(bot: str, style: str, debug: str | None, **given: Any) -> None:
    """Test a bot step by step, as a contest would.

    BOT is a name, or anything that `submit` takes. It passes here if it would be entered there.
    """
    from arena import api

    again = _command_line(bot, given)
    described = options.described_bot(bot, given.pop("command"), given.pop("set"))
    limits = options.pop_limits(given)
    if debug:
        _debug(described, debug, limits=limits, **given)
        return
    on_step = None if style == "json" else lambda step: click.echo(step_line(step))
    result = api.check(described, limits=limits, on_step=on_step, progress=True, **given)
    click.echo(_as_json(result) if style == "json" else _conclusion(result, again))
    if not result.passed:
        raise click.exceptions.Exit(1)


def _command_line(bot: str, given: dict[str, Any]) -> str:
    variants = [one if isinstance(one, str) else json.dumps(one) for one in given["variants"]]
    flags = [("set", one) for one in given["set"]] + [("variant", one) for one in variants]
    flags += [(key, given[key]) for key in ("command", "config", *options.LIMITS)]
    flags += [("sandbox", given["sandbox"])] if given["sandbox"] != "strict" else []
    words = [word for key, one in flags if one for word in (f"--{key.replace('_', '-')}", one)]
    words += ["--allow-reference-code"] * given["allow_reference_code"]
    return printable(" ".join(map(shell_word, ["arena", "check", without_password(bot), *words])))


def step_line(step: "CheckStep") -> str:
    mark = click.style("FAIL", "red", bold=True) if step.failure else "ok  "
    return f"{mark}  " + printable(f"{step.title}{step.note and ': '}{step.note}")


def _conclusion(result: "CheckResult", again: str) -> str:
    notes = "".join(f"note  {printable(note)}\n" for note in result.notes)
    if result.passed:
        return f"{notes}{printable(result.name)} is ready to play."
    last = result.steps[-1]
    parts = [notes.strip(), indented(last.detail.removeprefix(result.reason))]
    parts.append(printable(result.reason))
    if last.decision:
        how = "To replay that decision under pdb, outside the sandbox"
        if result.code.command:
            how = "To print the requests up to that decision, for the bot's standard input"
        parts.append(f"{how}:\n    {again} --debug {last.decision}")
    return "\n" + "\n\n".join(filter(None, parts))


def _as_json(result: "CheckResult") -> str:
    import msgspec

    fields = msgspec.to_builtins(result)
    del fields["code"]
    return json.dumps({"name": result.name, "passed": result.passed, **fields}, indent=2)


def _debug(bot: dict[str, Any], where: str, **settings: Any) -> None:
    from arena.api.submissions import examiner_for
    from arena.config.reading import one_bot
    from arena.progress import Status
    from arena.submissions.check import debugging
    from arena.submissions.check.games import Decision

    examiner = examiner_for(**settings, context=None, status=Status(False))
    numbers = re.fullmatch(r"(\d{1,9}):(\d{1,9})", where)
    if not numbers or int(numbers[1]) >= examiner.plan.games:
        raise UsageError("--debug takes GAME:MOVE, as a failed check prints it, such as 0:1.")
    spec = one_bot(bot, examiner.context, hand_in=True)
    with examiner.vetted([spec]).ready(spec) as (checker, _):
        game = debugging.reach(checker, Decision(int(numbers[1]), int(numbers[2])))
        if checker.entrant.code.command:
            click.echo(b"\n".join(debugging.requests(checker, game)))
        else:
            debugging.debug(checker, game, spec.path)
