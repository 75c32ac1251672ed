"""Keeps a trial at home from promising points to a bot that a class would refuse."""

from arena.config.contest import Contest
from arena.context import Context
from arena.errors import ArenaError
from arena.log.config import Config
from arena.marking.results import Marks
from arena.submissions.check.checking import MEANS_IT, REPEATS
from arena.submissions.check.examining import Examiner
from arena.submissions.check.games import CheckGames


def require_fit_to_hand_in(marks: Marks, config: Config, context: Context) -> None:
    """Check each bot that was given by its path and has points. A submission has been checked."""
    examiner = Examiner(
        context=context,
        level="strict" if config.sandbox == "strict" else "process",
        limits=config.limits,
        plan=CheckGames([variant.rules for variant in config.variants]),
        show=lambda text: None,
        contest=Contest(allow_reference_code=not config.hides_reference_bots),
    )
    points = {bot.name: bot.mark for bot in marks.bots}
    for bot in config.bots:
        if bot.path and points.get(bot.name):
            result = examiner.vetted([bot]).examine(bot, bool)
            if not result.passed and result.steps[-1].title not in (REPEATS, MEANS_IT):
                raise ArenaError(
                    f"{bot.name} plays well enough for {points[bot.name]:g} points, but as a "
                    f"hand-in it would be refused, and get none. {result.reason}"
                )
