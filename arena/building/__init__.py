"""Turns a bot's files into files that can be started: libraries, compilers and private copies."""
