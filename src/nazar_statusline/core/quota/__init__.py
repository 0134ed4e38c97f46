"""A quota window, and how payloads report one."""

from __future__ import annotations

from nazar_statusline.core import formats
from nazar_statusline.core.formats import DAY, HOUR
from nazar_statusline.core.quota.work_days import EVERY_DAY, bounds_of_day, moment_after, work_between
from nazar_statusline.core.values import LATEST_TIME, at, number

FIVE_HOUR = "five_hour"
SEVEN_DAY = "seven_day"
SPEND_LIMIT = "spend_limit"
_KINDS = {FIVE_HOUR: ("5h", 5 * HOUR), SEVEN_DAY: ("7d", 7 * DAY), SPEND_LIMIT: ("spend", None)}
_NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789_")
_MOST_WINDOWS = 16
_NEARLY_USED_UP = 90
_ROUNDING_POINTS = 1
_SMALLEST_FALL = 2  # a slow response reads a little low
SAME_RESET_SECONDS = 60
SETTLING_SECONDS = 10  # a reading can come this long before its own response is written down
LONGEST_RESPONSE_SECONDS = 10 * formats.MINUTE
PACE_SECONDS = 18 * formats.MINUTE  # the time constant of the recent pace
_E = 2.718281828459045  # `math` is a shared library, and would cost a render its loading
# The request that uses up a timed window can overshoot it a little. A spend limit can be passed by far.
_MOST_TIMED_PERCENT = 110
_MOST_PERCENT = 10_000


class QuotaWindow:
    """The latest reading of one window. `pace` is in points a second at that time, and None after only one reading.

    For the week, `day_start` is the figure with which the day of this reading began. If no earlier day had a reading,
    it is the day's first, and `day_seen_from` is its time.
    """

    __slots__ = ("day_seen_from", "day_start", "is_on_credits", "name", "observed_at", "pace", "percent", "resets_at")

    def __init__(
        self, name: str, percent: float, resets_at: float | None, observed_at: float, is_on_credits: bool = False
    ) -> None:
        self.name = name
        self.percent = percent
        self.resets_at = resets_at
        self.observed_at = observed_at
        self.is_on_credits = is_on_credits  # it is used up, and responses still come
        self.pace: float | None = None
        self.day_start: float | None = None
        self.day_seen_from: float | None = None

    def is_current(self, now: float) -> bool:
        return now < self.ends_by()

    def age(self, now: float) -> float | None:
        """Return the reading's age in seconds, or None if it lies in the future, as after the clock was set back."""
        if 0 < self.observed_at <= now + SAME_RESET_SECONDS:
            return max(0, now - self.observed_at)
        return None

    def ends_by(self) -> float:
        """Return the reset, or with none reported the latest time it can be."""
        return self.resets_at or self.observed_at + (length(self.name) or 7 * DAY)

    def lags_behind_used_up(self, known: QuotaWindow) -> bool:
        """Return whether this lower reading is a slow response's, from before the known window was used up.

        A response brings the figure from when it began. Taking that for news would lift every hold at the limit.
        """
        if not _NEARLY_USED_UP <= self.percent < 100 <= known.percent:
            return False
        is_soon_after = self.observed_at - known.observed_at < LONGEST_RESPONSE_SECONDS
        return is_soon_after and same_reset(self.resets_at or 0, known.resets_at or 0)

    def follow(self, earlier: QuotaWindow) -> None:
        """Take what the reading before this one tells: the week's start of the day, or five hours' recent pace."""
        if not self.resets_at or not same_reset(self.resets_at, earlier.resets_at or 0):
            return
        if self.name == SEVEN_DAY:
            self.follow_the_day(earlier)
        elif self.name == FIVE_HOUR:
            self._follow_the_pace(earlier, self.resets_at)

    def follow_the_day(self, earlier: QuotaWindow) -> None:
        if self.name != SEVEN_DAY or not same_reset(self.resets_at or 0, earlier.resets_at or 0):
            return
        self.day_start, self.day_seen_from = earlier.start_of_day(bounds_of_day(self.observed_at)[0])
        if self.percent < self.day_start - _SMALLEST_FALL:  # as after a change of plan
            self.day_start = self.percent
            self.day_seen_from = self.observed_at

    def start_of_day(self, midnight: float) -> tuple[float, float | None]:
        """Return the week's figure as that day began, and None. Without one, the day's first reading and its time."""
        if 0 < self.observed_at < midnight:
            return self.percent, None
        if self.day_start is not None and self.day_seen_from is None:
            return self.day_start, None
        first = self.percent if self.day_start is None else self.day_start
        if self.ends_by() - 7 * DAY >= midnight or first <= _ROUNDING_POINTS:
            return 0, None
        return first, self.day_seen_from or self.observed_at or midnight

    def _follow_the_pace(self, earlier: QuotaWindow, resets_at: float) -> None:
        pace = earlier.pace
        if pace is None:
            pace = earlier.percent / max(PACE_SECONDS, 5 * HOUR - (resets_at - earlier.observed_at))
        seconds = max(1, self.observed_at - earlier.observed_at)
        kept = _left_after(seconds)
        # A slow response reads low. Its dip counts against the pace, or the rise after it would count twice.
        gain = self.percent - earlier.percent
        self.pace = round(max(0, kept * pace + (1 - kept) * gain / seconds), 9)

    def seconds_until_full(self, now: float, work_days: list[str] = EVERY_DAY) -> float | None:
        """Return when it runs out, if that comes before the reset."""
        if not self.resets_at or not 0 < self.percent < 100:
            return None
        if length(self.name) == 7 * DAY and len(work_days) < len(EVERY_DAY):
            return self._seconds_until_full_on(work_days, self.resets_at, now)
        pace = self.average_pace(now)
        if self.pace is not None:
            pace = self.pace * _left_after(max(0, now - self.observed_at))  # it decays while nothing runs
        if not pace or 100 - self.percent >= pace * (self.resets_at - now):
            return None
        return (100 - self.percent) / pace

    def _seconds_until_full_on(self, work_days: list[str], resets_at: float, now: float) -> float | None:
        """Go by the work days. Within the share of those that have begun, a week is on pace whatever the hour."""
        start = resets_at - 7 * DAY
        whole = work_between(start, resets_at, work_days)
        done = work_between(start, now, work_days)
        begun = work_between(start, min(resets_at, bounds_of_day(now)[1]), work_days)
        if done < whole / 10 or self.percent <= 100 * begun / whole:
            return None
        full_at = moment_after((100 - self.percent) * done / self.percent, now, resets_at, work_days)
        if full_at is None:
            return None
        return full_at - now

    def average_pace(self, now: float) -> float | None:
        """Return the points a second since the window began. Its first tenth says too little."""
        seconds = length(self.name)
        if not seconds or not self.resets_at:
            return None
        elapsed = seconds - (self.resets_at - now)
        if elapsed >= seconds / 10:
            return self.percent / elapsed
        return None


