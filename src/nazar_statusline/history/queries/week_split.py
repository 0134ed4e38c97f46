"""A week's window by day and by project."""

import time
from typing import NamedTuple

from nazar_statusline.core.quota.work_days import days_between
from nazar_statusline.history.queries.quota_windows import PastWindow
from nazar_statusline.history.queries.scope import local_day

_ROUNDING_POINTS = 1


class Day(NamedTuple):
    date: str
    points: float | None


def days_of(window: PastWindow, shares: dict[str, float]) -> list[Day]:
    """Return what the figure gained on each local day so far. `shares` are those of the work, by date.

    What it had reached by the first reading is shared among the days until then, if their work is known.
    """
    readings = sorted(window.readings, key=lambda reading: reading.time)
    parts = days_between(window.start, min(window.end, time.time()))
    found = []
    highest = 0.0
    for place, (since, until, _) in enumerate(parts):
        is_last = place == len(parts) - 1
        own = [one.percent for one in readings if (not place or since <= one.time) and (is_last or one.time < until)]
        following = next((one.percent for one in readings if one.time >= until), highest)
        if own:
            found.append(Day(local_day(since), max(0, max(own) - highest)))
            highest = max(highest, *own)
        else:
            is_idle = bool(readings) and following - highest <= _ROUNDING_POINTS and local_day(since) not in shares
            found.append(Day(local_day(since), 0 if is_idle else None))
    if readings and readings[0].percent > _ROUNDING_POINTS and found and local_day(readings[0].time) > found[0].date:
        found = _with_the_first_shared(found, local_day(readings[0].time), shares)
    return [Day(date, points and round(points, 6)) for date, points in found]


def _with_the_first_shared(days: list[Day], first_read_on: str, shares: dict[str, float]) -> list[Day]:
    unread = [day for day in days if day.date <= first_read_on]
    weights = [shares.get(day.date, 0) for day in unread]
    if any(weights[:-1]):
        points = [(unread[-1].points or 0) * weight / sum(weights) for weight in weights]
        return [Day(day.date, own) for day, own in zip(unread, points, strict=True)] + days[len(unread) :]
    return [Day(day.date, None) for day in unread] + days[len(unread) :]
