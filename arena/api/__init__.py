"""The Python API. The commands are built on these functions. See docs/python.md."""

from arena.api.reports import write_report as write_report
from arena.api.runs import DEMONSTRATION as DEMONSTRATION
from arena.api.runs import PathLike as PathLike
from arena.api.runs import compare as compare
from arena.api.runs import leaderboard as leaderboard
from arena.api.runs import load_config as load_config
from arena.api.runs import resume as resume
from arena.api.runs import run as run
from arena.api.runs import update as update
from arena.api.submissions import bots as bots
from arena.api.submissions import check as check
from arena.api.submissions import submit as submit
from arena.api.submissions import submit_all as submit_all
from arena.api.submissions import withdraw as withdraw
from arena.config.model import MAX_WORKERS as MAX_WORKERS
from arena.config.model import Config as Config
from arena.errors import UsageError as UsageError
from arena.log.reading import GameLog as GameLog
from arena.log.reading import find_run as find_run
from arena.log.reading import read_run as read_run
from arena.ranking.comparison import Comparison as Comparison
from arena.ranking.comparison import Judge as Judge
from arena.ranking.comparison import Question as Question
