"""A quota window, and how payloads report one."""

from __future__ import annotations

from nazar_statusline.core import formats
from nazar_statusline.core.formats import DAY, HOUR
from nazar_statusline.core.values import LATEST_TIME, at, number

FIVE_HOUR, SEVEN_DAY, SPEND_LIMIT = "five_hour", "seven_day", "spend_limit"
_KINDS = {FIVE_HOUR: ("5h", 5 * HOUR), SEVEN_DAY: ("7d", 7 * DAY), SPEND_LIMIT: ("spend", None)}
_NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789_")
_MOST_WINDOWS = 16
_SAME_RESET_SECONDS = 60
# The request that uses up a timed window can overshoot it a little. A spend limit can be passed by far.
_MOST_TIMED_PERCENT, _MOST_PERCENT = 110, 10_000


class QuotaWindow:
    __slots__ = ("is_on_credits", "name", "observed_at", "percent", "resets_at")

    def __init__(
        self, name: str, percent: float, resets_at: float | None, observed_at: float, is_on_credits: bool = False
    ) -> None:
        self.name = name
        self.percent = percent
        self.resets_at = resets_at
        self.observed_at = observed_at
        self.is_on_credits = is_on_credits  # it is used up, and responses still come

    def is_current(self, now: float) -> bool:
        return now < self.ends_by()

    def age(self, now: float) -> float | None:
        """None if the reading lies in the future, as after the clock was set back."""
        return max(0, now - self.observed_at) if 0 < self.observed_at <= now + _SAME_RESET_SECONDS else None

    def ends_by(self) -> float:
        """The reset, or with none reported the latest time it can be."""
        return self.resets_at or self.observed_at + (length(self.name) or 7 * DAY)

    def seconds_until_full(self, now: float) -> float | None:
        """At the pace so far, if that comes before the reset. A window's first tenth says too little."""
        seconds = length(self.name)
        if not seconds or not self.resets_at or not 0 < self.percent < 100:
            return None
        remaining = self.resets_at - now
        elapsed = seconds - remaining
        until_full = elapsed * (100 - self.percent) / self.percent
        return until_full if elapsed >= seconds / 10 and until_full < remaining else None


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
    """Shortest first."""
    return sorted(windows, key=lambda window: (length(window.name) or LATEST_TIME, window.name))


def current(windows: list[QuotaWindow], now: float) -> list[QuotaWindow]:
    return [window for window in windows if window.is_current(now)]


def binding(windows: list[QuotaWindow]) -> QuotaWindow | None:
    """The fullest window, and the shorter one on a tie."""
    return max(in_order(windows), key=lambda window: window.percent, default=None)


def same_reset(first: float, second: float) -> bool:
    return abs(first - second) <= _SAME_RESET_SECONDS


def reported(rate_limits: object) -> list[QuotaWindow]:
    """The usable windows of a `rate_limits` object. Names are held to identifiers, as they reach `limits.json`."""
    windows = []
    for name, fields in rate_limits.items() if isinstance(rate_limits, dict) else ():
        percent = number(at(fields, "used_percentage"), _MOST_TIMED_PERCENT if length(name) else _MOST_PERCENT)
        if percent is not None and 0 < len(name) <= 40 and _NAME_CHARACTERS.issuperset(name):
            resets_at = number(at(fields, "resets_at"), LATEST_TIME)
            observed_at = number(at(fields, "observed_at"), LATEST_TIME) or 0
            is_on_credits = at(fields, "is_on_credits") is True
            windows.append(QuotaWindow(name, percent, 1 if resets_at == 0 else resets_at, observed_at, is_on_credits))
    return in_order(windows)[:_MOST_WINDOWS]


def dump(windows: list[QuotaWindow]) -> dict[str, object]:
    """The form that `reported` reads."""
    return {
        window.name: {
            "used_percentage": window.percent,
            "resets_at": window.resets_at,
            "observed_at": window.observed_at,
            **({"is_on_credits": True} if window.is_on_credits else {}),
        }
        for window in windows
    }


def outlook(window: QuotaWindow, now: float) -> str:
    """As in "out in ~26m, resets in 42m"."""
    reset = resets_in(window, now) or "reset time unknown"
    return ", ".join(filter(None, ("credits" * window.is_on_credits, out_in(window, now), reset)))


def out_in(window: QuotaWindow, now: float) -> str | None:
    until_full = window.seconds_until_full(now)
    return None if until_full is None else f"out in {formats.countdown(until_full)}"


def resets_in(window: QuotaWindow, now: float) -> str | None:
    return f"resets in {formats.duration(window.resets_at - now)}" if window.resets_at else None
