"""A bot's code, ready to be started."""

from msgspec import Struct


class Program(Struct, frozen=True):
    """`root` is a folder that holds the bot's code and nothing else; a bot may read all of it."""

    root: str
    digest: str
    """A hash of the files under `root`."""
    name: str
    """The entry point's name."""
    entry: str = ""
    """`module`, `module:attribute` or a `.py` file under `root`; empty for a command."""
    import_dir: str = ""
    """Where under `root` imports start, such as `src`."""
    command: tuple[str, ...] = ()
    reference: bool = False
    """Whether this is one of the arena's own bots, and so trusted."""
