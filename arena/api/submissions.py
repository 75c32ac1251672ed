"""Checking, entering, listing and withdrawing bots."""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any, Literal, NamedTuple

from arena.api.arguments import checks_arguments
from arena.api.runs import PathLike
from arena.catalog.code import Code
from arena.catalog.entrants import BotSpec, Entrant, strangers
from arena.catalog.folders import split_command
from arena.catalog.preparing import Preparer
from arena.config.document import document_of
from arena.config.reading import one_bot, read_limits
from arena.context import Context
from arena.errors import UsageError
from arena.limits import Limits
from arena.progress import Status
from arena.sandbox.levels import level_in_force
from arena.sandbox.limits import Level
from arena.submissions.checking import Check, CheckResult, CheckStep
from arena.submissions.submitting import SubmitResult, Submitter

ProcessLevel = Literal["strict", "process"]


@checks_arguments
def check(
    bot: PathLike | Mapping[str, Any],
    *,
    sandbox: ProcessLevel = "strict",
    limits: Limits | Mapping[str, Any] | None = None,
    on_step: Callable[[CheckStep], object] | None = None,
    progress: bool = False,
    context: Context | None = None,
) -> CheckResult:
    """Test a bot step by step, in the real sandbox.

    Args:
        bot: a name, a path or a mapping, as under `bots` in a config.
        sandbox: `strict`, or `process` for a bot that you trust.
        limits: `Limits`, or a mapping as under `limits` in a config.
        on_step: called with each step as it ends.
        progress: whether to show the move under way on standard error.
        context: the store to use; by default that of the commands.

    Returns:
        The steps, up to the first that failed. A bot that fails raises nothing: look at `passed`.

    Raises:
        UsageError: for an unknown bot or a bad argument, or where `strict` cannot be had.
        ArenaError: if the machine runs short.
    """
    with (
        lone_bot(bot, sandbox, limits, context or Context()) as lone,
        closing(Status(progress)) as status,
    ):
        steps = []
        for step in Check(lone.entrant, lone.level, lone.limits, status.show).steps():
            status.clear()
            steps.append(step)
            if on_step:
                on_step(step)
        return CheckResult(lone.entrant.name, lone.entrant.code, tuple(steps))


@checks_arguments
def submit(
    source: PathLike,
    *,
    name: str = "",
    by_file: bool = False,
    command: str | Sequence[str] = (),
    allow_unrepeatable: bool = False,
    dry_run: bool = False,
    sandbox: ProcessLevel = "strict",
    limits: Limits | Mapping[str, Any] | None = None,
    progress: bool = False,
    context: Context | None = None,
) -> SubmitResult:
    """Install and check a bot, and enter it in the store as a new version.

    Args:
        source: a folder, a wheel, an sdist, a zip, a git URL or one .py file.
        name: the name to enter it under, in place of its own.
        by_file: name it after its file or folder.
        command: how to start a bot in another language.
        allow_unrepeatable: enter it even if its games do not repeat under one seed.
        dry_run: install and check it, but enter nothing.
        sandbox, limits, context: as for `check`.
        progress: whether to show progress on standard error.

    Returns:
        Its name, and its `label`, such as `mine@2`.

    Raises:
        UsageError: for a source that does not exist, or a name that cannot be taken.
        ArenaError: if the bot is refused, with more in its `detail`. The store is as it was.
    """
    return _submitter(
        sandbox,
        limits,
        context,
        command,
        name=name,
        by_file=by_file,
        allow_unrepeatable=allow_unrepeatable,
        dry_run=dry_run,
        progress=progress,
    ).submit(os.fspath(source))


@checks_arguments
def submit_all(
    sources: Iterable[PathLike] | PathLike,
    *,
    on_result: Callable[[SubmitResult], object] | None = None,
    **options: Any,
) -> list[SubmitResult]:
    """Submit a batch, in which no two may share a name. One that is refused stops no other.

    Args:
        sources: each as for `submit`.
        on_result: called with each result as it comes.
        options: those of `submit`, except `name`.

    Returns:
        A result for each source, in order, with the `reason` of each that was refused.

    Raises:
        UsageError: for a bad argument.
        ArenaError: if the machine runs short. Those entered so far stay.
    """
    known = inspect.unwrap(submit).__kwdefaults__
    if options.get("name") or options.keys() - known.keys():
        choices = ", ".join(key for key in known if key != "name")
        raise UsageError(f"A batch takes only these options: {choices}.")
    submitter, results = _submitter(**(known | options)), []
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        results.append(submitter.submit_or_refuse(os.fspath(source)))
        if on_result:
            on_result(results[-1])
    return results


@checks_arguments
def withdraw(name: str, *, purge: bool = False, context: Context | None = None) -> list[str]:
    """Hide a submission from new runs. The runs that used it can still be finished.

    Args:
        name: `mine@2` for one version, or `mine` for all.
        purge: delete the code too, even of versions that were withdrawn before.
        context: as for `check`.

    Returns:
        The labels of the versions withdrawn.

    Raises:
        UsageError: if there is no such submission.
        ArenaError: with `purge`, if a run is playing it now.
    """
    return [code.label for code in (context or Context()).store.withdraw(name, purge)]


@checks_arguments
def bots(
    *, all: bool = False, withdrawn: bool = False, context: Context | None = None
) -> list[Code]:
    """List the bots that a config can name. None of their code runs.

    Args:
        all: list earlier versions of submissions too.
        withdrawn: list the withdrawn versions, and nothing else.
        context: as for `check`.

    Returns:
        The installed bots, and then the submissions by name.

    Raises:
        OSError: if the store cannot be read. A damaged submission is skipped with a warning.
    """
    context = context or Context()
    if withdrawn:
        return [code for code in context.store.versions(withdrawn=True) if code.withdrawn]
    catalog = context.catalog
    return [*catalog.installed, *(context.store.versions() if all else catalog.latest())]


class LoneBot(NamedTuple):
    """One bot, ready to be started outside any run."""

    spec: BotSpec
    entrant: Entrant
    level: Level
    limits: Limits


@contextmanager
def lone_bot(bot: object, sandbox: str, limits: object, context: Context) -> Iterator[LoneBot]:
    spec, wanted, checked = one_bot(bot, context), _level(sandbox), _limits(limits)
    with Preparer(context.catalog, [context.results], wanted == "strict") as preparer:
        entrant = preparer.entrant(spec)
        yield LoneBot(spec, entrant, level_in_force(wanted, strangers([entrant])), checked)


def _submitter(
    sandbox: str,
    limits: object,
    context: Context | None,
    command: str | Sequence[str],
    **options: Any,
) -> Submitter:
    return Submitter(
        catalog=(context or Context()).catalog,
        level=level_in_force(_level(sandbox), strangers=["a submission"]),
        limits=_limits(limits),
        command=split_command(command) if isinstance(command, str) else tuple(command),
        **options,
    )


def _level(sandbox: str) -> Level:
    if sandbox not in ("strict", "process"):
        raise UsageError(f"The sandbox here is strict or process, not '{sandbox}'.")
    return "strict" if sandbox == "strict" else "process"


def _limits(limits: object) -> Limits:
    return read_limits(document_of({} if limits is None else limits))
