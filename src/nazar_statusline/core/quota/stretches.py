"""A window cut into stretches, each from one reading to the next, with the responses that fell within it.

It is not published whether a response's own use shows in its reading, or only in the next. The first is assumed,
unless the window's readings fit the second clearly better.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

_SILENCE_SECONDS = 300
_EDGE_SECONDS = 90  # a response this near to a reading is one that it came with
_FEWEST_READINGS_FOR_A_LAG = 12
_CLEARLY_BETTER = 0.7


class Reading(NamedTuple):
    time: float
    percent: float
    session: str | None = None
    is_refusal: bool = False


class Kind(Enum):
    BUSY = auto()  # our work went on all through it
    SILENT = auto()  # a pause, with work only at its ends
    MIXED = auto()  # a pause, and work within it that brought no reading


@dataclass(slots=True)
class Stretch:
    """Its responses are those from place `first` up to `end`. Unless it `is_timed`, one may have built up earlier."""

    kind: Kind
    until: float
    first: int
    end: int
    points: float
    weight: float
    is_timed: bool
    elsewhere: float = 0

    @property
    def local_points(self) -> float:
        return self.points - self.elsewhere

    @property
    def has_responses(self) -> bool:
        return self.first < self.end


def stretches_of(
    origin: Reading,
    readings: Sequence[Reading],
    times: Sequence[float],
    weights: Sequence[float],
    untimed: Sequence[int],
) -> list[Stretch]:
    at_once = _cut(origin, readings, times, weights, untimed)
    if len(readings) < _FEWEST_READINGS_FOR_A_LAG:
        return at_once
    lagging = _cut(origin, _before_their_responses(origin, readings, times), times, weights, untimed)
    return lagging if _misfit(lagging) < _CLEARLY_BETTER * _misfit(at_once) else at_once


def _cut(
    origin: Reading,
    readings: Sequence[Reading],
    times: Sequence[float],
    weights: Sequence[float],
    untimed: Sequence[int],
) -> list[Stretch]:
    found = []
    highest = origin.percent
    for earlier, later in pairwise([origin, *readings]):
        first = bisect_right(times, earlier.time)
        end = bisect_right(times, later.time)
        kind = _kind_of(earlier.time, times[first:end], later.time)
        points = max(0, later.percent - highest)
        is_timed = not untimed or not any(first <= place < end for place in untimed)
        found.append(Stretch(kind, later.time, first, end, points, sum(weights[first:end]), is_timed))
        highest = max(highest, later.percent)
    return found


def _kind_of(start: float, responses: Sequence[float], end: float) -> Kind:
    if end - start < _SILENCE_SECONDS:
        return Kind.BUSY
    if all(after - before < _SILENCE_SECONDS for before, after in pairwise([start, *responses, end])):
        return Kind.BUSY
    if any(start + _EDGE_SECONDS < moment < end - _EDGE_SECONDS for moment in responses):
        return Kind.MIXED
    return Kind.SILENT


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


def _misfit(stretches: list[Stretch]) -> float:
    """Return the points by which the stretches differ from one rate for all."""
    rate = sum(stretch.points for stretch in stretches) / (sum(stretch.weight for stretch in stretches) or 1)
    return sum(abs(stretch.points - rate * stretch.weight) for stretch in stretches)
