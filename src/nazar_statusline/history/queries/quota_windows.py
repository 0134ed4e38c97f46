"""Each quota window that was seen: its readings, and when it ran out."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from nazar_statusline.core import quota
from nazar_statusline.core.formats import DAY
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.scope import Scope

_READINGS = "SELECT time, percent, resets_at FROM quota_readings WHERE account = ? AND name = ? AND resets_at > time"


@dataclass
class PastWindow:
    """It runs out once, at its first reading of 100%, even if that lies before the period."""

    resets_at: float | None
    readings: list[tuple[float, float]] = field(default_factory=list)  # times and percentages
    ran_out_at: float | None = None


def past_windows(database: Database, scope: Scope) -> dict[tuple[str, str], list[PastWindow]]:
    """By account and name. Two logins to one config dir give windows that overlap."""
    found: dict[tuple[str, str], list[PastWindow]] = defaultdict(list)
    rows = database.execute(
        """SELECT account, name, time, percent, resets_at FROM quota_readings
        WHERE time >= :since - :longest AND time < :until AND coalesce(resets_at, time + 1) > time ORDER BY time""",
        scope.times | {"longest": 7 * DAY},
    )
    for account, name, moment, percent, resets_at in rows:
        if scope.account not in (None, account):
            continue
        windows = found[account, name]
        window = next((one for one in windows[:-9:-1] if quota.same_reset(one.resets_at or 0, resets_at or 0)), None)
        if window is None:
            windows.append(window := PastWindow(resets_at))
        if moment <= scope.since:
            window.readings.clear()  # only the figure that held as the period began
        window.readings.append((max(moment, scope.since), percent))
        if percent >= 100 and window.ran_out_at is None:
            window.ran_out_at = moment

    def reaches_the_period(window: PastWindow) -> bool:
        return (window.resets_at or window.readings[-1][0]) > scope.since

    return {key: kept for key, windows in sorted(found.items()) if (kept := list(filter(reaches_the_period, windows)))}


def window_at(
    database: Database, account: str, name: str, moment: float | None, live: list[quota.QuotaWindow]
) -> PastWindow | None:
    """The one that held that moment, or with none the one heard of last. `live` are readings that no log may have."""
    length = quota.length(name) or 0
    # Rounded as in the log, or a reading could seem to come before the spending that it came with.
    readings = [
        (round(one.observed_at, 3), one.percent, one.resets_at) for one in live if one.name == name and one.resets_at
    ]
    if moment is None:
        candidates = readings + database.execute(f"{_READINGS} ORDER BY time DESC LIMIT 1", [account, name]).fetchall()
    else:
        nearby = database.execute(
            f"{_READINGS} AND time BETWEEN ? AND ?", [account, name, moment - length, moment + length]
        )
        candidates = [one for one in (*readings, *nearby) if one[2] - length <= moment < one[2]]
    if not candidates:
        return None
    return whole_window(database, account, name, max(candidates)[2], [max(candidates), *readings])


def whole_window(
    database: Database, account: str, name: str, resets_at: float, known: Iterable[tuple[float, float, float]] = ()
) -> PastWindow:
    """With all its readings: those of the index, and the `known` ones."""
    since = resets_at - (quota.length(name) or 0)
    stored = database.execute(f"{_READINGS} AND time BETWEEN ? AND ?", [account, name, since, resets_at])
    own = sorted({(seen, used) for seen, used, resets in (*known, *stored) if quota.same_reset(resets, resets_at)})
    return PastWindow(resets_at, own, next((seen for seen, percent in own if percent >= 100), None))
