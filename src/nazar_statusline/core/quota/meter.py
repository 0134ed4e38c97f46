"""The user's own readings of one window, shared among the responses between them.

A reading comes with a response of ours, so the one that ends a silence includes what that response took. How much
that was is judged by the other stretches of the window, and a gain well above it came from elsewhere.

It is not published whether a response's own use shows in its reading, or only in the next. The first is assumed,
unless the window's readings fit the second clearly better.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from nazar_statusline.core.sharing import share_out

_SILENCE_SECONDS = 300
_EDGE_SECONDS = 90  # a response this near to a reading is one that it came with
_ROUNDING_POINTS = 1
_FEWEST_POINTS_FOR_A_SIZE = 10
_POINTS_A_STEP = 4  # of the steps on which the weights are tested; fewer would mostly test the rounding
_FEWEST_STEPS = 4
_FEWEST_READINGS_FOR_A_LAG = 12
_CLEARLY_BETTER = 0.7


class Reading(NamedTuple):
    time: float
    percent: float
    session: str | None = None
    is_refusal: bool = False


@dataclass(slots=True)
class _Stretch:
    """The time from one reading to the next. Its responses are those from place `first` up to `end`."""

    until: float
    first: int
    end: int
    points: float
    weight: float
    has_a_pause: bool
    is_silent: bool
    is_timed: bool
    elsewhere: float = 0

    @property
    def local_points(self) -> float:
        return self.points - self.elsewhere


class Meter:
    """The readings of one window, set against its responses.

    `times` and `weights` are those of the responses, in order. `origin` is the figure that the readings rise from.

    `untimed` are the places of amounts that may have built up at any time before theirs.
    """

    def __init__(
        self,
        origin: Reading,
        readings: Sequence[Reading],
        times: Sequence[float],
        weights: Sequence[float],
        untimed: Sequence[int] = (),
    ) -> None:
        self._weights = weights
        self._has_untimed_work = bool(untimed)
        self._stretches = _stretches(origin, readings, times, weights, untimed)
        if len(readings) >= _FEWEST_READINGS_FOR_A_LAG:
            lagging = _stretches(origin, _before_their_responses(origin, readings, times), times, weights, untimed)
            if _misfit(lagging) < _CLEARLY_BETTER * _misfit(self._stretches):
                self._stretches = lagging
        if all(reading.percent % 1 == 0 for reading in readings):
            self._tick = 1.0
        else:
            self._tick = 0.1
        if len(readings) > 1:
            self.elsewhere = self._find_use_elsewhere()
        else:
            self.elsewhere = None

    @property
    def elsewhere_until(self) -> float | None:
        """When the last of the use from elsewhere was noticed."""
        return max((stretch.until for stretch in self._stretches if stretch.elsewhere), default=None)

    @property
    def weight_a_point(self) -> float | None:
        """The work that one point bought, or None where the readings cannot tell."""
        points = sum(stretch.local_points for stretch in self._stretches)
        weight = sum(stretch.weight for stretch in self._stretches)
        if points < _FEWEST_POINTS_FOR_A_SIZE or not weight or self._has_untimed_work:
            return None
        return weight / points

    @property
    def points_a_weight(self) -> float | None:
        """The window's own rate, however few its points."""
        points = sum(stretch.local_points for stretch in self._stretches)
        weight = sum(stretch.weight for stretch in self._stretches)
        if points and weight:
            return points / weight
        return None

    def points(self) -> list[float]:
        """Return each response's points. One that no reading covers gets them at the window's rate.

        With no rate, or with work of unknown time, these are the weights, which still say who had which share.
        """
        rate = self.points_a_weight
        if rate is None or self._has_untimed_work:
            return list(self._weights)
        points = [rate * weight for weight in self._weights]
        flat_from = None  # since that response the figure has stood still
        unclaimed = 0.0  # a reading can come just before its response is written down
        for stretch in self._stretches:
            gain = stretch.local_points + unclaimed
            if stretch.first == stretch.end and flat_from is None:
                unclaimed = gain
            elif not gain:
                flat_from = stretch.first if flat_from is None else flat_from
            else:
                self._share(points, gain, stretch.first if flat_from is None else flat_from, stretch)
                flat_from = None
                unclaimed = 0
        if flat_from is not None:
            flat = slice(flat_from, self._stretches[-1].end)
            points[flat] = share_out(min(self._tick, sum(points[flat])), self._weights[flat])
        return points

    def _share(self, points: list[float], gain: float, flat_from: int, stretch: _Stretch) -> None:
        """Share a gain. The responses before it that did not move the figure took less than one tick together."""
        flat = slice(flat_from, stretch.first)
        own = slice(stretch.first, stretch.end)
        of_the_flat = gain
        if own.start < own.stop:
            of_the_flat = min(self._tick, share_out(gain, [sum(self._weights[flat]), stretch.weight])[0])
        points[flat] = share_out(of_the_flat, self._weights[flat])
        points[own] = share_out(gain - of_the_flat, self._weights[own])

    def prediction_error(self) -> float | None:
        """Return by what fraction the weights miss a step of this meter, when they are scaled to its other steps."""
        steps = self._steps()
        if len(steps) < _FEWEST_STEPS:
            return None
        all_points = sum(points for points, _ in steps)
        all_weight = sum(weight for _, weight in steps)
        misses = (abs(weight * (all_points - points) / (all_weight - weight) - points) for points, weight in steps)
        return sum(misses) / all_points

    def _steps(self) -> list[tuple[float, float]]:
        """Return the points and the weight of each run of stretches that has moved the figure far enough."""
        steps = []
        points = weight = 0.0
        for stretch in self._stretches:
            if stretch.is_timed and not stretch.elsewhere:
                points += stretch.points
                weight += stretch.weight
            if points >= _POINTS_A_STEP and weight:
                steps.append((points, weight))
                points = weight = 0
        return steps

    def _find_use_elsewhere(self) -> float | None:
        """Return the points that were gained while nothing ran here, or None if the readings cannot tell."""
        rate = _highest_local_rate([stretch for stretch in self._stretches if stretch.is_timed])
        is_in_doubt = False
        for stretch in self._stretches:
            if stretch.is_silent and (rate is not None or not stretch.weight):
                own = (rate or 0) * stretch.weight
                if stretch.points > 2 * own + _ROUNDING_POINTS:
                    stretch.elsewhere = stretch.points - own
            elif stretch.has_a_pause and stretch.points > _ROUNDING_POINTS:
                is_in_doubt = True  # there is no telling whether the points belong to the pause or to the work
        found = sum(stretch.elsewhere for stretch in self._stretches)
        if is_in_doubt and not found:
            return None
        return round(found, 1)


