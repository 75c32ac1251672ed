"""Cutting a schedule into batches. Nothing here depends on the number of workers."""

from collections.abc import Collection, Iterator, Sequence

from arena.plugins.extensions import Extensions
from arena.tournament.config.model import Config, Variant
from arena.tournament.entrants import Entrant
from arena.tournament.schedules import pairings
from arena.tournament.tasks import Batch

# Long enough to pay for starting two processes, short enough to share out evenly.
_FEWEST_PAIRS, _MOST_PAIRS = 25, 250


class Plan:
    def __init__(self, config: Config, entrants: Sequence[Entrant], extensions: Extensions) -> None:
        self._config = config
        self._entrants = {entrant.name: entrant for entrant in entrants}
        # Over all the config's bots, so that one left out does not make another the challenger.
        names = [bot.name for bot in config.bots]
        self._matches: list[tuple[Variant, tuple[str, str]]] = [
            (variant, pairing)
            for pairing in pairings(extensions, config.schedule, names, config.challengers)
            for variant in config.variants
            if self._entrants.keys() >= set(pairing)
        ]
        self.games = len(self._matches) * config.games

    def batches(self, played: Collection[int], block: int | None = None) -> Iterator[Batch]:
        """The games not yet played. Matches advance together, so a part-run is a fair sample."""
        config = self._config
        assert config.seed is not None
        pairs = config.games // 2
        block = block or min(max(pairs // 8, _FEWEST_PAIRS), _MOST_PAIRS)
        for first in range(0, pairs, block):
            for number, (variant, names) in enumerate(self._matches):
                for side in (0, 1):
                    games = tuple(
                        (game_id, pair)
                        for pair in range(first, min(first + block, pairs))
                        if (game_id := number * config.games + 2 * pair + side) not in played
                    )
                    seated = self._entrants[names[side]], self._entrants[names[1 - side]]
                    if games:
                        yield Batch(seated, config.limits, variant, config.seed, games)
