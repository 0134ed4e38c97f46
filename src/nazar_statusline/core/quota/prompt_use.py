"""What one prompt, with its subagents, has taken of the five-hour window, which other work moves too."""

from __future__ import annotations

from nazar_statusline.core import formats, quota

_SILENCE_SECONDS = 5 * formats.MINUTE
_ROUNDING_POINTS = 1
_MARGIN = 2  # for how far the points of a dollar differ between requests


class Spending:
    """One or more responses of a piece of work, with the reading that came with them.

    `work` is None in another client.
    """

    def __init__(self, time: float, work: str | None, dollars: float, percent: float, resets_at: float) -> None:
        self.time = time
        self.work = work
        self.dollars = dollars
        self.percent = percent
        self.resets_at = resets_at


class _Rise:
    """The points that came with some spending. Unless it `is_watched`, unseen work may have gone before."""

    def __init__(self, spending: Spending, points: float | None, is_watched: bool, is_after_silence: bool) -> None:
        self.spending = spending
        self.points = points
        self.is_watched = is_watched
        self.is_after_silence = is_after_silence


def points_of(work: str, spendings: list[Spending], is_finished: bool = False) -> float:
    """Return the points of a piece of work: each rise of the figure belongs to the response that brought it.

    A first response also brings all that was used elsewhere before it, so it gets what its dollars make likely.
    Beside other work, the share by dollars is the most that it gets. A doubt trips no fuse.
    """
    rises = _rises(sorted(spendings, key=lambda spending: spending.time))
    own = [rise for rise in rises if rise.spending.work == work]
    if not own:
        return 0
    watched = [rise for rise in rises if rise.is_watched and rise.spending.work is not None]
    rate = _Rate(watched, is_finished)
    by_readings = sum(map(rate.points_of, own))
    meanwhile = [rise for rise in rises if own[0].spending.time <= rise.spending.time <= own[-1].spending.time]
    all_dollars = sum(rise.spending.dollars for rise in meanwhile)
    if not all_dollars:
        return by_readings
    share = sum(rise.spending.dollars for rise in own) / all_dollars
    return min(by_readings, share * sum(map(rate.points_of, meanwhile)))


def _rises(spendings: list[Spending]) -> list[_Rise]:
    rises = []
    begun: set[str | None] = {None}
    earlier: Spending | None = None
    highest = 0.0
    for spending in spendings:
        if earlier and spending.resets_at < earlier.resets_at - quota.SAME_RESET_SECONDS:
            continue  # a slow response, from before the reset
        if earlier and not quota.same_reset(spending.resets_at, earlier.resets_at):
            highest = 0
        points = max(0, spending.percent - highest) if earlier else None
        is_after_silence = earlier is None or spending.time - earlier.time >= _SILENCE_SECONDS
        rises.append(_Rise(spending, points, spending.work in begun and not is_after_silence, is_after_silence))
        begun.add(spending.work)
        highest = max(highest, spending.percent)
        earlier = spending
    return rises


class _Rate:
    """The points of a dollar, by the rises that this client has watched."""

    def __init__(self, watched: list[_Rise], is_finished: bool) -> None:
        self._points = sum(rise.points or 0 for rise in watched)
        self._dollars = sum(rise.spending.dollars for rise in watched)
        self._is_finished = is_finished

    def points_of(self, rise: _Rise) -> float:
        if rise.is_watched:
            return rise.points or 0
        if not self._dollars:  # the next response will tell. If none is to come, a reading just before has to do
            return (rise.points or 0) if self._is_finished and not rise.is_after_silence else 0
        likely = rise.spending.dollars * self._points / self._dollars
        if rise.points is None:
            return min(likely, rise.spending.percent)
        most = _MARGIN * rise.spending.dollars * (self._points + _ROUNDING_POINTS) / self._dollars
        return rise.points if rise.points <= most else likely
