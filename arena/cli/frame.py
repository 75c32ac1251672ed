"""What every command shares: how errors, warnings and interrupts reach the user."""

import io
import logging
import os
import signal
import sys
import textwrap
from typing import Any

import click

from arena.errors import ArenaError
from arena.text import printable, printable_lines, shorten

INTERRUPTED = 130


def indented(detail: str) -> str:
    return textwrap.indent(printable_lines(detail.strip()), "    ")


def with_detail(message: str, detail: str) -> str:
    # So that a fault in a stranger's code is not taken for a crash of the arena.
    detail = detail.replace("Traceback (most recent call last)", "In its code")
    return printable(message) + (f"\n{indented(detail)}" if detail.strip() else "")


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        return printable(prefix + record.getMessage())


class ArenaGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        _set_up()
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            raise  # click ends quietly
        except (ArenaError, OSError, UnicodeEncodeError) as error:
            failure = error if isinstance(error, ArenaError) else _explain(error)
            click.echo(with_detail(f"Error: {failure}", failure.detail), err=True)
            ctx.exit(failure.exit_status)


def _explain(error: OSError | UnicodeEncodeError) -> ArenaError:
    if isinstance(error, UnicodeEncodeError):
        return ArenaError(f"'{shorten(error.object, 200)}' is not UTF-8 text. Rename it.")
    subject = f"{error.filename}: " if error.filename else ""
    return ArenaError(
        f"{subject}{error.strerror or error}. Check the path, its permissions and the free space."
    )


def _set_up() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on workers' cores
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logger = logging.getLogger("arena")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.INFO)
    stops = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        stops.append(signal.SIGHUP)
    for number in stops:
        signal.signal(number, signal.default_int_handler)