def _left_after(seconds: float) -> float:
    return float(_E ** (-seconds / PACE_SECONDS))


def _kind(name: str) -> tuple[str, int | None]:
    if name in _KINDS:
        return _KINDS[name]
    for prefix, (short, seconds) in _KINDS.items():
        if name.startswith(prefix):
            return short + name.removeprefix(prefix), seconds
    return name, None


def label(name: str) -> str:
    return _kind(name)[0].replace("_", " ")


def length(name: str) -> int | None:
    return _kind(name)[1]


def in_order(windows: list[QuotaWindow]) -> list[QuotaWindow]:
    """Sort windows, the shortest first."""
    return sorted(windows, key=lambda window: (length(window.name) or LATEST_TIME, window.name))


def current(windows: list[QuotaWindow], now: float) -> list[QuotaWindow]:
    return [window for window in windows if window.is_current(now)]


def binding(windows: list[QuotaWindow]) -> QuotaWindow | None:
    """Return the fullest window, and the shorter one on a tie."""
    return max(in_order(windows), key=lambda window: window.percent, default=None)


def same_reset(first: float, second: float) -> bool:
    return abs(first - second) <= SAME_RESET_SECONDS


def reported(rate_limits: object) -> list[QuotaWindow]:
    """Return the usable windows of a `rate_limits` object.

    Names are held to identifiers, as they reach `limits.json`.
    """
    windows = []
    for name, fields in rate_limits.items() if isinstance(rate_limits, dict) else ():
        highest = _MOST_TIMED_PERCENT if length(name) else _MOST_PERCENT
        percent = number(at(fields, "used_percentage"), highest)
        if percent is not None and 0 < len(name) <= 40 and _NAME_CHARACTERS.issuperset(name):
            resets_at = number(at(fields, "resets_at"), LATEST_TIME)
            observed_at = number(at(fields, "observed_at"), LATEST_TIME) or 0
            is_on_credits = at(fields, "is_on_credits") is True
            if resets_at == 0:  # long past, which must not pass for unknown
                resets_at = 1
            window = QuotaWindow(name, percent, resets_at, observed_at, is_on_credits)
            window.pace = number(at(fields, "pace"))
            window.day_start = number(at(fields, "day_start"), highest)
            window.day_seen_from = number(at(fields, "day_seen_from"), LATEST_TIME)
            windows.append(window)
    return in_order(windows)[:_MOST_WINDOWS]


def dump(windows: list[QuotaWindow]) -> dict[str, object]:
    """Return the form that `reported` reads."""
    saved: dict[str, object] = {}
    for window in windows:
        fields = {"used_percentage": window.percent, "resets_at": window.resets_at, "observed_at": window.observed_at}
        if window.is_on_credits:
            fields["is_on_credits"] = True
        for name in ("pace", "day_start", "day_seen_from"):
            if (value := getattr(window, name)) is not None:
                fields[name] = value
        saved[window.name] = fields
    return saved


def outlook(window: QuotaWindow, now: float, work_days: list[str]) -> str:
    """Return what lies ahead, as in "out in ~26m, resets in 42m"."""
    parts = [out_in(window, now, work_days), resets_in(window, now) or "reset time unknown"]
    if window.is_on_credits:
        parts.insert(0, "credits")
    return ", ".join(filter(None, parts))


def out_in(window: QuotaWindow, now: float, work_days: list[str]) -> str | None:
    until_full = window.seconds_until_full(now, work_days)
    if until_full is None:
        return None
    return f"out in {formats.countdown(until_full)}"


def resets_in(window: QuotaWindow, now: float) -> str | None:
    if not window.resets_at:
        return None
    return f"resets in {formats.duration(window.resets_at - now)}"
