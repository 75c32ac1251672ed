"""What every command shares: how errors and interrupts reach the user."""

import errno
import textwrap
from typing import Any

import click

from arena.cli.process_setup import INTERRUPTED, set_up_process
from arena.errors import ArenaError
from arena.sandbox.failures import shortage_behind
from arena.text import printable, printable_lines, shorten


def indented(detail: str) -> str:
    return textwrap.indent(printable_lines(detail.strip()), "    ")


def with_detail(message: str, detail: str) -> str:
    # So that a fault in a stranger's code is not taken for a crash of the arena.
    detail = detail.replace("Traceback (most recent call last)", "In its code")
    return printable(message) + (f"\n{indented(detail)}" if detail.strip() else "")


class ArenaGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            set_up_process()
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
    if error.errno != errno.ENOSPC and (lack := shortage_behind(error)):  # that may be any disk
        return lack
    subject = f"{error.filename}: " if error.filename else ""
    return ArenaError(
        f"{subject}{error.strerror or error}. Check the path, its permissions and the free space."
    )
