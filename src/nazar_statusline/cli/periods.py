"""Times as people type them."""

import re
import time
from datetime import date, datetime, timedelta

import click

from nazar_statusline.cli import common

WHEN = "A length such as 12h or 30d, a date such as 2026-03-01, a time such as 13:00, today or yesterday."
_DAYS_AGO = {"today": 0, "yesterday": 1}
_MONTH = re.compile(r"(\d{4})[-/](\d{1,2})")
_DATE = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})")
_TIME_OF_DAY = re.compile(r"(today|yesterday)? *(\d{1,2}):(\d\d)")


def midnight(day: date) -> float:
    return datetime.combine(day, datetime.min.time()).timestamp()


def moment(context: click.Context, parameter: click.Parameter, value: str | None) -> float | None:
    """Parse the value of a time option. A day or a month given to `--until` counts whole."""
    try:
        if value is None:
            return None
        return max(0, _read(value.strip(), timedelta(days=parameter.name == "until")))
    except (ValueError, OverflowError, OSError):
        raise click.BadParameter(WHEN) from None


def _read(value: str, whole_day: timedelta) -> float:
    """Parse a time. `whole_day` is what to add to a date: a day for the end of a period, and nothing for its start."""
    written = value.lower()
    now = datetime.fromtimestamp(time.time())
    if written in _DAYS_AGO:
        return midnight(now.date() - timedelta(days=_DAYS_AGO[written]) + whole_day)
    if clock := _TIME_OF_DAY.fullmatch(written):
        day, hour, minute = clock.groups()
        moment = now.replace(hour=int(hour), minute=int(minute), second=0, microsecond=0)
        if day:
            moment -= timedelta(days=_DAYS_AGO[day])
        elif moment > now and not whole_day:  # at 01:00, "23:00" means last night's. An end may lie ahead
            moment -= timedelta(days=1)
        return moment.timestamp()
    seconds = None if written.isdecimal() else common.seconds_in(value)  # 7 alone could be days or seconds
    if seconds is not None:
        return time.time() - seconds
    if month := _MONTH.fullmatch(written):
        first = date(int(month[1]), int(month[2]), 1)
        if whole_day:
            first = (first + timedelta(days=31)).replace(day=1)
        return midnight(first)
    if year_first := _DATE.match(value):
        value = date(*map(int, year_first.groups())).isoformat() + value[year_first.end() :]
        written = value.lower()
    if len(written) <= len("2026-03-01"):
        return midnight(date.fromisoformat(written) + whole_day)
    return datetime.fromisoformat(value).timestamp()
