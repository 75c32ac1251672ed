"""What `arena tune` prints."""

import json
import math
import os

import yaml

from arena.report.tables import json_text, margin_text, percent
from arena.text import count, printable, shell_word
from arena.tuning.result import Tuning


def format_tuning(tuning: Tuning, style: str) -> str:
    if style == "json":
        return json_text(tuning)
    entry = dict(tuning.entry)
    if "path" in entry and not (near := os.path.relpath(entry["path"])).startswith(".."):
        entry["path"] = f"./{near}"
    line = yaml.safe_dump(
        entry, default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf
    )
    lines = [
        f"The best of {count(tuning.candidates, 'candidate')}, after "
        f"{count(tuning.search_games, 'game')}, for `bots` in a config:",
        "",
        f"  - {line.strip()}",
        "",
        f"Against {tuning.opponent}, in {tuning.games:,} more games on new cards:",
        f"  margin   {margin_text(tuning.margin)} tricks a deal",
        f"  won %    {percent(tuning.win_rate)}",
        *([f"  faults   {tuning.faults:,}"] if tuning.faults else []),
        f"  log      {tuning.folder}",
    ]
    if "command" not in entry:
        bot = entry.get("path") or entry["bot"]
        words = ["arena", "compare", bot, bot]
        for key, value in tuning.options.items():
            words += ["--set-a", f"{key}={json.dumps(value, ensure_ascii=False)}"]
        lines += [
            "",
            "To test them against its own defaults:",
            f"  {' '.join(map(shell_word, words))}",
        ]
    return "\n".join(map(printable, lines))
