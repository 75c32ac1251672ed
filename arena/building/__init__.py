"""From a bot's files to files that can be started: libraries, compilers and private copies."""
