"""Times as people type them."""

import re
import time
from datetime import date, datetime, timedelta

import click

from nazar_statusline.cli import common

WHEN = "A length such as 12h or 30d, a date such as 2026-03-01, a time such as 13:00, today or yesterday."
_DAYS_AGO = {"today": 0, "yesterday": 1}
_TIME_OF_DAY = re.compile(r"(today|yesterday)? *(\d{1,2}):(\d\d)")


def midnight(day: date) -> float:
    return datetime.combine(day, datetime.min.time()).timestamp()


def moment(context: click.Context, parameter: click.Parameter, value: str | None) -> float | None:
    """A day given to `--until` counts whole."""
    try:
        return None if value is None else max(0, _read(value.strip(), timedelta(days=parameter.name == "until")))
    except (ValueError, OverflowError, OSError):
        raise click.BadParameter(WHEN) from None


def _read(value: str, whole_day: timedelta) -> float:
    written = value.lower()
    if written in _DAYS_AGO:
        return midnight(date.today() - timedelta(days=_DAYS_AGO[written]) + whole_day)
    if clock := _TIME_OF_DAY.fullmatch(written):
        today = datetime.now().replace(hour=int(clock[2]), minute=int(clock[3]), second=0, microsecond=0)
        # At 01:00, "23:00" means last night's. An end may lie ahead.
        days_ago = _DAYS_AGO[clock[1]] if clock[1] else today > datetime.now() and not whole_day
        return (today - timedelta(days=days_ago)).timestamp()
    seconds = None if written.isdecimal() else common.seconds_in(written)  # 7 alone could be days or seconds
    if seconds is not None:
        return time.time() - seconds
    if len(written) <= len("2026-03-01"):
        return midnight(date.fromisoformat(written) + whole_day)
    return datetime.fromisoformat(value).timestamp()
