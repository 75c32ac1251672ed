"""Keeps one plugin's failure from the others, where pluggy would end the whole call."""

import logging
from collections.abc import Callable, Generator
from typing import Any

import pluggy

logger = logging.getLogger(__name__)


def guard(hook: pluggy.HookImpl, name: str, accept: Callable[[Any], Any]) -> None:
    """Make `hook` warn once and drop out if it raises, or if `accept` refuses its result."""
    function: Any = hook.function
    failed = False

    def drop(error: BaseException) -> None:
        nonlocal failed
        failed = True
        if name == "padan_game_finished":
            logger.warning("The listener %s was dropped: %r", hook.plugin_name, error)
        else:
            logger.warning("The plugin %s was skipped in %s: %r", hook.plugin_name, name, error)

    def plain(*arguments: object) -> Any:
        try:
            return None if failed else accept(function(*arguments))
        except (Exception, SystemExit) as error:
            drop(error)

    def wrapper(*arguments: object) -> Generator[None, Any, Any]:
        if failed:
            return (yield)
        try:
            steps = function(*arguments)
            next(steps)
        except (Exception, SystemExit) as error:
            drop(error)
            return (yield)
        results = yield
        try:
            steps.send(results)
            raise RuntimeError("a wrapper must yield only once")
        except StopIteration as end:
            # A listener's wrapper need not return the results: nothing reads them.
            return results if end.value is None else end.value
        except (Exception, SystemExit) as error:
            drop(error)
            return results

    hook.function = wrapper if hook.wrapper or hook.hookwrapper else plain  # type: ignore[misc]
