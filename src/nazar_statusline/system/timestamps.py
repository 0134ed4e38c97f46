"""RFC 3339 times in UTC, without the cost of importing `datetime`."""

from __future__ import annotations

import time

_DAYS_BEFORE_MONTH = (0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334)
_LEAP_DAYS_BEFORE_1970 = 477


def write(seconds: float) -> str:
    return "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z".format(*time.gmtime(seconds))


def read(value: object) -> float | None:
    if not isinstance(value, str) or not value.endswith(("Z", "+00:00")):
        return None
    date, _, clock = value.removesuffix("Z").removesuffix("+00:00").partition("T")
    try:
        year, month, day = map(int, date.split("-"))
        hour, minute, second = map(float, clock.split(":"))
    except ValueError:
        return None
    seconds = hour * 3600 + minute * 60 + second
    if not (1970 <= year <= 9999 and 1 <= month <= 12 and 1 <= day <= 31 and 0 <= seconds <= 86_401):
        return None
    last = year if month > 2 else year - 1  # the last year whose February is over
    leap_days = last // 4 - last // 100 + last // 400 - _LEAP_DAYS_BEFORE_1970
    return ((year - 1970) * 365 + leap_days + _DAYS_BEFORE_MONTH[month - 1] + day - 1) * 86_400 + seconds
