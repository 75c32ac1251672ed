"""Padan Arena: write a bot, run a tournament, read the ranking.

To write a bot, extend `Bot`: it is shown a `View` and returns a `Card`. To hold a contest, `submit`
the bots, `run` a config and read the `Leaderboard`. To learn whether a change helped, `compare`.
docs/python.md has examples.

Names load on first use, so that `arena --help` and a bot's process import only what they need.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "1.2.0"

if TYPE_CHECKING:
    from arena.analysis.differences import Difference as Difference
    from arena.analysis.differences import Differences as Differences
    from arena.analysis.differences import Example as Example
    from arena.api import ask as ask
    from arena.api import bots as bots
    from arena.api import check as check
    from arena.api import compare as compare
    from arena.api import differences as differences
    from arena.api import export as export
    from arena.api import feedback as feedback
    from arena.api import games as games
    from arena.api import grades as grades
    from arena.api import leaderboard as leaderboard
    from arena.api import load_config as load_config
    from arena.api import resume as resume
    from arena.api import run as run
    from arena.api import similar as similar
    from arena.api import submit as submit
    from arena.api import submit_all as submit_all
    from arena.api import submit_class as submit_class
    from arena.api import tune as tune
    from arena.api import update as update
    from arena.api import withdraw as withdraw
    from arena.api import write_report as write_report
    from arena.catalog.code import Code as Code
    from arena.catalog.code import Provenance as Provenance
    from arena.catalog.entrants import BotSpec as BotSpec
    from arena.classroom.grades import Grade as Grade
    from arena.config.model import Config as Config
    from arena.context import Context as Context
    from arena.errors import ArenaError as ArenaError
    from arena.errors import UsageError as UsageError
    from arena.formats.base import Format as Format
    from arena.formats.base import MatchResult as MatchResult
    from arena.formats.base import Pairing as Pairing
    from arena.formats.base import Stage as Stage
    from arena.game import PACK as PACK
    from arena.game import Card as Card
    from arena.game import Deal as Deal
    from arena.game import IllegalMove as IllegalMove
    from arena.game import Move as Move
    from arena.game import Rules as Rules
    from arena.game import State as State
    from arena.game import Suit as Suit
    from arena.game import Trick as Trick
    from arena.game import View as View
    from arena.game import beats as beats
    from arena.game import format_position as format_position
    from arena.game import new_game as new_game
    from arena.game import parse_position as parse_position
    from arena.game import sample_state as sample_state
    from arena.game.rules import Variant as Variant
    from arena.limits import Limits as Limits
    from arena.log.journal import Replay as Replay
    from arena.log.journal import SetAside as SetAside
    from arena.log.placings import BracketMatch as BracketMatch
    from arena.log.placings import GroupResult as GroupResult
    from arena.log.placings import Placing as Placing
    from arena.log.placings import StageResult as StageResult
    from arena.log.reading import Bookmark as Bookmark
    from arena.log.reading import GameLog as GameLog
    from arena.log.records import BotRecord as BotRecord
    from arena.log.records import DealRecord as DealRecord
    from arena.log.records import Fault as Fault
    from arena.log.records import GameRecord as GameRecord
    from arena.log.records import RoundRecord as RoundRecord
    from arena.log.records import RunRecord as RunRecord
    from arena.players.asking import Answer as Answer
    from arena.plugins.bot import Bot as Bot
    from arena.plugins.hooks import hookimpl as hookimpl
    from arena.ranking.comparison import Comparison as Comparison
    from arena.ranking.comparison import Question as Question
    from arena.ranking.intervals import Estimate as Estimate
    from arena.ranking.ratings import Rating as Rating
    from arena.ranking.ratings import Tally as Tally
    from arena.ranking.standings import Leaderboard as Leaderboard
    from arena.ranking.standings import Match as Match
    from arena.ranking.standings import Standing as Standing
    from arena.ranking.standings import Table as Table
    from arena.similarity.pairs import Passage as Passage
    from arena.similarity.pairs import SimilarPair as SimilarPair
    from arena.submissions.check.checking import CheckResult as CheckResult
    from arena.submissions.check.checking import CheckStep as CheckStep
    from arena.submissions.submitting import SubmitResult as SubmitResult
    from arena.tournament.updating import Changes as Changes
    from arena.tuning.result import Tuning as Tuning

_BOT_EXPORTS = {
    "arena.errors": "ArenaError UsageError",
    "arena.game": "PACK Card Deal IllegalMove Move Rules State Suit Trick View"
    " beats format_position new_game parse_position sample_state",
    "arena.limits": "Limits",
    "arena.plugins.bot": "Bot",
    "arena.plugins.hooks": "hookimpl",
    "arena.ranking.ratings": "Rating",
}
_OTHER_EXPORTS = {
    "arena.api": "ask bots check compare differences export feedback games grades leaderboard"
    " load_config resume run similar submit submit_all submit_class tune update withdraw"
    " write_report",
    "arena.analysis.differences": "Difference Differences Example",
    "arena.players.asking": "Answer",
    "arena.tuning.result": "Tuning",
    "arena.classroom.grades": "Grade",
    "arena.similarity.pairs": "Passage SimilarPair",
    "arena.formats.base": "Format MatchResult Pairing Stage",
    "arena.log.placings": "BracketMatch GroupResult Placing StageResult",
    "arena.tournament.updating": "Changes",
    "arena.catalog.code": "Code Provenance",
    "arena.catalog.entrants": "BotSpec",
    "arena.config.model": "Config",
    "arena.context": "Context",
    "arena.game.rules": "Variant",
    "arena.log.journal": "Replay SetAside",
    "arena.log.reading": "Bookmark GameLog",
    "arena.log.records": "BotRecord DealRecord Fault GameRecord RoundRecord RunRecord",
    "arena.ranking.comparison": "Comparison Question",
    "arena.ranking.intervals": "Estimate",
    "arena.ranking.ratings": "Tally",
    "arena.ranking.standings": "Leaderboard Match Standing Table",
    "arena.submissions.check.checking": "CheckResult CheckStep",
    "arena.submissions.submitting": "SubmitResult",
}
_HOMES = {
    name: module
    for exports in (_BOT_EXPORTS, _OTHER_EXPORTS)
    for module, names in exports.items()
    for name in names.split()
}
_FOR_BOTS = " ".join(_BOT_EXPORTS.values()).split()
__all__ = sorted(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(_HOMES[name]), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*_HOMES, *(name for name in globals() if name.startswith("__"))})