def _stretches(
    origin: Reading,
    readings: Sequence[Reading],
    times: Sequence[float],
    weights: Sequence[float],
    untimed: Sequence[int],
) -> list[_Stretch]:
    found = []
    highest = origin.percent
    for earlier, later in pairwise([origin, *readings]):
        first = bisect_right(times, earlier.time)
        end = bisect_right(times, later.time)
        has_a_pause = is_silent = False
        if later.time - earlier.time >= _SILENCE_SECONDS:
            moments = [earlier.time, *times[first:end], later.time]
            has_a_pause = any(after - before >= _SILENCE_SECONDS for before, after in pairwise(moments))
            has_work_within = any(earlier.time + _EDGE_SECONDS < one < later.time - _EDGE_SECONDS for one in moments)
            is_silent = has_a_pause and not has_work_within
        is_timed = not untimed or not any(first <= place < end for place in untimed)
        points = max(0, later.percent - highest)
        found.append(
            _Stretch(later.time, first, end, points, sum(weights[first:end]), has_a_pause, is_silent, is_timed)
        )
        highest = max(highest, later.percent)
    return found


def _before_their_responses(origin: Reading, readings: Sequence[Reading], times: Sequence[float]) -> list[Reading]:
    """Return the readings, each moved to just before the response that it came with. A refusal came with none."""
    moved = []
    latest = origin.time
    for reading in readings:
        place = bisect_right(times, reading.time)
        moment = reading.time
        if place and not reading.is_refusal:
            moment = math.nextafter(times[place - 1], 0)
        latest = max(latest, moment)
        moved.append(Reading(latest, reading.percent))
    return moved


def _misfit(stretches: list[_Stretch]) -> float:
    """Return the points by which the stretches differ from one rate for all."""
    rate = sum(one.points for one in stretches) / (sum(one.weight for one in stretches) or 1)
    return sum(abs(one.points - rate * one.weight) for one in stretches)


def _highest_local_rate(stretches: list[_Stretch]) -> float | None:
    """Return the most points that a unit of weight can have taken. Any stretch may hold use from elsewhere."""
    busy = [one for one in stretches if not one.is_silent]
    if busy_weight := sum(one.weight for one in busy):
        return (sum(one.points for one in busy) + _ROUNDING_POINTS) / busy_weight
    bounds = [(one.points + _ROUNDING_POINTS) / one.weight for one in stretches if one.weight]
    if len(bounds) > 1:
        return min(bounds)
    return None
