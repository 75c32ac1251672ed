"""A progress bar, where someone is watching."""

import logging
import sys
from collections.abc import Callable
from contextlib import ExitStack
from time import monotonic

logger = logging.getLogger(__name__)

_BAR = "{percentage:3.0f}% {bar} {n:,}/{total:,} games, {remaining} left"
_COUNTER = "{n:,} games: {desc}"
_LOG_SECONDS = 10


class Progress:
    """Without a total, it shows the evidence so far: in place on a terminal, else now and then."""

    def __init__(self, wanted: bool, done: int, total: int | None = None) -> None:
        self._stack = ExitStack()
        self._bar = None
        self._wanted, self._done, self._logged = wanted, done, monotonic()
        if wanted and sys.stderr.isatty():
            from tqdm import tqdm
            from tqdm.contrib.logging import logging_redirect_tqdm

            self._stack.enter_context(logging_redirect_tqdm([logging.getLogger("arena")]))
            self._bar = self._stack.enter_context(
                tqdm(
                    total=total,
                    initial=done,
                    bar_format=_BAR if total else _COUNTER,
                    leave=False,
                    smoothing=0,
                    miniters=1,
                    dynamic_ncols=True,
                )
            )

    def advance(self, evidence: Callable[[], str] | None = None) -> None:
        self._done += 1
        if self._bar is not None:
            if evidence:
                self._bar.set_description_str(evidence(), refresh=False)
            self._bar.update()
        elif self._wanted and evidence and monotonic() - self._logged > _LOG_SECONDS:
            logger.info("%s games: %s", f"{self._done:,}", evidence())
            self._logged = monotonic()

    def close(self) -> None:
        self._stack.close()
