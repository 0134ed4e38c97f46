"""An account's cost today, as `usage` gives it: our log of turns, and what only the transcripts know."""

from __future__ import annotations

import time

from nazar_statusline.core.formats import DAY
from nazar_statusline.core.ledger import spent_by
from nazar_statusline.core.values import at, number
from nazar_statusline.sessions.following import Followed
from nazar_statusline.store import turn_log
from nazar_statusline.store.segment_cache import SegmentCache
from nazar_statusline.system import codec, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home


def bounds_of_day(now: float) -> tuple[float, float]:
    year, month, day = time.localtime(now)[:3]
    return time.mktime((year, month, day, 0, 0, 0, 0, 0, -1)), time.mktime((year, month, day + 1, 0, 0, 0, 0, 0, -1))


def cost_today(home: Home, account: str, now: float) -> float | None:
    """None until the reading has caught up, and while nothing of today has a cost."""
    midnight, next_midnight = bounds_of_day(now)
    days = sorted({turn_log.day_file(moment) for moment in (midnight, midnight + DAY / 2, next_midnight - 1)})
    cache = SegmentCache(home, "spent", f"{account} {midnight}")
    followed = Followed(cache.saved.get("cursors"), [f"{home.history}/{day}" for day in days])
    saved = cache.saved if followed.is_intact else {}
    saved_totals, logged = saved.get("totals"), number(saved.get("cost"))
    totals = saved_totals if isinstance(saved_totals, dict) else {}
    if not followed.has_caught_up:
        for _, lines in followed.read_on():
            for record in (codec.parse_object(line) or {} for line in lines if account.encode() in line):
                spent = spent_by(record, totals)
                if spent is not None and midnight <= (number(record.get("time")) or 0) < next_midnight:
                    logged = (logged or 0) + spent
        cache.save({"cursors": followed.dump(), "totals": totals, "cost": logged})
    return _with_what_the_index_knew(home, account, midnight, logged) if followed.has_caught_up else None


def leave_for_the_line(home: Home, midnight: float, costs: dict[str, dict[str, float]]) -> None:
    """A render never opens the index. `costs` has each account's `total` today, and how much of it was `logged`."""
    files.write_versioned(home.indexed_today, {"midnight": midnight, "costs": costs})


def _with_what_the_index_knew(home: Home, account: str, midnight: float, logged: float | None) -> float | None:
    note = files.read_versioned(home.indexed_today)
    total, logged_then = (number(at(note, "costs", account, key)) for key in ("total", "logged"))
    if total is None or at(note, "midnight") != midnight:
        return logged
    return total + max(0, (logged or 0) - (logged_then or 0))
