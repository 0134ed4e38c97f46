"""What each record of the log added to the spending. It holds a running total, so a doubled one adds nothing."""

from __future__ import annotations

from nazar_statusline.core.values import number, whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    Record = dict[str, object]


def spent_by(record: Record, totals: dict[str, float]) -> float | None:
    """None if the record has no cost. `totals` holds what was counted of each series, and is brought up to date."""
    if "spent" not in record:
        return _spent_by_older_record(record, totals)
    total = number(record["spent"], 1e7)
    if total is None:
        return None
    # A session that was forgotten and then resumed starts a new series.
    series = f"{record.get('session')} {record.get('since')}"
    start, lowest = total - (number(record.get("added"), 1e7) or 0), f"{series} lowest"
    # A clock that was set back puts records out of order, so what is counted is a span, which can grow at both ends.
    low, high = totals.get(lowest, start), totals.get(series, start)
    totals[lowest], totals[series] = min(low, start), max(high, total)
    return round(max(0, total - high) + max(0, low - start), 9)


def _spent_by_older_record(record: Record, totals: dict[str, float]) -> float | None:
    """These hold only the client's own total, whichever process sent it."""
    total, series = number(record.get("cost"), 1e7), str(record.get("session"))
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
