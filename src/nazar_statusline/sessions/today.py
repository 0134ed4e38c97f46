"""An account's cost today, read on from a cursor in the log of turns."""

from __future__ import annotations

import time

from nazar_statusline.client import transcript
from nazar_statusline.core.formats import DAY
from nazar_statusline.core.ledger import spent_by
from nazar_statusline.core.values import number
from nazar_statusline.sessions.transcript_facts import Cursors
from nazar_statusline.store import turn_log
from nazar_statusline.store.segment_cache import SegmentCache
from nazar_statusline.system import codec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home


def cost_today(home: Home, account: str, now: float) -> float | None:
    """None until the reading has caught up, and while no record of today has a cost."""
    date = time.localtime(now)[:3]
    midnight = time.mktime((*date, 0, 0, 0, 0, 0, -1))
    next_midnight = time.mktime((date[0], date[1], date[2] + 1, 0, 0, 0, 0, 0, -1))
    days = sorted({turn_log.day_file(moment) for moment in (midnight, midnight + DAY / 2, next_midnight - 1)})
    key = f"{account} {midnight}"
    cache = SegmentCache(home, "today", key)
    saved = cache.saved
    cursors = Cursors(saved.get("cursors"), [f"{home.history}/{day}" for day in days])
    saved_totals = saved.get("totals") if cursors.is_intact else None
    totals = saved_totals if isinstance(saved_totals, dict) else {}
    cost = number(saved.get("cost")) if cursors.is_intact else None

    def take(lines: bytes) -> None:
        nonlocal cost
        for _, line in transcript.lines_with(lines, account.encode()):
            record = codec.parse_object(line) or {}
            spent = spent_by(record, totals)
            if spent is not None and midnight <= (number(record.get("time")) or 0) < next_midnight:
                cost = (cost or 0) + spent

    has_caught_up = cursors.read_on(take)
    if cursors.has_moved:
        cache.save({"cursors": cursors.dump(), "totals": totals, "cost": cost})
    return cost if has_caught_up else None
