"""The `arena` command. Each command imports what it needs only when it runs."""

import click

from arena import __version__
from arena.cli import analysis, authors, bots, classes, reading, runs, server, submitting
from arena.cli.group import ArenaGroup


@click.group(cls=ArenaGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="arena")
def main() -> None:
    """Run tournaments between bots for the card game Padan.

    Start with `arena run`, then write a bot with `arena new NAME`.
    """


for command in (
    *(runs.run, runs.resume, runs.update, runs.compare, runs.mark, runs.tune),
    *(reading.leaderboard, reading.report, reading.replay, reading.verify),
    *(analysis.differences, analysis.ask, analysis.export),
    *(authors.new, authors.trust, authors.check, submitting.submit),
    *(authors.kit, classes.similar, classes.feedback, classes.grades),
    *(bots.withdraw, bots.bots, bots.play),
    *(server.serve, server.login, server.logout),
):
    main.add_command(command)
