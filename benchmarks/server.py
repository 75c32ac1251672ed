"""A server's speed, memory and rest. The times of pages are compared within this one run."""

import itertools
import multiprocessing
import random
import re
import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from arena import DealRecord, Rules, Variant
from arena.catalog.snapshots import size_of
from arena.formats.base import MatchPlan
from arena.log.journal import JournalWriter, read_journal
from arena.log.reading import read_run
from arena.players.referee import deal_game
from arena.tournament.matches import Matches
from benchmarks.measuring import randoms, seconds, show
from tests.support.games import played
from tests.support.server import Site, Visitor, new_code
from tests.support.workspace import Workspace, wait_for

CLASSIC = Variant("classic", Rules())
ORDINARY = {"variants": ["classic"], "workers": 2}
BOARD, TAGS = "/data/board", {}
LOAD_SECONDS, POLL_SECONDS, VISIT_SECONDS, UPLOAD_SECONDS = 90, 2, 10, 5


def main(arena):
    for part in (first_rating_and_rest, crowd, long_ladder):
        with workspace(arena, part.__name__) as own:
            part(own)


@contextmanager
def workspace(arena, name):
    own = Workspace(arena.base / name)
    try:
        yield own
    finally:
        own.end_processes()


def quick_bot(number):
    """Return the code of a quick bot, of one of ten strengths."""
    best = "return max(view.legal, key=lambda card: (card.suit == view.trump, card.rank))"
    return new_code(f"if self.rng.random() < {number % 10 / 10}: {best}")


def filled(arena, count, house=("greedy",)):
    site = Site(arena, contest={"games_per_bot": 1000}, bots=list(house), **ORDINARY)
    participants = [site.join(f"entrant {number}") for number in range(count)]
    sent = [participant.send(quick_bot(number)) for number, participant in enumerate(participants)]
    site.wait_until(1800, uploads_waiting=0)
    assert {
        one.result(upload)["status"] for one, upload in zip(participants, sent, strict=True)
    } == {"entered"}
    return site, participants


def upload_until_rated(participant):
    label = participant.upload(quick_bot(5))["label"]
    wait_for(
        lambda: label in [row["version"] for row in participant.api("/leaderboard")["standings"]],
        300,
        0.2,
    )


def first_rating_and_rest(arena):
    site, participants = filled(arena, 30)
    times = [seconds(upload_until_rated, participant) for participant in participants[:5]]
    assert not site.stranger.api("/status")["settled"]
    show("30 bots, from upload to a rating, slowest of five", f"{max(times):.1f} s", "under 30 s")
    site.wait_until(3600, settled=True)
    wait_for(lambda: len(site.process.children(recursive=True)) == 1)
    family = [site.process, *site.process.children()]

    def cpu():
        return sum(sum(process.cpu_times()[:4]) for process in family)

    before, size = cpu(), size_of(site.home)
    time.sleep(60)
    used, grown = (cpu() - before) / 60, size_of(site.home) - size
    games = site.stranger.api("/status")["games"]
    show(f"settled after {games:,} games", f"{used:.1%} of a core, {grown} bytes more", "2%, none")
    ladder = site.home / "ladder"
    packed = size_of(ladder / "packed-games") + (ladder / "games.jsonl").stat().st_size
    smaller = len(arena.log(ladder)) / packed
    show("its log on disk", f"{packed / games:.0f} bytes a game, {smaller:.1f} times smaller", "5")


def pages_for(visitor, bot, game):
    """Return the paths that a browser asks for to show each page."""
    pages = {
        "leaderboard": ["/", "/api/v1/games?counted=1&limit=16"],
        "bot": [
            "/",
            f"/data/history?bot={bot}",
            f"/api/v1/games?bot={bot}&outcome=lost&counted=1&limit=16",
        ],
        "replay": [f"/data/replays/{game}"],
        "poll": ["/api/v1/status", BOARD],
    }
    return pages | ({"own": ["/mine"]} if visitor.name else {})


def page_seconds(visitor, paths):
    return sum(seconds(fetch, visitor, path) for path in paths)


def fetch(visitor, path):
    """Ask for a path as a browser does, which names the board that it has already."""
    headers = {"If-None-Match": TAGS[visitor]} if path == BOARD and visitor in TAGS else {}
    response = visitor.ask("GET", path, None, headers=headers)
    assert response.status_code in (200, 304), response.text
    if path == BOARD:
        TAGS[visitor] = response.headers["ETag"]


def idle_seconds(visitors, bots, games, pause=0.0):
    times = defaultdict(list)
    for visitor in random.choices(visitors, k=100):
        for page, paths in pages_for(visitor, random.choice(bots), random.choice(games)).items():
            time.sleep(pause)
            times[page].append(page_seconds(visitor, paths))
    return {page: statistics.median(own) for page, own in times.items()}


