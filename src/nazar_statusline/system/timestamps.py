"""RFC 3339 times in UTC, without the cost of importing `datetime`."""

from __future__ import annotations

import time

_DAYS_BEFORE_MONTH = (0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334)
_LEAP_DAYS_BEFORE_1970 = 477
_LAST_YEAR = 2983  # Windows has no local time for the year 3001
_LONGEST = 64
_midnights: dict[str, int] = {}  # a transcript has thousands of times on a few dates


def write(seconds: float) -> str:
    return "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z".format(*time.gmtime(seconds))


def read(value: object) -> float | None:
    """Parse a time such as 2026-03-01T12:00:00.000Z, or one with an offset such as +02:00."""
    if not isinstance(value, str) or len(value) > _LONGEST:
        return None
    try:
        if value.endswith("Z"):
            moment = value[:-1]
            offset = 0
        elif value[-6:-5] in ("+", "-") and value[-3:-2] == ":":
            moment = value[:-6]
            offset = 3600 * int(value[-6:-3]) + 60 * int(value[-6] + value[-2:])
        else:
            return None
        date, _, clock = moment.partition("T")
        hour, minute, second = clock.split(":")
        seconds = int(hour) * 3600 + int(minute) * 60 + float(second)
        midnight = _midnights.get(date) or _midnights.setdefault(date, _midnight(date))
    except ValueError:
        return None
    if 0 <= seconds <= 86_401:
        return midnight + seconds - offset
    return None


def _midnight(date: str) -> int:
    year, month, day = map(int, date.split("-"))
    if not (1970 <= year <= _LAST_YEAR and 1 <= month <= 12 and 1 <= day <= 31):
        raise ValueError(date)
    last = year if month > 2 else year - 1  # the last year whose February is over
    leap_days = last // 4 - last // 100 + last // 400 - _LEAP_DAYS_BEFORE_1970
    return ((year - 1970) * 365 + leap_days + _DAYS_BEFORE_MONTH[month - 1] + day - 1) * 86_400
