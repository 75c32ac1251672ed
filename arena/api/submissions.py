"""Checking, entering, listing and withdrawing bots."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from arena.api.runs import PathLike, checked_workers
from arena.building.preparing import Preparer
from arena.catalog.code import Code
from arena.catalog.entrants import Entrant
from arena.catalog.folders import split_command
from arena.config.contest import Contest
from arena.config.document import document_of
from arena.config.reading import one_bot, read_entry_rules, read_limits
from arena.config.variants import read_variant
from arena.context import Context
from arena.errors import UsageError
from arena.game import Rules, Variant
from arena.limits import Level, Limits
from arena.log.config import BotSpec
from arena.progress import Status
from arena.sandbox import machine
from arena.submissions.check.checking import CheckResult, CheckStep
from arena.submissions.check.examining import Examiner
from arena.submissions.check.games import CheckGames
from arena.submissions.particulars import checked_note, checked_options
from arena.submissions.submitting import SubmitRequest, SubmitResult, Submitter
from arena.text import printable

ProcessLevel = Literal["strict", "process"]
Variants = Iterable[str | Mapping[str, Any] | Rules | Variant]
_EXAMINER_KEYS = ("sandbox", "limits", "variants", "config", "context", "allow_reference_code")


def check(
    bot: PathLike | Mapping[str, Any],
    *,
    sandbox: ProcessLevel = "strict",
    limits: Limits | Mapping[str, Any] | None = None,
    variants: Variants = (),
    config: PathLike | Mapping[str, Any] | None = None,
    allow_reference_code: bool = False,
    on_step: Callable[[CheckStep], object] | None = None,
    progress: bool = False,
    context: Context | None = None,
) -> CheckResult:
    """Test a bot step by step, in the real sandbox. A path is installed as `submit` would.

    Args:
        bot: a name, anything that `submit` takes, or a mapping as under `bots` in a config.
        sandbox: `strict`, or `process` for a bot that you trust.
        limits: `Limits`, or a mapping as under `limits` in a config.
        variants: the only rules to try, as under `variants` in a config; by default every option.
        config: a contest's config, for its rules of entry, and for the variants and the limits
            that are not given here.
        allow_reference_code: let the bot load the reference bots, whatever `config` says.
        on_step: called with each step as it ends.
        progress: whether to show the move under way on standard error.
        context: the store to use; by default that of the commands.

    Returns:
        The steps, up to the first that failed. A bot that fails raises nothing: look at `passed`.

    Raises:
        UsageError: for an unknown bot or a bad argument, or where `strict` cannot be had.
        ArenaError: if the machine runs short.
    """
    with closing(Status(progress)) as status:

        def report(step: CheckStep) -> None:
            with status.hidden():
                if on_step:
                    on_step(step)

        examiner = examiner_for(
            sandbox, limits, variants, config, context, status, allow_reference_code
        )
        spec = one_bot(bot, examiner.context, hand_in=True)
        return examiner.vetted([spec]).examine(spec, report)


def submit(
    source: PathLike,
    *,
    name: str = "",
    author: str = "",
    options: Mapping[str, Any] | None = None,
    note: str = "",
    by_file: bool = False,
    command: str | Sequence[str] = (),
    allow_unrepeatable: bool = False,
    dry_run: bool = False,
    sandbox: ProcessLevel = "strict",
    limits: Limits | Mapping[str, Any] | None = None,
    variants: Variants = (),
    config: PathLike | Mapping[str, Any] | None = None,
    allow_reference_code: bool = False,
    progress: bool = False,
    context: Context | None = None,
) -> SubmitResult:
    """Install and check a bot, and enter it in the store as a new version.

    Args:
        source: a folder, a wheel, an sdist, a zip, a git URL or one .py file.
        name: the name to enter it under, in place of its own.
        author: whose it is. A name that another author has entered is then refused.
        options: what this version plays with, as under `options` in a config.
        note: a line on what has changed, which is shown wherever versions are listed.
        by_file: name it after its file or folder.
        command: how to start a bot in another language.
        allow_unrepeatable: enter it even if its games do not repeat under one seed.
        dry_run: install and check it, but enter nothing.
        sandbox, limits, variants, config, allow_reference_code, context: as for `check`.
        progress: whether to show progress on standard error.

    Returns:
        Its name, its `label` such as `mine@2`, the file and class used, and any `notes`.

    Raises:
        UsageError: for a source that does not exist, or a name that cannot be taken.
        ArenaError: if the bot is refused, with more in its `detail`. The store is as it was.
    """
    with closing(Status(progress)) as status:
        examiner = examiner_for(
            sandbox, limits, variants, config, context, status, allow_reference_code
        )
        request = _request(source, name, author, options, note)
        settings = command, by_file, allow_unrepeatable, dry_run
        return _submitter(examiner, [request.source], *settings).submit(request)


def submit_all(
    sources: Iterable[PathLike] | PathLike,
    *,
    on_result: Callable[[SubmitResult], object] | None = None,
    workers: int | None = None,
    **options: Any,
) -> list[SubmitResult]:
    """Submit a batch, in which no two may share a name. One that is refused stops no other.

    Args:
        sources: each as for `submit`.
        on_result: called with each result as it comes.
        workers: how many to check at once; by default the cores.
        options: those of `submit`. Only a batch of one takes `name`.

    Returns:
        A result for each source, in order, with the `reason` of each that was refused.

    Raises:
        UsageError: for a bad argument.
        ArenaError: if the machine runs short. Those entered so far stay.
    """
    known = submit.__kwdefaults__ or {}
    many = [sources] if isinstance(sources, str | os.PathLike) else sources
    paths = [os.fspath(source) for source in many]
    if (options.get("name") and len(paths) != 1) or options.keys() - known.keys():
        choices = ", ".join(key for key in known if key != "name")
        raise UsageError(f"A batch takes only these options: {choices}.")
    given = known | options
    with closing(Status(given.pop("progress"))) as status:
        settings = {key: given.pop(key) for key in _EXAMINER_KEYS}
        told = [given.pop(key) for key in ("name", "author", "options", "note")]
        requests = [_request(path, *told) for path in paths]
        submitter = _submitter(examiner_for(**settings, status=status), paths, **given)
        batch = submitter.submit_all(requests, checks_at_once(workers, len(paths)))
        return collected(batch, status, on_result)


def checks_at_once(workers: int | None, most: int) -> int:
    wanted = min(checked_workers(workers) or machine.available_cores(), most)
    return machine.workers_that_fit(wanted) if wanted > 1 else 1


def collected(
    batch: Generator[SubmitResult, None, None],
    status: Status,
    on_result: Callable[[SubmitResult], object] | None,
) -> list[SubmitResult]:
    """Run a batch to its end, and pass each result to `on_result` as it comes."""
    results = []
    with closing(batch):
        for result in batch:
            results.append(result)
            with status.hidden():
                if on_result:
                    on_result(result)
    return results


def trust(path: PathLike, *, forget: bool = False, context: Context | None = None) -> None:
    """Let code of your own run on a machine that has no `strict` sandbox.

    Args:
        path: a file, or a folder with all that it will hold, except for archives.
        forget: take the trust back.
        context: as for `check`.

    Returns:
        Nothing.

    Raises:
        UsageError: for a path that does not exist, or a folder such as your home or Downloads.
    """
    trusted = (context or Context()).trust
    (trusted.forget if forget else trusted.add)(Path(path).expanduser())


def withdraw(name: str, *, purge: bool = False, context: Context | None = None) -> list[str]:
    """Hide a submission from new runs. The runs that used it can still be finished.

    Args:
        name: `mine@2` for one version, or `mine` for all. Part of a name will do, except to purge.
        purge: delete every copy of the code too, even of versions that were withdrawn before.
        context: as for `check`.

    Returns:
        The labels of the versions withdrawn.

    Raises:
        UsageError: if there is no such submission.
        ArenaError: with `purge`, if a run is playing it now.
    """
    from arena.catalog import withdrawing
    from arena.classroom.lone_students import is_a_students_name
    from arena.classroom.register import read_register

    catalog = (context or Context()).catalog
    if purge not in (True, False, None):  # "no" would count as true, and the code would be lost
        raise UsageError(f"withdraw cannot take {purge!r} as `purge`. Give True or False.")
    if purge:
        return withdrawing.purge(name, catalog)
    is_whole = is_a_students_name(read_register(catalog.store.home), name)
    return withdrawing.withdraw(name, catalog, is_whole)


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
    spec, checked = one_bot(bot, context), read_limits(document_of(limits or {}))
    level = context.vetting.level_for(process_level(sandbox), [spec])
    with Preparer(context.catalog, [context.results], level) as preparer:
        yield LoneBot(spec, preparer.entrant(spec), level, checked)


def examiner_for(
    sandbox: str,
    limits: object,
    variants: Variants,
    config: PathLike | Mapping[str, Any] | None,
    context: Context | None,
    status: Status,
    allow_reference_code: bool = False,
) -> Examiner:
    context = context or Context()
    chosen, others, contest = (
        ((), Limits(), None) if config is None else read_entry_rules(config, context.plugins)
    )
    if allow_reference_code:
        contest = replace(contest or Contest(), allow_reference_code=True)
    listed = [variants] if isinstance(variants, str | Mapping) else variants
    given = [read_variant(document_of(one), context.plugins) for one in listed]
    plan = CheckGames([variant.rules for variant in given or chosen])
    checked = read_limits(document_of({} if limits is None else limits), others)
    return Examiner(context, process_level(sandbox), checked, plan, status.show, contest)


def _request(
    source: PathLike, name: str, author: str, options: Mapping[str, Any] | None, note: str
) -> SubmitRequest:
    request = SubmitRequest(os.fspath(source), name, printable(author.strip()))
    return request._replace(options=checked_options(options or {}), note=checked_note(note))


def _submitter(
    examiner: Examiner,
    sources: Iterable[str],
    command: str | Sequence[str],
    by_file: bool,
    allow_unrepeatable: bool,
    dry_run: bool,
) -> Submitter:
    from arena.classroom.lone_students import require_students_own_name
    from arena.classroom.register import read_register

    return Submitter(
        examiner=examiner.vetted([BotSpec("", path=source) for source in sources]),
        vet_name=partial(require_students_own_name, read_register(examiner.context.store.home)),
        command=split_command(command) if isinstance(command, str) else tuple(command),
        by_file=by_file,
        allow_unrepeatable=allow_unrepeatable,
        dry_run=dry_run,
    )


def process_level(sandbox: str) -> Level:
    if sandbox not in ("strict", "process"):
        raise UsageError(f"The sandbox here is strict or process, not '{sandbox}'.")
    return "strict" if sandbox == "strict" else "process"
