"""Work on disk that came after the latest reading of the quota, as from headless runs without the plugin."""

from nazar_statusline.core import quota
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.quota_windows import PastWindow, window_at
from nazar_statusline.history.queries.window_work import WindowWork

_MARGIN = 2  # for how far the weights can be off
# With no rate of the user's own, a five-hour window is taken to be small: a point for a response, or for this weight.
_WEIGHT_A_POINT_AT_LEAST = 0.05
_WINDOWS_A_WEEK = 10


def most_points_since(database: Database, account: str, latest: QuotaWindow) -> float:
    """Return how many points the work since the reading may have added."""
    window = window_at(database, account, latest.name, latest.ends_by() - 1, [latest])
    if window is None:
        window = PastWindow(account, latest.name, None, latest.observed_at, latest.ends_by())
    found = WindowWork(database, window.since_last_fall())
    last_heard = max([latest.observed_at, *(reading.time for reading in window.readings if not reading.is_refusal)])
    if any(reading.is_refusal and reading.time > last_heard for reading in window.readings):
        return 100
    later = [work.weight for work in found.counted if work.time > last_heard + quota.SETTLING_SECONDS]
    if rate := found.meter.points_a_weight:
        return _MARGIN * rate * sum(later)
    points = max(len(later), sum(later) / _WEIGHT_A_POINT_AT_LEAST)
    if latest.name == quota.FIVE_HOUR:
        return points
    return points / _WINDOWS_A_WEEK
