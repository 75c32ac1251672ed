"""A Swiss system: each round pairs bots of equal score that have not met."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain, groupby, zip_longest

from arena.errors import UsageError
from arena.formats.base import Format, Pairing
from arena.formats.results import MatchResult, Rounds, record_text, results_by_bot
from arena.log.placings import Placing


class Swiss(Format):
    keys = ("rounds",)
    tie_breaks = (
        "A match won or a bye gives 1 point, and a level match a half. Ties go to the opponents' "
        "points (Buchholz), then to the trick lead, then to the higher seed. W3 is a win against "
        "the bot that came third."
    )

    @property
    def _most_rounds(self) -> int:
        return len(self.names) - 1 + len(self.names) % 2

    def check(self) -> None:
        if (self.stage.rounds or 0) > self._most_rounds:
            raise UsageError(
                f"{len(self.names)} bots cannot play {self.stage.rounds} rounds without a "
                f"rematch. Set `rounds` to {self._most_rounds} or fewer."
            )

    def next_round(self, rounds: Rounds) -> Iterable[Pairing]:
        from arena.formats.matching import best_pairs

        wanted = self.stage.rounds or math.ceil(math.log2(len(self.names)))
        if (left := min(wanted, self._most_rounds) - len(rounds)) <= 0:
            return []
        own, points = self._scores(rounds)
        # Within a score, the top half meets the bottom half: those are neighbours in this order.
        order: list[str] = []
        ranked = sorted(self.names, key=lambda name: -points[name])
        for _, equals in groupby(ranked, points.__getitem__):
            group = list(equals)
            if len(order) % 2:  # the odd one out of the score above meets this one's first
                order.append(group.pop(0))
            half = len(group) // 2
            order += filter(None, chain(*zip_longest(group[:half], group[half:])))
        met = {name: {result.second for result in own[name]} for name in order}
        may_rest = [name for name in order if len(own[name]) == len(rounds)]
        half_points = {name: int(2 * points[name]) for name in order}
        return [Pairing(*pair) for pair in best_pairs(order, half_points, met, may_rest, left)]

    def placings(self, rounds: Rounds) -> Sequence[Placing]:
        own, points = self._scores(rounds)
        byes = {name: len(rounds) - len(own[name]) for name in own}
        # A bye counts as an opponent with the bot's own score, so that it costs no tie.
        opponents = {
            name: sum(points[result.second] for result in own[name]) + byes[name] * points[name]
            for name in own
        }
        leads = {name: sum(result.lead for result in own[name]) for name in own}
        order = sorted(own, key=lambda name: (-points[name], -opponents[name], -leads[name]))
        places = {name: place for place, name in enumerate(order, 1)}

        def figures(name: str) -> dict[str, str]:
            by_round = (results_by_bot([name], results)[name] for results in rounds)
            cells = (
                f"{'LDW'[int(2 * _points(one[0]))]}{places[one[0].second]}" if one else "bye"
                for one in by_round
            )
            return {
                "points": f"{points[name]:.1f}",
                "Buchholz": f"{opponents[name]:.1f}",
                "lead": f"{leads[name]:+,}",
                "won-lost-drawn": record_text(own[name]),
                "rounds": " ".join(cell.ljust(max(3, len(f"W{len(own)}"))) for cell in cells),
            }

        return [Placing(places[name], name, figures(name)) for name in order]

    def _scores(self, rounds: Rounds) -> tuple[dict[str, list[MatchResult]], dict[str, float]]:
        own = results_by_bot(self.names, chain(*rounds))
        return own, {
            name: sum(map(_points, results)) + len(rounds) - len(results)
            for name, results in own.items()
        }


def _points(result: MatchResult) -> float:
    return 0.5 if result.wins == result.losses else float(result.wins > result.losses)
