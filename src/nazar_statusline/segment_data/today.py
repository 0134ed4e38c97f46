"""An account's cost today, as `usage` gives it: what the index had at its last update, and our log since."""

from __future__ import annotations

import time

from nazar_statusline.core import running_totals
from nazar_statusline.core.formats import DAY
from nazar_statusline.core.values import at, number
from nazar_statusline.segment_data.file_cursors import FileCursors
from nazar_statusline.store import turn_log
from nazar_statusline.store.segment_cache import SegmentCache
from nazar_statusline.system import codec, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from nazar_statusline.store.home import Home


def bounds_of_day(now: float) -> tuple[float, float]:
    year, month, day = time.localtime(now)[:3]
    return time.mktime((year, month, day, 0, 0, 0, 0, 0, -1)), time.mktime((year, month, day + 1, 0, 0, 0, 0, 0, -1))


def cost_today(home: Home, account: str, now: float) -> float | None:
    """Return the dollars, or None until the reading has caught up and while nothing of today has a cost."""
    midnight, next_midnight = bounds_of_day(now)
    logged = _logged_by_session(home, account, midnight, next_midnight)
    if logged is None:
        return None
    indexed = at(_note(home, midnight), "accounts", account)
    total = number(at(indexed, "total"))
    if total is None and not logged:
        return None
    since = (dollars - (number(at(indexed, "counted", session)) or 0) for session, dollars in logged.items())
    return (total or 0) + sum(max(0, dollars) for dollars in since)


def leave_note(home: Home, midnight: float, accounts: dict[str, dict[str, Any]]) -> None:
    """Tell later renders each account's `total` today, and for each session how much of its log is `counted` in it."""
    files.write_versioned(home.indexed_today, {"day": midnight, "accounts": accounts})


def has_note(home: Home, midnight: float) -> bool:
    return _note(home, midnight) is not None


def _note(home: Home, midnight: float) -> dict[str, object] | None:
    note = files.read_versioned(home.indexed_today)
    if at(note, "day") == midnight:
        return note
    return None


def _logged_by_session(home: Home, account: str, midnight: float, next_midnight: float) -> dict[str, float] | None:
    """Return what the log says was spent today. Only the index can date the first total of a process."""
    days = sorted({turn_log.day_file(moment) for moment in (midnight, midnight + DAY / 2, next_midnight - 1)})
    cache = SegmentCache(home, "logged", f"{account} {midnight}")
    followed_files = FileCursors(cache.saved.get("cursors"), [f"{home.history}/{day}" for day in days])
    saved = cache.saved if followed_files.is_intact else {}
    totals = _amounts(saved.get("totals"))
    logged = _amounts(saved.get("logged"))
    if not followed_files.has_caught_up:
        lines = (line for _, chunk in followed_files.read_on() for line in chunk if account.encode() in line)
        for record in filter(None, map(codec.parse_object, lines)):
            added = running_totals.added_by(record, totals)
            is_todays = midnight <= (number(record.get("time")) or 0) < next_midnight
            if added is not None and is_todays and not running_totals.is_first_total(record):
                session = running_totals.session_of(record)
                logged[session] = logged.get(session, 0) + added
        cache.save({"cursors": followed_files.dump(), "totals": totals, "logged": logged})
    if not followed_files.has_caught_up:
        return None
    return logged


def _amounts(saved: object) -> dict[str, float]:
    if not isinstance(saved, dict):
        return {}
    return {name: number(amount) or 0 for name, amount in saved.items()}
