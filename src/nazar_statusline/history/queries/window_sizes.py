"""Has the limit changed? A window's size is the work that one point bought, as a ratio to this user's median."""

import math
import statistics
from functools import cached_property
from typing import NamedTuple

from nazar_statusline.core import quota
from nazar_statusline.core.change import change_of_level
from nazar_statusline.core.formats import DAY
from nazar_statusline.history.database import Database
from nazar_statusline.history.kept_answers import kept
from nazar_statusline.history.queries.quota_windows import PastWindow, latest_window, windows_in
from nazar_statusline.history.queries.scope import Scope
from nazar_statusline.history.queries.window_work import WindowWork

_USUAL_WINDOWS = 20
_DAYS_LOOKED_BACK = (5, 10, 20, 40, 80)
_FEWEST_WINDOWS = 3
_MOST_WINDOWS_FOR_A_CHANGE = 300
_SMALLEST_CHANGE = 1.5  # no weights predict the meter better than to about a fifth
_SMALLEST_LASTING_CHANGE = 1.4
_DEVIATIONS = 4.5  # of the median kind, which makes three standard ones


class LimitChange(NamedTuple):
    """`size` is that of the windows `since` a time, against those before."""

    can_be_told: bool
    looked_from: float = 0
    since: float | None = None
    size: float = 1


class WindowSizes:
    """The sizes of one account's five-hour windows. The median is that of the latest 20 whose readings can tell."""

    def __init__(self, database: Database, account: str) -> None:
        self._database = database
        self._account = account
        self._weights: dict[float, float | None] = {}

    def remember(self, window: PastWindow, weight_a_point: float) -> None:
        """Take the work that a point bought from a caller who has it, which spares reading the window again."""
        self._weights[window.end] = weight_a_point

    def size(self, window: PastWindow) -> float | None:
        weight = self.weight_a_point(window)
        if weight is None or len(self._usual) < _FEWEST_WINDOWS:
            return None
        return weight / statistics.median(self._usual.values())

    def is_unusual(self, window: PastWindow) -> bool:
        """Return whether the window lies far outside the spread of the others."""
        weight = self.weight_a_point(window)
        others = [math.log(one) for end, one in self._usual.items() if not quota.same_reset(end, window.end)]
        if weight is None or len(others) < _FEWEST_WINDOWS:
            return False
        middle = statistics.median(others)
        spread = statistics.median(abs(one - middle) for one in others)
        return abs(math.log(weight) - middle) > max(math.log(_SMALLEST_CHANGE), _DEVIATIONS * spread)

    def change(self) -> LimitChange:
        """Return the last lasting change of size, whatever period is being looked at."""
        latest = latest_window(self._database, self._account, quota.FIVE_HOUR, [])
        if latest is None:
            return LimitChange(can_be_told=False)
        scope = Scope(latest.end - _DAYS_LOOKED_BACK[-1] * DAY, latest.end, self._account)
        windows = windows_in(self._database, scope, quota.FIVE_HOUR)[-_MOST_WINDOWS_FOR_A_CHANGE:]
        sized = [(window.start, weight) for window in windows if (weight := self.weight_a_point(window))]
        if len(sized) < 2 * _FEWEST_WINDOWS:
            return LimitChange(can_be_told=False)
        starts, weights = zip(*sized, strict=True)
        if found := change_of_level(weights, _FEWEST_WINDOWS, _SMALLEST_LASTING_CHANGE):
            place, size = found
            return LimitChange(True, starts[0], starts[place], size)
        return LimitChange(True, starts[0])

    def weight_a_point(self, window: PastWindow) -> float | None:
        def work_out() -> float:
            return WindowWork(self._database, window.since_last_fall()).meter.weight_a_point or 0.0

        if window.end not in self._weights:
            question = "size", window.account, window.readings[-1:]
            self._weights[window.end] = kept(self._database, question, window.end, float, work_out) or None
        return self._weights[window.end]

    @cached_property
    def _usual(self) -> dict[float, float]:
        """The work that a point bought lately, by the window's end. It looks back no further than it has to."""
        found: dict[float, float] = {}
        latest = latest_window(self._database, self._account, quota.FIVE_HOUR, [])
        if latest is None:
            return found
        until = latest.end
        for days in _DAYS_LOOKED_BACK:
            since = latest.end - days * DAY
            for window in reversed(windows_in(self._database, Scope(since, until, self._account), quota.FIVE_HOUR)):
                if weight := self.weight_a_point(window):
                    found[window.end] = weight
                if len(found) == _USUAL_WINDOWS:
                    return found
            until = since
        return found
