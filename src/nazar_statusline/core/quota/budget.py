"""Today's allowance: what was left of the week when today began, spread evenly over the work time to the reset."""

from __future__ import annotations

import time

from nazar_statusline.core import formats, quota
from nazar_statusline.core.formats import DAY
from nazar_statusline.core.quota.work_days import bounds_of_day, is_work_day, work_between


class Budget:
    """One week's window as of today, in points.

    `allowance` is None on a day off. With `seen_from`, today counts only from that first reading on.
    """

    def __init__(self, week: quota.QuotaWindow, work_days: list[str], now: float) -> None:
        self.percent = week.percent
        self.resets_at = week.ends_by()
        midnight, next_midnight = bounds_of_day(now)
        self.began_at = max(midnight, self.resets_at - 7 * DAY)
        self.ends_at = min(next_midnight, self.resets_at)
        self.at_start, self.seen_from = week.start_of_day(midnight)
        self.today = round(max(0, week.percent - self.at_start), 6)
        self.a_day: float | None = None
        self.allowance: float | None = None
        if work_left := work_between(self.began_at, self.resets_at, work_days):
            self.a_day = max(0, 100 - self.at_start) / work_left
            if is_work_day(now, work_days):
                self.allowance = round(self.a_day * work_between(self.began_at, self.ends_at, work_days), 6)

    @property
    def is_spent(self) -> bool | None:
        """Whether today has had its allowance. None if that depends on how much of the week was used before today."""
        if self.allowance is None:
            return False
        if self.today >= self.allowance:
            return True
        is_within_if_all_is_todays = self.percent < 100 * self.allowance / (100 - self.at_start)
        return None if self.seen_from and not is_within_if_all_is_todays else False

    def sentence(self) -> str:
        """Return a sentence such as "7d 55%: 12% a day lasts until Monday. Today: 15%."."""
        return f"7d {formats.percent(self.percent)}: {self._outlook()} Today: {self._today()}."

    def _outlook(self) -> str:
        reset = time.localtime(self.resets_at)
        if self.percent >= 100:
            return time.strftime("used up until %A %H:%M.", reset)
        if self.a_day is None:
            return time.strftime("no work day is left before the reset on %A.", reset)
        if self.ends_at == self.resets_at:
            return time.strftime("all that is left can go before the reset at %H:%M.", reset)
        about = "~" if self.seen_from else ""
        day = time.strftime("%A", reset)
        if day == time.strftime("%A", time.localtime(self.began_at)):
            day = f"next {day}"
        return f"{about}{points(min(self.a_day, 100 - self.at_start))} a day lasts until {day}."

    def _today(self) -> str:
        said = points(self.today)
        if self.seen_from:
            said += time.strftime(" since the first reading, at %H:%M", time.localtime(self.seen_from))
        if self.allowance is None:
            return f"{said}, on a day off"
        if self.began_at > bounds_of_day(self.began_at)[0]:
            return f"{said}, of {points(self.allowance)} for the part since the reset"
        return said


def points(amount: float) -> str:
    """Write points of a window, rounded down. Below one they keep a decimal."""
    if 0.1 <= amount < 1:
        return f"{int(round(10 * amount, 6)) / 10}%"
    return formats.percent(amount)


def budget_of(windows: list[quota.QuotaWindow], work_days: list[str], now: float) -> Budget | None:
    """Return the budget of the week among these windows, or None without a running one whose reset is known."""
    for window in windows:
        if window.name == quota.SEVEN_DAY and 0 < (window.resets_at or 0) - now <= 8 * DAY:
            return Budget(window, work_days, now)
    return None
