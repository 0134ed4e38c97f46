"""The user's own readings of one window, shared among the responses between them.

A reading comes with a response of ours, so the one that ends a silence includes what that response took. How much
that was is judged by the other stretches of the window, and a gain well above it came from elsewhere.
"""

from collections.abc import Sequence

from nazar_statusline.core.quota.stretches import Kind, Reading, Stretch, stretches_of
from nazar_statusline.core.sharing import share_out

_ROUNDING_POINTS = 1
_FEWEST_POINTS_FOR_A_SIZE = 10
_POINTS_A_STEP = 4  # of the steps on which the weights are tested; fewer would mostly test the rounding
_FEWEST_STEPS = 4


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
        self._stretches = stretches_of(origin, readings, times, weights, untimed)
        self._tick = 1.0 if all(reading.percent % 1 == 0 for reading in readings) else 0.1
        self.elsewhere = _take_out_use_elsewhere(self._stretches) if len(readings) > 1 else None
        self._local_points = sum(stretch.local_points for stretch in self._stretches)
        self._local_weight = sum(stretch.weight for stretch in self._stretches)

    @property
    def elsewhere_until(self) -> float | None:
        """When the last of the use from elsewhere was noticed."""
        return max((stretch.until for stretch in self._stretches if stretch.elsewhere), default=None)

    @property
    def weight_a_point(self) -> float | None:
        """The window's size, or None where the readings cannot tell."""
        if self._local_points < _FEWEST_POINTS_FOR_A_SIZE or not self._local_weight or self._has_untimed_work:
            return None
        return self._local_weight / self._local_points

    @property
    def points_a_weight(self) -> float | None:
        """The window's own rate, however few its points."""
        if self._local_points and self._local_weight:
            return self._local_points / self._local_weight
        return None

    def points(self) -> list[float]:
        """Return each response's points. One that no reading covers gets them at the window's rate.

        With no rate, or with work of unknown time, these are the weights, which still say who had which share.
        """
        rate = self.points_a_weight
        if rate is None or self._has_untimed_work:
            return list(self._weights)
        sharing = _Sharing(self._weights, rate, self._tick)
        for stretch in self._stretches:
            sharing.take(stretch)
        return sharing.finish(self._stretches[-1].end)

    def prediction_error(self) -> float | None:
        """Return by what fraction the weights miss a step of this meter, when they are scaled to its other steps."""
        steps = _steps(self._stretches)
        if len(steps) < _FEWEST_STEPS:
            return None
        all_points = sum(points for points, _ in steps)
        all_weight = sum(weight for _, weight in steps)
        misses = (abs(weight * (all_points - points) / (all_weight - weight) - points) for points, weight in steps)
        return sum(misses) / all_points


class _Sharing:
    """Goes through the stretches. In each the figure rises early, stands still, or rises."""

    def __init__(self, weights: Sequence[float], rate: float, tick: float) -> None:
        self._weights = weights
        self._tick = tick
        self._points = [rate * weight for weight in weights]
        self._still_from: int | None = None  # since that response the figure has stood still
        self._early = 0.0

    def take(self, stretch: Stretch) -> None:
        gain = stretch.local_points + self._early
        if not stretch.has_responses and self._still_from is None:
            self._rises_early(gain)
        elif not gain:
            self._stands_still(stretch)
        else:
            self._rises(gain, stretch)

    def _rises_early(self, gain: float) -> None:
        """Keep a gain for the next stretch: a reading can come just before its response is written down."""
        self._early = gain

    def _stands_still(self, stretch: Stretch) -> None:
        if self._still_from is None:
            self._still_from = stretch.first

    def _rises(self, gain: float, stretch: Stretch) -> None:
        """Share a gain. The responses before it that did not move the figure took less than one tick together."""
        still = slice(stretch.first if self._still_from is None else self._still_from, stretch.first)
        own = slice(stretch.first, stretch.end)
        of_the_still = gain
        if stretch.has_responses:
            by_weight, _ = share_out(gain, [sum(self._weights[still]), stretch.weight])
            of_the_still = min(self._tick, by_weight)
        self._give(of_the_still, still)
        self._give(gain - of_the_still, own)
        self._still_from = None
        self._early = 0

    def finish(self, end: int) -> list[float]:
        if self._still_from is not None:
            still = slice(self._still_from, end)
            self._give(min(self._tick, sum(self._points[still])), still)
        return self._points

    def _give(self, points: float, responses: slice) -> None:
        self._points[responses] = share_out(points, self._weights[responses])


def _steps(stretches: list[Stretch]) -> list[tuple[float, float]]:
    """Return the points and the weight of each run of stretches that has moved the figure far enough."""
    steps = []
    points = weight = 0.0
    for stretch in stretches:
        if stretch.is_timed and not stretch.elsewhere:
            points += stretch.points
            weight += stretch.weight
        if points >= _POINTS_A_STEP and weight:
            steps.append((points, weight))
            points = weight = 0
    return steps


def _take_out_use_elsewhere(stretches: list[Stretch]) -> float | None:
    """Mark the points that were gained while nothing of ours ran. Returns their sum, or None if there is no telling."""
    rate = _highest_local_rate([stretch for stretch in stretches if stretch.is_timed])
    is_in_doubt = False
    for stretch in stretches:
        can_be_judged = stretch.kind is Kind.SILENT and (rate is not None or not stretch.weight)
        if can_be_judged:
            own = (rate or 0) * stretch.weight
            if stretch.points > 2 * own + _ROUNDING_POINTS:
                stretch.elsewhere = stretch.points - own
        elif stretch.kind is not Kind.BUSY and stretch.points > _ROUNDING_POINTS:
            is_in_doubt = True  # the points may belong to the pause or to the work
    found = sum(stretch.elsewhere for stretch in stretches)
    if is_in_doubt and not found:
        return None
    return round(found, 1)


def _highest_local_rate(stretches: list[Stretch]) -> float | None:
    """Return the most points that a unit of weight can have taken. Any stretch may hold use from elsewhere."""
    working = [stretch for stretch in stretches if stretch.kind is not Kind.SILENT]
    if weight := sum(stretch.weight for stretch in working):
        return (sum(stretch.points for stretch in working) + _ROUNDING_POINTS) / weight
    bounds = [(stretch.points + _ROUNDING_POINTS) / stretch.weight for stretch in stretches if stretch.weight]
    if len(bounds) > 1:
        return min(bounds)
    return None
