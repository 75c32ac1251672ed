"""The Python API. The commands are built on these functions. See docs/python.md."""

from arena.api.analysis import ask as ask
from arena.api.analysis import ask_again as ask_again
from arena.api.analysis import differences as differences
from arena.api.analysis import export as export
from arena.api.analysis import games as games
from arena.api.classes import feedback as feedback
from arena.api.classes import fill_in as fill_in
from arena.api.classes import grades as grades
from arena.api.classes import kit as kit
from arena.api.classes import similar as similar
from arena.api.classes import submit_class as submit_class
from arena.api.reports import write_report as write_report
from arena.api.runs import compare as compare
from arena.api.runs import leaderboard as leaderboard
from arena.api.runs import load_config as load_config
from arena.api.runs import mark as mark
from arena.api.runs import resume as resume
from arena.api.runs import run as run
from arena.api.runs import update as update
from arena.api.submissions import bots as bots
from arena.api.submissions import check as check
from arena.api.submissions import submit as submit
from arena.api.submissions import submit_all as submit_all
from arena.api.submissions import trust as trust
from arena.api.submissions import withdraw as withdraw
from arena.api.tuning import tune as tune
