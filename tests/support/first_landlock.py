"""Runs the arena as on Landlock's first version, where no file can move between folders."""

import landlock

from arena.cli import main

landlock.landlock_abi_version = lambda: 1
main(prog_name="arena")
