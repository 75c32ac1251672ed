"""Where a bot's code is: installed, at a path or in the store. Nothing here runs it.

Three types describe a bot. A `BotSpec` is what was asked for, a `Code` is the files that it
turned out to mean, and an `Entrant` is that code under a name and with its options.
"""
