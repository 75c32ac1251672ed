"""The ladder's ratings over time: noting them as they move, and reading one bot's."""

from datetime import timedelta
from itertools import groupby
from typing import Any

from django.db.models import Max
from django.utils import timezone

from arena.ranking.standings import Leaderboard, Standing
from arena.server.models import RatingPoint

_NO_RATING = {"mu": 0, "sigma": 0, "games": 0}
_STEPS = 300
"""The number of steps in a chart's time, of which each shows only its last rating."""


def rows_by_variant(board: Leaderboard) -> dict[str, list[Standing]]:
    """Return each table's rows, under the name that a `RatingPoint` has for it."""
    apart = board.variants if len(board.variants) > 1 else {}
    return {"": board.standings} | {name: table.standings for name, table in apart.items()}


class RatingRecorder:
    def __init__(self) -> None:
        groups = RatingPoint.objects.values("bot", "variant")
        latest = RatingPoint.objects.filter(pk__in=groups.annotate(last=Max("pk")).values("last"))
        self._points = {(one.bot, one.variant): one for one in latest}

    def note(self, board: Leaderboard) -> None:
        """Store each rating that has moved, and an end for each that is no longer on the board."""
        now, tables = timezone.now(), rows_by_variant(board)
        rows = {(row.name, variant): row for variant, own in tables.items() for row in own}
        points = [
            RatingPoint(
                bot=bot,
                variant=variant,
                time=now,
                version=row.version,
                mu=row.mu,
                sigma=row.sigma,
                games=row.games,
            )
            for (bot, variant), row in rows.items()
            if _has_moved(row, self._points.get((bot, variant)))
        ]
        points += [
            RatingPoint(bot=bot, variant=variant, time=now, version=last.version, **_NO_RATING)
            for (bot, variant), last in self._points.items()
            if last.games and (bot, variant) not in rows
        ]
        RatingPoint.objects.bulk_create(points)
        self._points |= {(point.bot, point.variant): point for point in points}


def chart_points(bot: str, variant: str) -> list[dict[str, Any]]:
    """Return a bot's ratings in order. Each stretch of a version keeps its first and its last."""
    own = RatingPoint.objects.filter(bot=bot, variant=variant).order_by("pk")
    points = [
        point | {"time": point["time"].timestamp()}
        for point in own.values("time", "version", "mu", "sigma", "games")
    ]
    if any(point["version"] for point in points):  # the others are of a house bot of that name
        points = [point for point in points if point["version"]]
    if len(points) <= _STEPS:
        return points
    step, kept = (points[-1]["time"] - points[0]["time"]) / _STEPS or 1, []
    for _, stretch in groupby(points, lambda point: (point["version"], not point["games"])):
        first, *rest = stretch
        kept += [first, *{point["time"] // step: point for point in rest}.values()]
    return kept


def _has_moved(row: Standing, last: RatingPoint | None) -> bool:
    if last is None or last.version != row.version or row.games >= 1.25 * last.games:
        return True
    return bool(abs(row.mu - last.mu) > 0.2 and timezone.now() - last.time > timedelta(minutes=2))
