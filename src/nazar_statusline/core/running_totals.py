"""What each record of the log added to the spending. It holds a running total, so a doubled one adds nothing."""

from __future__ import annotations

from nazar_statusline.core.values import number, text, whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    Record = dict[str, object]


def session_of(record: Record) -> str:
    """Return the record's session, as a name that can be stored and shown."""
    return text(record.get("session")) or "unknown"


def added_by(record: Record, totals: dict[str, float]) -> float | None:
    """Return the dollars that a record adds, or None if it has no cost.

    `totals` holds what was counted of each series, and is brought up to date.
    """
    if "spent" not in record:
        return _added_by_older_record(record, totals)
    total = number(record["spent"], 1e7)
    if total is None:
        return None
    # A session that was forgotten and then resumed starts a new series.
    series = f"{session_of(record)} {number(record.get('since'))}"
    start = total - (number(record.get("added"), 1e7) or 0)
    lowest = f"{series} lowest"
    # A clock that was set back puts records out of order, so what is counted is a span, which can grow at both ends.
    low = totals.get(lowest, start)
    high = totals.get(series, start)
    totals[lowest] = min(low, start)
    totals[series] = max(high, total)
    return round(max(0, total - high) + max(0, low - start), 9)


def is_first_total(record: Record) -> bool:
    """Return whether this is the first total that we saw of a process, which it may have spent at any time before."""
    if "is_first" in record:
        return record["is_first"] is True
    return bool(record.get("spent")) and record.get("spent") == record.get("added") == _rounded(record.get("cost"))


def _rounded(dollars: object) -> float:
    return round(number(dollars) or 0, 9)


def _added_by_older_record(record: Record, totals: dict[str, float]) -> float | None:
    """Return what a record of version 1 added. It holds only the client's own total, whichever process sent it."""
    total = number(record.get("cost"), 1e7)
    series = session_of(record)
    if total is None:
        return None
    before = totals.get(series)
    if before is None:
        # Before a first response, or with the earlier turns pruned, the total was spent some other time.
        is_first_turn = record.get("tokens") is not None and (whole(record.get("turn")) or 0) <= 1
        before = 0 if is_first_turn else total
    elif total < before / 2:  # resumed, and counting from zero again; a smaller dip is a late render
        before = 0
    totals[series] = max(total, before)
    return max(0, total - before)
