"""Entrants and batches, for tests that drive a pool or the runner themselves."""

from arena import BotSpec, Limits, Rules, Variant
from arena.execution.events import TaskEnded
from arena.execution.tasks import Batch
from tests.support.workspace import SECRET_SEED, wait_for

ONE_DEAL = Variant("one-deal", Rules(target=1, tie="draw"))


def batch(preparer, bots, games):
    specs = [BotSpec(bot, path=bot) if bot.endswith(".py") else BotSpec(bot, bot) for bot in bots]
    return Batch(
        entrants=tuple(map(preparer.entrant, specs)),
        limits=Limits(move_ms=10**6),
        variant=ONE_DEAL,
        seed=SECRET_SEED,
        games=tuple((number, number) for number in range(games)),
    )


def events_until_ended(pool, task):
    """Of every task, up to the end of that one."""
    events = []

    def ended():
        events.extend(pool.events(0.1))
        return any(isinstance(one, TaskEnded) and one.task == task.id for one in events)

    wait_for(ended)
    return events


RARE_CRASH = """
from padan_bots.counter import Counter

class RareCrash(Counter):
    def __init__(self, share=0.02):
        self.fails = self.rng.random() < share

    def play_card(self, view):
        assert not (self.fails and view.round_index == 1)
        return super().play_card(view)
"""
