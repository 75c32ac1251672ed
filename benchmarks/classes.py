"""Classes of real bots, from whose deals any number of classic games can be put together.

A styled bot ignores the score, so a game is a run of deals that were each played alone. That gives
a truth far sharper than replaying whole games could.
"""

import itertools
from pathlib import Path

import numpy as np

from arena import GameLog, GameRecord, Rules, Stage
from arena.formats.adaptive import Adaptive
from arena.ranking.credit import credit
from arena.ranking.ratings import CheckedSystem
from arena.ranking.results import Collector
from arena.ranking.standings import Table
from arena.ranking.systems import trueskill
from tests.support.formats import played

SIZE, DEALS = 20, 1500
NAMES = [f"s{number:02}" for number in range(SIZE)]
PAIRS = list(itertools.combinations(range(SIZE), 2))
TRUTH_PAIRS = 50_000
_MOST_DEALS = 14
_ROW = Collector().results().games.dtype
_CREDITS = np.array(
    [
        credit(GameRecord(1, 0, 0, "", Rules(), ("", ""), (), (lead, 0), None, None, (0, 0)), 0)
        for lead in (*range(100), *range(-100, 0))
    ]
)


def play_deals(arena, number):
    """Return the dealer's tricks, by dealer, other bot and deal."""
    path = str(Path(__file__).with_name("styled.py"))
    bots = [
        {"name": name, "path": path, "options": {"style": SIZE * number + at}}
        for at, name in enumerate(NAMES)
    ]
    settings = {"variants": ["one-deal"], "cards": "shared", "sandbox": "none", "workers": 2}
    config = arena.config(bots, games=2 * DEALS, seed=number, **settings)
    arena("run", config, "--out", out := f"class-{number}")
    tricks = np.zeros((SIZE, SIZE, DEALS), np.int16)
    for game in GameLog(arena.folder / out):
        assert not game.fault
        seat = game.deals[0].dealer
        dealer, other = (NAMES.index(game.players[at]) for at in (seat, 1 - seat))
        tricks[dealer, other, game.pair] = game.score[seat]
    return tricks


class Class:
    """Twenty bots, with each one's true share of games and margin against the field."""

    def __init__(self, tricks):
        self._tricks, rng = tricks, np.random.default_rng(0)
        won, lead, deals = np.zeros((3, SIZE, SIZE))
        for a, b in PAIRS:
            rows = self.games(np.full(TRUTH_PAIRS, a), b, self.cards(rng, TRUTH_PAIRS))
            own, other = (rows[f"score{seat}"] - rows[f"unmatched{seat}"] for seat in (0, 1))
            won[a, b] = np.mean(rows["winner"] == 0)
            won[b, a] = 1 - won[a, b]
            lead[a, b], lead[b, a] = (own - other).sum(), (other - own).sum()
            deals[a, b] = deals[b, a] = (own + other).sum() / 12
        self.shares = won.sum(axis=1) / (SIZE - 1)
        self.margins = lead.sum(axis=1) / deals.sum(axis=1)

    def cards(self, rng, pairs):
        return rng.integers(self._tricks.shape[2], size=(pairs, _MOST_DEALS))

    def games(self, first, second, cards, clusters=0):
        """Return the rows of a mirrored pair for each line of `cards`, all from `first`'s side."""
        a, b = (np.reshape(one, (-1, 1)) for one in (first, second))
        dealing, leading = self._tricks[a, b, cards], 12 - self._tricks[b, a, cards]
        deals = np.arange(1, _MOST_DEALS + 1)
        own = np.stack([np.where(deals % 2 == turn, dealing, leading) for turn in (0, 1)]).cumsum(2)
        other = 12 * deals - own
        is_over = (np.maximum(own, other) >= 50) & (own != other) | (deals == _MOST_DEALS)
        last = is_over.argmax(axis=2)[..., None]
        rows = np.zeros((2, len(cards)), _ROW)
        for seat, totals in enumerate((own, other)):
            rows[f"score{seat}"] = score = np.take_along_axis(totals, last, 2)[..., 0]
            matched = np.take_along_axis(totals, last.min(axis=0, keepdims=True), 2)[..., 0]
            rows[f"unmatched{seat}"] = score - matched
        lead = rows["score0"] - rows["score1"]
        rows["winner"], rows["credit"] = np.where(lead, lead < 0, -1), _CREDITS[lead]
        rows["bot0"], rows["bot1"], rows["cluster"] = first, second, clusters
        rows["fault"], rows["per_pile"], rows["target"] = -1, 3, 50
        return rows.ravel()

    def round_robin(self, rng, games, cards):
        pairs = games // 2 // len(PAIRS)
        first, second = np.repeat(PAIRS, pairs, axis=0).T
        clusters = np.arange(len(first)) % (pairs if cards == "shared" else len(first))
        return self.games(first, second, self.cards(rng, clusters.max() + 1)[clusters], clusters)

    def adaptive(self, rng, budget, evidence="tricks"):
        matches, order = [], rng.permutation(NAMES).tolist()

        def result(first, second, games):
            clusters = rng.integers(2**62, size=games // 2)
            at = NAMES.index(first), NAMES.index(second)
            matches.append(rows := self.games(*at, self.cards(rng, games // 2), clusters))
            wins, losses = (int(np.sum(rows["winner"] == seat)) for seat in (0, 1))
            lead, half = rows["score0"] - rows["score1"], games // 2
            credited = float(rows["credit"].sum()) if evidence == "tricks" else None
            mirrored = not (lead[:half] + lead[half:]).any()
            return wins, losses, games - wins - losses, int(lead.sum()), mirrored, credited

        played(Adaptive(order, Stage(games=Adaptive.default_games, budget=budget)), result)
        return np.concatenate(matches)

    def misordered(self, table):
        """Count the pairs in the wrong order. Two bots that share a rank count as half."""
        ranks = np.array([row.rank for row in sorted(table.standings, key=lambda row: row.name)])
        better = self.shares[:, None] > self.shares
        return (better * (1 + np.sign(ranks[:, None] - ranks)) / 2).sum()


def table_of(rows, evidence="tricks"):
    return Table(NAMES, rows, CheckedSystem("trueskill", trueskill), evidence)
