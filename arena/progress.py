"""Shows progress on standard error, where someone has asked for it."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from time import monotonic
from typing import Any

from arena.text import printable

logger = logging.getLogger(__name__)

_BAR = "{desc}{percentage:3.0f}% {bar} {n:,}/{total:,} games, {remaining} left"
_COUNTER = "{n:,} games: {desc}"
_LOG_SECONDS = 10


class Progress:
    """A count of games: in place on a terminal, and elsewhere now and then if it has a summary."""

    def __init__(self, wanted: bool, done: int = 0) -> None:
        self._stack = ExitStack()
        self._bar: Any = None
        self._wanted, self._done, self._logged = wanted, done, monotonic()

    def expect(self, more: int | None, title: str = "") -> None:
        """Say how many more games are to come, or None to show a summary in place of a bar.

        With a `title`, the bar is for those games alone.
        """
        self._done = 0 if title else self._done
        total, title = (
            None if more is None else self._done + more,
            title and f"{printable(title)}: ",
        )
        if self._bar is not None:
            self._bar.set_description_str(title, refresh=False)
            self._bar.initial = self._done
            self._bar.reset(total)
            self._bar.n = self._bar.last_print_n = self._done
        elif self._wanted and sys.stderr and sys.stderr.isatty():
            from tqdm import tqdm
            from tqdm.contrib.logging import logging_redirect_tqdm

            self._stack.enter_context(logging_redirect_tqdm([logging.getLogger("arena")]))
            self._bar = self._stack.enter_context(
                tqdm(
                    desc=title,
                    total=total,
                    initial=self._done,
                    bar_format=_COUNTER if total is None else _BAR,
                    leave=False,
                    smoothing=0,
                    miniters=1,
                    dynamic_ncols=True,
                )
            )

    def advance(self, summary: Callable[[], str] | None = None) -> None:
        self._done += 1
        if self._bar is not None:
            if summary:
                self._bar.set_description_str(summary(), refresh=False)
            self._bar.update()
        elif self._wanted and summary and monotonic() - self._logged > _LOG_SECONDS:
            logger.info("%s games: %s", f"{self._done:,}", summary())
            self._logged = monotonic()

    def close(self) -> None:
        self._stack.close()


class Status:
    """What is being done: in place on a terminal, and elsewhere only once it has taken a while."""

    def __init__(self, wanted: bool) -> None:
        self._wanted, self._logged = wanted, monotonic()
        self._line: Any = None
        self._lock = threading.Lock()
        if wanted and sys.stderr and sys.stderr.isatty():
            from tqdm import tqdm

            self._line = tqdm(bar_format="{desc}", leave=False, dynamic_ncols=True)

    def show(self, text: str) -> None:
        """Show what is being done. Any thread may call it."""
        with self._lock:
            if self._line is not None:
                self._line.set_description_str(printable(text))
            elif self._wanted and monotonic() - self._logged > _LOG_SECONDS / 2:
                logger.info("%s", text)
                self._logged = monotonic()

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Make way for other output."""
        with self._lock if self._wanted else nullcontext():
            if self._line is not None:
                self._line.clear()
            yield

    def close(self) -> None:
        if self._line is not None:
            self._line.close()
