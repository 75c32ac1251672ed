"""The games of one or more runs, reduced to the columns that ranking needs."""

import logging
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from arena.game import Rules
from arena.log.journal import Replay, SetAside
from arena.log.placings import StageResult
from arena.log.records import DealRecord, FaultKind, GameRecord
from arena.log.run_record import RunRecord
from arena.ranking.credit import credit
from arena.ranking.forfeits import conceded_tricks
from arena.ranking.identities import row_names
from arena.ranking.matched_deals import unmatched_tricks
from arena.ranking.stored_games import StoredGames
from arena.text import count

logger = logging.getLogger(__name__)

_COLUMNS = {
    "cluster": "q",
    **dict.fromkeys(("variant", "bot0", "bot1", "score0", "score1"), "i"),
    **dict.fromkeys(("winner", "fault", "per_pile", "conceded"), "b"),
    "target": "h",
    **dict.fromkeys(("cpu0", "cpu1", "credit"), "f"),
    "run": "h",
    "id": "q",
    "kind": "b",
    **dict.fromkeys(("unmatched0", "unmatched1"), "i"),
}
_pack_row = struct.Struct("=" + "".join(_COLUMNS.values())).pack
_UNMATCHED = struct.Struct("=ii")
_encode_deals = msgspec.msgpack.Encoder().encode
_decode_deals = msgspec.msgpack.Decoder(list[DealRecord]).decode
NOBODY = -1
FAULT_KINDS: tuple[FaultKind, ...] = get_args(FaultKind)


@dataclass
class Results:
    names: list[str]
    variants: list[str]
    games: NDArray[Any]
    """A row a game. `cluster` is the same for games on the same cards. Seats may be `NOBODY`.
    `conceded` is the tricks left in the deal where a game was forfeited. `run` counts the runs
    read from 0, and `kind` is a fault's place in `FAULT_KINDS`. `unmatched` is a seat's tricks
    in the deals that the mirrored game did not reach, and `credit` is seat 0's."""
    runs: list[RunRecord] = field(default_factory=list)
    replays: list[Replay] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    """The version of each bot that is a submission, such as `mine@2`."""
    stages: list[StageResult] = field(default_factory=list)
    hidden_games: int = 0
    """How many games are of other versions and variants than the current ones."""
    planned_games: int = 0
    """How many games will count, once the planned matches have been played."""
    even_by_design: bool = False
    is_of_a_ladder: bool = False
    rules: list[Rules] = field(default_factory=list)


