"""`arena serve`, and logging in to a server."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.errors import UsageError
from arena.sandbox import system
from arena.text import printable

if TYPE_CHECKING:
    from arena.server.serving import Links

_SERVER_MODULES = ("django", "waitress", "argon2", "limits", "confusable_homoglyphs")


@click.command()
@click.argument("config", required=False, type=options.PATH)
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets others in.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 for any."
)
@click.option("--url", default="", help="Its address behind a reverse proxy.")
@click.option("--link", is_flag=True, help="Only print a new link for the organiser.")
@click.option("--recover", is_flag=True, help="Only mend a database that lags behind its files.")
@options.pool
@options.sandbox()
def serve(config: Path | None, link: bool, recover: bool, **given: Any) -> None:
    """Hold a standing contest on a web site.

    Without a CONFIG, the reference bots are its house field. All is kept under $ARENA_HOME.
    """
    if not system.CAN_SERVE:
        raise UsageError("A server needs Linux. On Windows, run it in WSL.")
    if not all(map(find_spec, _SERVER_MODULES)):
        raise UsageError(
            "A server needs more libraries. Install padan-arena with its `server` extra, as in "
            "pip install '.[server]'."
        )
    from arena.server import serving

    if recover:
        click.echo("\n".join(map(printable, serving.recover())))
    elif link:
        click.echo(printable(serving.organiser_link()))
    else:
        serving.serve(config, on_ready=_show_links, **given)


def _show_links(links: "Links") -> None:
    lines = [
        f"Serving at  {links.address}/",
        f"Invitation  {links.invitation}",
        f"Organiser   {links.organiser}",
        f"The organiser's link works once. All is kept in {links.home}. Ctrl-C stops the server.",
    ]
    click.echo("\n".join(map(printable, lines)))


@click.command()
@click.argument("url")
@click.option("--name", help="The name that you joined with.")
@options.insecure
def login(url: str, name: str | None, insecure: bool) -> None:
    """Get a server's token, for `submit --to`."""
    from arena.client import tokens
    from arena.client.connection import Server

    server = Server(url, insecure)
    server.get("/status", dict)  # so that no password is typed for a wrong address
    name = name or _ask("Name", is_secret=False)
    name = tokens.log_in(server, name, _ask("Password", is_secret=True))
    command = f"arena submit ./mine --to {server.address}{' --insecure' * insecure}"
    click.echo(printable(f"You are {name}. Now: {command}"))


@click.command()
@click.argument("url")
@options.insecure
def logout(url: str, insecure: bool) -> None:
    """Revoke the token that `login` got."""
    from arena.client import tokens
    from arena.client.connection import Server

    tokens.log_out(Server(url, insecure))
    click.echo("The token is revoked.")


def _ask(what: str, is_secret: bool) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(what, hide_input=is_secret, err=True))
    return sys.stdin.readline().rstrip("\r\n")
