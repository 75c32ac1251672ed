"""What `arena tune` prints."""

import json
import math
from pathlib import Path
from typing import Any

import yaml

from arena.cli.options import LIMITS
from arena.limits import Limits
from arena.plugins.variants import padan_variants
from arena.report.tables import json_text, margin_text, percent
from arena.text import count, options_text, printable, shell_word
from arena.tuning.folder import read_setup
from arena.tuning.result import Tuning


def format_tuning(tuning: Tuning, style: str) -> str:
    if style == "json":
        return json_text(tuning)
    entry = dict(tuning.entry)
    if "path" in entry and Path(entry["path"]).is_relative_to(Path.cwd()):
        entry["path"] = f"./{Path(entry['path']).relative_to(Path.cwd()).as_posix()}"
    line = yaml.safe_dump(
        entry, default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf
    )
    search = f"{count(tuning.candidates, 'candidate')}, after {count(tuning.search_games, 'game')}"
    heading = [f"The best of {search}, for `bots` in a config:"]
    if tuning.keeps_defaults:
        heading = ["Keep the defaults.", f"Of {search}, none was shown to be better."]
    gain = (
        f"The best candidate's gain on the defaults was {margin_text(tuning.gain)} tricks a deal."
    )
    lines = [
        *heading,
        "",
        f"  - {line.strip()}",
        "",
        *([gain, ""] if tuning.gain else []),
        f"Against {tuning.opponent}, in {tuning.games:,} more games on new cards:",
        f"  margin   {margin_text(tuning.margin)} tricks a deal",
        f"  won %    {percent(tuning.win_rate)}",
        *([f"  faults   {tuning.faults:,}"] if tuning.faults else []),
        f"  log      {tuning.folder}",
    ]
    if "command" not in entry and not tuning.keeps_defaults:
        words = _compare_command(entry.get("path") or entry["bot"], tuning)
        lines += [
            *_entering(entry, tuning),
            "",
            "To play them against its own defaults:",
            f"  {' '.join(map(shell_word, words))}",
        ]
    return "\n".join(map(printable, lines))


def _entering(entry: dict[str, Any], tuning: Tuning) -> list[str]:
    if "path" not in entry:
        return []
    words = ["arena", "submit", entry["path"], *_set_flags("--set", tuning.options)]
    return ["", "To enter it with them:", f"  {' '.join(map(shell_word, words))}"]


def _set_flags(flag: str, options: dict[str, Any]) -> list[str]:
    return [word for key, value in options.items() for word in (flag, options_text({key: value}))]


def _compare_command(bot: str, tuning: Tuning) -> list[str]:
    """Return an `arena compare` with the tuning's rules, limits and fixed options."""
    config, words = read_setup(Path(tuning.folder)).config, ["arena", "compare", bot, bot]
    words += _set_flags("--set-a", tuning.options) + _set_flags("--set-b", config.bots[0].options)
    (variant,) = config.variants
    if variant.rules.changes:
        is_named = padan_variants().get(variant.name) == variant.rules
        words += ["--variant", variant.name if is_named else json.dumps(variant.rules.changes)]
    for key in LIMITS:
        if (limit := getattr(config.limits, key)) != getattr(Limits(), key):
            words += [f"--{key.replace('_', '-')}", str(limit)]
    return words + ["--sandbox", config.sandbox] * (config.sandbox != "strict")
