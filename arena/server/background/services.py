"""A thread for each kind of work, and telling the other process how it goes."""

import threading
from collections.abc import Callable
from time import monotonic

from arena.sandbox import machine
from arena.server.background.checking import Checking
from arena.server.background.final import Final
from arena.server.background.jobs import Jobs
from arena.server.background.ladder import LadderPages, LadderPlay
from arena.server.background.people import People
from arena.server.background.shared import Shared
from arena.server.background.trial_marks import TrialMarks
from arena.server.setup import Setup
from arena.server.status import Activity

_POLL_SECONDS = 0.2
_CLOSING_SECONDS = 3
_MOST_CHECKS = 8
_SERVER, _LADDER, _BOARD, _FINAL = "The server", "The ladder", "The leaderboard", "The final"


def run(setup: Setup, send: Callable[[Activity], None], stopping: threading.Event) -> None:
    shared = Shared(setup, stopping)
    shared.refresh()
    final, jobs, checking = Final(shared), Jobs(shared), Checking(shared)
    ladder, pages = LadderPlay(shared, final), LadderPages(shared)
    people, trials = People(shared), TrialMarks(shared)
    # At least two, so that one slow build does not stop the queue.
    checks = max(2, min(setup.config.ladder.workers or machine.available_cores(), _MOST_CHECKS))
    steps = [
        (_LADDER, ladder.step),
        (_BOARD, pages.step),
        (_FINAL, final.step),
        ("The list of people", people.step),
        ("The trial for marks", trials.step),
        ("Practice", jobs.practice),
        ("The organiser's file", jobs.make_file),
        ("The search for copies", jobs.find_copies),
        *[("The editor's try", jobs.try_code)] * checks,
        *[("Checking", checking.step)] * checks,
    ]
    threads = [threading.Thread(target=shared.repeat, args=step, daemon=True) for step in steps]
    for thread in threads:
        thread.start()
    told = Activity()

    def start_failure() -> str:
        causes = map(shared.troubles.get, (_SERVER, _LADDER, _BOARD))
        return next(filter(None, causes), "")

    def tell() -> bool:
        nonlocal told
        shared.refresh()
        final.close_if_late()
        shared.troubles.pop(_SERVER, None)
        play = ladder.activity
        is_settled = not play.due and not final.is_due and pages.is_up_to_date
        is_settled &= people.is_settled and trials.is_settled
        activity = Activity(
            settled_at=play.revision if is_settled else -1,
            playing=play.playing,
            due=play.due,
            games=play.games,
            trials_due=trials.due,
            final_progress=final.progress,
            final_is_held_up=_FINAL in shared.troubles,
            held_up_uploads=tuple(checking.waits),
            troubles=(*shared.trouble_texts, *play.left_out),
            start_failure=start_failure(),
            is_ready=play.is_ready and pages.has_begun,
        )
        if activity != told:
            send(told := activity)
        return True

    while not stopping.wait(_POLL_SECONDS):
        if not shared.attempt(_SERVER, tell):
            told = Activity(
                troubles=shared.trouble_texts, start_failure=start_failure(), is_ready=told.is_ready
            )
            send(told)
    shared.wake_all()
    deadline = monotonic() + _CLOSING_SECONDS
    for thread in threads:
        thread.join(max(0, deadline - monotonic()))
    if not threads[0].is_alive():
        ladder.close()
