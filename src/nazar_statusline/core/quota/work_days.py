"""The time on a user's work days, in local time. A day counts as 1 however long a change of the clocks makes it."""

from __future__ import annotations

import time

from nazar_statusline.core.formats import DAY

EVERY_DAY = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_MOST_DAYS = 9  # a week, with a part of a day at each end


def bounds_of_day(moment: float) -> tuple[float, float]:
    year, month, day = time.localtime(moment)[:3]
    return time.mktime((year, month, day, 0, 0, 0, 0, 0, -1)), time.mktime((year, month, day + 1, 0, 0, 0, 0, 0, -1))


def is_work_day(moment: float, work_days: list[str]) -> bool:
    return EVERY_DAY[time.localtime(moment).tm_wday] in work_days


def days_between(start: float, end: float) -> list[tuple[float, float, float]]:
    """Return the start and the end of each day's part of the period, and the length of that whole day."""
    parts: list[tuple[float, float, float]] = []
    while start < end and len(parts) < _MOST_DAYS:
        midnight, next_midnight = bounds_of_day(start)
        next_midnight = max(next_midnight, start + 1)
        parts.append((start, min(end, next_midnight), next_midnight - midnight or DAY))
        start = next_midnight
    return parts


def work_between(start: float, end: float, work_days: list[str]) -> float:
    parts = days_between(start, end)
    return sum((until - since) / length for since, until, length in parts if is_work_day(since, work_days))


def moment_after(work: float, start: float, end: float, work_days: list[str]) -> float | None:
    """Return when so many days of work have passed since `start`, or None if `end` comes first."""
    for since, until, length in days_between(start, end):
        if is_work_day(since, work_days):
            if since + work * length < until:
                return since + work * length
            work -= (until - since) / length
    return None
