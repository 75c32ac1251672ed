"""A class that plays and tries code in the browser, while the ladder keeps every core busy."""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.measuring import seconds, show
from benchmarks.server import filled, quick_bot

PEOPLE, PLAY_SECONDS = 30, 60
POLL_SECONDS = 0.25
"""How often the page asks for a move that did not come with the first answer."""


def answer_times(person, opponents, end):
    """Play a move every second or so, and return how long each took until the next turn."""
    times = []
    while time.monotonic() < end:
        person.sit_down(random.choice(opponents))
        shown = person.table(POLL_SECONDS)
        while shown["due"] != "over" and time.monotonic() < end:
            time.sleep(random.uniform(0.5, 1.5))
            began, shown = time.monotonic(), person.move(shown, random.choice(shown["moves"]))
            if shown["due"] == "wait":
                time.sleep(POLL_SECONDS)
                shown = person.table(POLL_SECONDS)
            times.append(time.monotonic() - began)
        assert "ending" not in shown, shown
    return times


def tables_cpu(site):
    """Return the CPU seconds of the pages' process, and of the tables' fork server and bots."""
    sandboxes = sorted(site.process.children(), key=lambda process: process.create_time())[1:]
    family = [site.process, *sandboxes, *(bot for one in sandboxes for bot in one.children())]
    return sum(sum(process.cpu_times()[:4]) for process in family)


def main(arena):
    house = [{"name": f"champion {number}", "bot": "champion"} for number in range(100)]
    site, people = filled(arena, PEOPLE, ["greedy", *house])
    names = ["greedy", "champion 0", *(person.name for person in people)]
    with ThreadPoolExecutor(PEOPLE) as pool:
        before, end = tables_cpu(site), time.monotonic() + PLAY_SECONDS
        playing = pool.map(lambda person: answer_times(person, names, end), people)
        times = sorted(one for own in playing for one in own)
        used = (tables_cpu(site) - before) / PLAY_SECONDS
        usual, most = statistics.median(times), times[len(times) * 99 // 100]
        figure = f"median {usual:.3f} s, 99% in {most:.2f} s, slowest {times[-1]:.2f} s"
        show(f"{len(times):,} moves by {PEOPLE} people", figure, "under 1 s")
        show("their pages and bots", f"{used:.0%} of a core")
        show("one try", f"{seconds(people[0].try_code, quick_bot(5)):.1f} s")
        tries = sorted(pool.map(lambda person: seconds(person.try_code, quick_bot(5)), people))
    show(
        f"{PEOPLE} tries at once",
        f"median {statistics.median(tries):.0f} s, last {tries[-1]:.0f} s",
    )
    assert not site.stranger.api("/status")["settled"]
    site.stop()
