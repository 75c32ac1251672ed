"""`python -m tests.support.migrations [--check]` writes the migration that the models need."""

import sys
import tempfile
from pathlib import Path

from django.core.management import call_command

from arena.context import Context
from arena.server import settings
from arena.server.config import read_server_config
from arena.server.home import Home
from arena.server.setup import Setup


def configure(folder):
    """Set Django up in this process, as for a server whose home is `folder`."""
    (home := Home(Path(folder))).create()
    config = read_server_config(None, Context(folder))
    settings.configure(Setup(config=config, home=home))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        configure(folder)
        call_command("makemigrations", "server", "--no-header", *sys.argv[1:])
