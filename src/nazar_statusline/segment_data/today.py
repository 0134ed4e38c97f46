"""An account's cost today, as `usage` gives it: the note that the ledger left, and what our log has gained since."""

from __future__ import annotations

from nazar_statusline.core.quota.work_days import bounds_of_day
from nazar_statusline.core.values import at, number, string, whole
from nazar_statusline.store import turn_log
from nazar_statusline.system import codec, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home

_MOST_BYTES = 256 * 1024


def read_note(home: Home, now: float) -> dict[str, object] | None:
    """Return what `history.today` has written for this day."""
    note = files.read_versioned(home.indexed_today)
    if note and note.get("day") == bounds_of_day(now)[0] and "log" in note:
        return note
    return None


def cost_today(
    home: Home, account: str, now: float, unlogged: dict[str, float] | None = None
) -> tuple[float, bool] | None:
    """Return the dollars, and whether some are missing. None while nothing of today has a cost.

    `unlogged` is what sessions are known to have spent since their last record.
    """
    note = read_note(home, now)
    indexed = at(note, "accounts", account)
    logged, is_all_of_the_log = _logged_since(home, note, account, now)
    for session, dollars in (unlogged or {}).items():
        logged[session] = logged.get(session, 0) + dollars
    total = number(at(indexed, "total"))
    if total is None and not logged:
        return None
    # The index prices a response as soon as it is written, which can be before its render is logged.
    later = (dollars - (number(at(indexed, "ahead", session)) or 0) for session, dollars in logged.items())
    is_behind = at(note, "is_behind") or at(files.read_versioned(home.next_catch_up), "is_unfinished")
    is_partial = not note or not is_all_of_the_log or bool(is_behind or at(indexed, "is_partial"))
    return (total or 0) + sum(max(0, dollars) for dollars in later), is_partial


def _logged_since(home: Home, note: object, account: str, now: float) -> tuple[dict[str, float], bool]:
    """Return what each session has spent since the note. Only the index can date the first total of a process."""
    midnight, _ = bounds_of_day(now)
    read_up_to = {turn_log.day_file(now): 0, string(at(note, "log")): whole(at(note, "offset"), 1e15) or 0}
    spans: dict[tuple[str, object], tuple[float, float]] = {}  # a doubled record lies within the span of its series
    is_all = True
    for name, start in read_up_to.items():
        data, offset = (name and files.read_tail(f"{home.history}/{name}", _MOST_BYTES, start)) or (b"", start)
        is_all = is_all and offset == start
        for record in filter(None, map(codec.parse_object, data.split(b"\n"))):
            spent, added = number(record.get("spent")), number(record.get("added"))
            is_todays = (number(record.get("time")) or 0) >= midnight
            if record.get("account") == account and is_todays and spent and added and not record.get("is_first"):
                series = str(record.get("session")), number(record.get("since"))
                low, high = spans.get(series, (spent - added, spent))
                spans[series] = min(low, spent - added), max(high, spent)
    logged: dict[str, float] = {}
    for (session, _), (low, high) in spans.items():
        logged[session] = logged.get(session, 0) + high - low
    return logged, is_all
