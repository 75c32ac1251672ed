"""Is choosing the matches cheap, and is a bot loaded only once?"""

import resource
import time

import arena as api
from arena.tournament.stages import StagePlanner
from benchmarks.measuring import randoms, seconds, show


def loading(arena):
    top = "print('loaded')\nwhile time.process_time() < 2: pass"
    field = [{"name": f"slow-{number}", "path": arena.bot("slow", top=top)} for number in range(8)]
    times = {}
    for cards in ("shared", "fresh"):
        times[cards] = seconds(arena.play, field, out=cards, games=10, cards=cards)
        loads = max(arena.output(bot["name"], cards).count("loaded") for bot in field)
        show(
            f"8 bots that take 2 s to import, {cards} cards", f"{loads} loads, {times[cards]:.0f} s"
        )
    show("fresh cards are faster by", f"{times['shared'] / times['fresh']:.1f} times", "4")


def choosing(arena):
    def timed(planner, matches):
        started = time.process_time()
        step = next_step(planner, matches)
        spent.append(time.process_time() - started)
        return step

    next_step, StagePlanner.next_step = StagePlanner.next_step, timed
    for settings in (
        {"schedule": "adaptive", "budget": 30_000},
        {"schedule": "swiss", "games": 20},
    ):
        spent, before = [], cpu_seconds()
        config = {"bots": randoms(300), "sandbox": "none", **settings}
        api.run(config, out=arena.folder / settings["schedule"])
        share = sum(spent) / (cpu_seconds() - before)
        show(f"{settings['schedule']}, 300 bots: choosing's share of CPU", f"{share:.1%}", "10%")
    StagePlanner.next_step = next_step


def cpu_seconds():
    return sum(
        sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )


def main(arena):
    choosing(arena)
    loading(arena)