def crowd(arena):
    site, participants = filled(arena, 200)
    viewers, names = [Visitor(site) for _ in range(50)], [one.name for one in participants]
    site.organiser.post("/organiser/play", action="pause")
    wait_for(lambda: len(site.process.children(recursive=True)) == 1)
    time.sleep(10)  # for the last leaderboard
    games = [game["id"] for game in site.stranger.api("/games", limit=200)["games"]]
    idle = idle_seconds(participants, names, games, pause=0.02)
    site.organiser.post("/organiser/play", action="resume")
    before, end = site.stranger.api("/status")["games"], time.monotonic() + LOAD_SECONDS

    def visit(visitor):
        """Visit pages until the end, and return their times against idle. A wrong answer raises."""
        every, ratios = VISIT_SECONDS if visitor.name else POLL_SECONDS, []
        time.sleep(random.random() * every)
        while time.monotonic() < end:
            pages = pages_for(visitor, random.choice(names), random.choice(games))
            page = random.choice(list(pages)) if visitor.name else "poll"
            ratios.append(page_seconds(visitor, pages[page]) / idle[page])
            if visitor.name and random.random() < VISIT_SECONDS / UPLOAD_SECONDS / len(
                participants
            ):
                visitor.send(quick_bot(5))
            time.sleep(every)
        return ratios

    for participant in participants:  # the server has closed the connections that lay idle
        participant.session.close()
    with ThreadPoolExecutor(250) as pool:
        ratios = sorted(itertools.chain(*pool.map(visit, [*participants, *viewers])))
    status = site.stranger.api("/status")
    assert not status["settled"]
    show("idle pages, in ms", ", ".join(f"{page} {1000 * one:.1f}" for page, one in idle.items()))
    figure = (
        f"{ratios[len(ratios) * 95 // 100]:.1f} times idle; median {statistics.median(ratios):.1f}"
    )
    show(f"95% of {len(ratios):,} pages, with no error", figure, "5")
    show("games played meanwhile", f"{status['games'] - before:,}")
    site.stop()


def add_games(ladder, games):
    """Add matches of 20 among the ladder's bots until it has that many games, which all count."""
    journal, stock = read_journal(ladder), [played(seed) for seed in range(500)]
    matches, names = Matches(journal.rounds), [change.name for change in journal.fields]
    with (
        closing(JournalWriter(ladder, journal)) as writer,
        (ladder / "games.jsonl").open("ab") as log,
    ):
        while matches.games < games:
            count = min(500, (games - matches.games + 19) // 20)
            pairings = [tuple(random.sample(names, 2)) for _ in range(count)]
            plans = [MatchPlan(two, CLASSIC, 20, True) for two in pairings]
            writer.add_round(planned := matches.plan_round(plans))
            matches.add_round(planned)
            for match in planned:
                for at in match.ids:
                    place = {"id": at, "pair": match.pair_of(at), "players": match.players_of(at)}
                    game = stock[place["pair"] % 500]
                    if at + 1 == matches.games:  # a run checks its seed against its last game
                        game = game | on_own_cards(ladder, place["pair"])
                    log.write(msgspec.json.encode(game | place) + b"\n")


def on_own_cards(ladder, pair):
    state = deal_game(read_run(ladder).seed, CLASSIC, pair)
    while not state.over:
        state.play(state.moves[0])
    deals = [DealRecord.of(deal, CLASSIC.rules) for deal in state.history]
    return {"deals": deals, "score": state.scores, "winner": state.winner}


def peak_mb(site):
    statuses = (Path(f"/proc/{one.pid}/status") for one in (site.process, *site.process.children()))
    return sum(int(re.search(r"VmHWM:\s*(\d+)", one.read_text())[1]) for one in statuses) / 1024


def long_ladder(arena):
    with workspace(arena, "short") as short:
        sites = {}
        for own, games in ((short, 10_000), (arena, 1_000_000)):
            site = sites[games] = Site(own, bots=randoms(30), **ORDINARY)
            site.settle()
            site.stop()
            adding = multiprocessing.Process(target=add_games, args=(site.home / "ladder", games))
            adding.start()
            adding.join()
            start = seconds(site.start) + seconds(site.wait_until, 3600, settled=True)
        show("1,000,000 games, read and listed for the first time", f"{start:.0f} s")
        names, times = [bot["name"] for bot in randoms(30)], defaultdict(list)
        for _, (games, site) in itertools.product(range(3), sites.items()):
            for page, one in idle_seconds([site.stranger], names, range(games)).items():
                times[page, games].append(one)
        for page in ("leaderboard", "bot", "replay"):
            few, many = (statistics.median(times[page, games]) for games in sites)
            show(f"{page}, against 10,000 games", f"{1000 * many:.1f} ms = {many / few:.2f}", "2")
        rated = seconds(upload_until_rated, site.join())
        show("from upload to a rating there", f"{rated:.0f} s")
        show("the two processes' peak memory", f"{peak_mb(site):.0f} MB", "under 500")