class Collector:
    def __init__(self) -> None:
        self._rows = bytearray()
        self._bots: dict[str, int] = {}
        self._variants: dict[tuple[str, Rules], int] = {}
        self._earlier: set[tuple[int, ...]] = set()
        self._runs = self.repeats = 0
        self._unpaired: dict[tuple[int, int, int], tuple[int, int, bool, bytes]] = {}
        """The games whose mirror is yet to come.

        Each has where its row ends, its number of deals, whether it was cut short, and the deals,
        packed since there may be many.
        """

    def add(self, games: Iterable[GameRecord], aliases: dict[str, str], last: bool = True) -> None:
        """Add one run's games, but not those that an earlier run has played.

        More games of the `last` run may be added later.
        """
        bots, variants = self._bots, self._variants
        keys = set()
        for game in games:
            variant = variants.setdefault((game.variant, game.rules), len(variants))
            cluster = hash((game.pair, variant, game.deals[0].piles))
            first, second = game.players
            bot0 = bots.setdefault(aliases.get(first, first), len(bots))
            bot1 = bots.setdefault(aliases.get(second, second), len(bots))
            if (cluster, bot0, bot1) in self._earlier:
                self.repeats += 1
                continue
            if not last:
                keys.add((cluster, bot0, bot1))
            winner = NOBODY if game.winner is None else game.winner
            fault = game.fault.seat if game.fault else NOBODY
            rules = game.rules
            ending = (
                *game.score,
                winner,
                fault,
                rules.tricks_per_pile,
                conceded_tricks(game),
                rules.target,
            )
            kind = FAULT_KINDS.index(game.fault.kind) if game.fault else NOBODY
            measures = *game.cpu_ms, credit(game, 0)
            self._rows += _pack_row(
                cluster, variant, bot0, bot1, *ending, *measures, self._runs, game.id, kind, 0, 0
            )
            self._match_deals(game, cluster, bot0, bot1)
        self._earlier |= keys
        self._runs += not last

    def results(self) -> Results:
        games = np.frombuffer(self._rows, list(_COLUMNS.items()))
        variants, rules = _variant_names(list(self._variants)), [one for _, one in self._variants]
        return Results(list(self._bots), variants, games, rules=rules)

    def _match_deals(self, game: GameRecord, cluster: int, bot0: int, bot1: int) -> None:
        """Note the tricks of the deals that only one game of a pair reached, which do not count.

        That depends on the other game alone, so no bot can pick its deals. A game that was cut
        short drops none of its mirror's, or giving up would undo them.
        """
        end, own, is_cut = len(self._rows), len(game.deals), conceded_tricks(game) > 0
        if not (mirror := self._unpaired.pop((cluster, bot1, bot0), None)):
            self._unpaired[cluster, bot0, bot1] = end, own, is_cut, _encode_deals(game.deals)
            return
        mirrors_end, others, is_mirror_cut, packed = mirror
        if own > others and not is_mirror_cut:
            tricks = unmatched_tricks(game.deals, others, game.rules)
        elif own < others and not is_cut:
            end, tricks = mirrors_end, unmatched_tricks(_decode_deals(packed), own, game.rules)
        else:
            return
        _UNMATCHED.pack_into(self._rows, end - _UNMATCHED.size, *tricks)


def read_results(folders: Sequence[Path], all_versions: bool = False) -> Results:
    """Read the runs' games among their current fields, or those of `all_versions`."""
    stored = [StoredGames(folder, all_versions) for folder in folders]
    runs = [one.season.current if one.season else None for one in stored]
    collector, aliases = Collector(), row_names(runs)
    for one, names in zip(stored, aliases, strict=True):
        collector.add(one, names, last=one is stored[-1])
        one.warn_of_gaps()
        if not one.season and len(folders) > 1:
            logger.warning("%s has no run.json, so its bots are matched by name alone.", one.folder)
    if collector.repeats:
        logger.warning("%s in more than one run, counted once.", count(collector.repeats, "game"))
    return described(collector.results(), stored, aliases)


def described(
    results: Results, stored: Sequence[StoredGames], aliases: Sequence[dict[str, str]]
) -> Results:
    """Add to `results` what the runs say beside their games, once those have been read."""
    runs = [one.season.current for one in stored if one.season]
    labels: dict[str, str] = {}
    for one, names in zip(stored, aliases, strict=True):
        if one.season:
            labels |= one.season.earlier_labels()
            labels |= {names.get(name, name): label for name, label in one.season.labels.items()}
    results.runs, results.labels = runs, labels
    results.replays = [replay for one in stored for replay in one.journal.replays]
    results.set_aside = [match for one in stored for match in one.set_aside]
    results.planned_games = sum(one.planned for one in stored)
    results.hidden_games = sum(one.hidden for one in stored)
    if len(stored) == 1 and (season := stored[0].season):
        results.stages = stored[0].journal.stages
        results.is_of_a_ladder = stored[0].journal.is_of_a_ladder
        is_mixed = results.stages or (stored[0].all_versions and stored[0].journal.fields)
        results.even_by_design = not is_mixed and season.is_even_by_design()
    return results


def _variant_names(variants: list[tuple[str, Rules]]) -> list[str]:
    names = [name for name, _ in variants]
    for name in dict.fromkeys(name for name in names if names.count(name) > 1):
        logger.warning("'%s' has different rules in these runs, and they are shown apart.", name)
    return [
        f"{name}#{names[:at].count(name) + 1}" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]
