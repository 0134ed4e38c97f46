"""The points that a window gained while nothing ran on this machine: on the web, or on another computer.

A reading comes with a response of ours, so the one that ends a silence includes what that response took. How much
that was is judged by the other stretches of the window, and a gain only counts if it is well above it.
"""

from __future__ import annotations

from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

_SILENCE_SECONDS = 300
_EDGE_SECONDS = 90  # a response this near to a reading is one that it came with
_ROUNDING_POINTS = 1


class Use(NamedTuple):
    """Without a transcript, a session's first cost may have built up at any time before we saw it."""

    time: float
    weight: float
    is_timed: bool = True


class _Stretch(NamedTuple):
    """From one reading to the next."""

    points: float
    weight: float
    is_silent: bool
    has_a_pause: bool
    is_timed: bool


def points_elsewhere(start: float, readings: list[tuple[float, float]], uses: list[Use]) -> float | None:
    """`readings` are times and percentages, in order, as `uses` are. None if they cannot tell."""
    stretches = _stretches(start, readings, uses)
    rate = _points_a_weight([stretch for stretch in stretches if stretch.is_timed])
    if len(readings) < 2:
        return None

    def can_tell(stretch: _Stretch) -> bool:
        return stretch.is_silent and (rate is not None or not stretch.weight)

    found = 0.0
    for stretch in filter(can_tell, stretches):
        own = (rate or 0) * stretch.weight
        if stretch.points > 2 * own + _ROUNDING_POINTS:
            found += stretch.points - own
    # With a pause and a run that left no reading, there is no telling which of the two the points belong to.
    is_in_doubt = any(one.has_a_pause and not can_tell(one) and one.points > _ROUNDING_POINTS for one in stretches)
    return None if is_in_doubt and not found else round(found, 1)


def _stretches(start: float, readings: list[tuple[float, float]], uses: list[Use]) -> list[_Stretch]:
    times, found, highest = [use.time for use in uses], [], 0.0
    for (begin, _), (end, percent) in pairwise([(start, 0.0), *readings]):
        within = uses[bisect_right(times, begin) : bisect_right(times, end)]
        moments = [begin, *(use.time for use in within), end]
        has_a_pause = any(later - earlier >= _SILENCE_SECONDS for earlier, later in pairwise(moments))
        is_silent = has_a_pause and not any(begin + _EDGE_SECONDS < one < end - _EDGE_SECONDS for one in moments)
        weight, is_timed = sum(use.weight for use in within), all(use.is_timed for use in within)
        found.append(_Stretch(max(0, percent - highest), weight, is_silent, has_a_pause, is_timed))
        highest = max(highest, percent)
    return found


def _points_a_weight(stretches: list[_Stretch]) -> float | None:
    """At most. Any stretch may hold use from elsewhere, so each gives an upper bound."""
    busy = [one for one in stretches if not one.is_silent]
    if busy_weight := sum(one.weight for one in busy):
        return (sum(one.points for one in busy) + _ROUNDING_POINTS) / busy_weight
    bounds = [(one.points + _ROUNDING_POINTS) / one.weight for one in stretches if one.weight]
    return min(bounds) if len(bounds) > 1 else None
