"""Each window of the quota that was seen: its readings, and when it ran out. A refusal is a reading of 100%."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from nazar_statusline.core import quota
from nazar_statusline.core.formats import DAY
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.core.quota.falls import last_fall
from nazar_statusline.core.quota.stretches import Reading
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.scope import OF_THE_ACCOUNT, Scope
from nazar_statusline.ledger.rows import REFUSAL

_OVERLAPPING_WINDOWS = 8
_RENDER_DELAY_SECONDS = 2  # the response that brings a lower figure is written down just before that
TIMED_WINDOWS = quota.FIVE_HOUR, quota.SEVEN_DAY  # each has its own columns
# A process's first render may repeat what it heard long before, with its last response.
_HEARD_AT = "CASE WHEN is_first THEN min(time, coalesce(reaches, time)) ELSE time END"
_ACCOUNT = "(SELECT coalesce(local_account, '') FROM sessions WHERE session = statements.session)"


@dataclass
class PastWindow:
    """One quota window of the past.

    With no `resets_at` and no readings, it only stands for the time from `start` to `end`.
    """

    account: str
    name: str
    resets_at: float | None
    start: float
    end: float
    readings: list[Reading] = field(default_factory=list)
    fell_after: float | None = None  # the time of the last reading before a fall, if these are the ones since

    @property
    def percent(self) -> float | None:
        return max((reading.percent for reading in self.readings), default=None)

    @property
    def full_at(self) -> float | None:
        """The time of the first reading of 100%."""
        return next((reading.time for reading in self.readings if reading.percent >= 100), None)

    @property
    def ran_out_at(self) -> float | None:
        """When it ran out. None also if it was used up before we first looked, since that may have been at any time."""
        first = self.readings[0] if self.readings else None
        if first and first.percent >= 100 and not first.is_refusal:
            return None
        return self.full_at

    def since_last_fall(self) -> "PastWindow":
        """Return the part from the last fall on, or the whole window if its figure never fell."""
        place = last_fall(self.readings)
        if place is None:
            return self
        since = self.readings[place:]
        return replace(self, start=since[0].time, readings=since, fell_after=self.readings[place - 1].time)

    def parts(self) -> list["PastWindow"]:
        """Return the window cut at each fall of its figure, the oldest part first."""
        last = self.since_last_fall()
        if last is self:
            return [self]
        earlier = self.readings[: len(self.readings) - len(last.readings)]
        return [*replace(self, end=last.start - _RENDER_DELAY_SECONDS, readings=earlier).parts(), last]

    def within(self, scope: Scope) -> "PastWindow":
        """Return it with the readings of a period, and the one that held as the period began."""
        earlier = [reading._replace(time=scope.since) for reading in self.readings if reading.time <= scope.since]
        later = [reading for reading in self.readings if scope.since < reading.time < scope.until]
        return replace(self, readings=earlier[-1:] + later)


def windows_in(
    database: Database, scope: Scope, name: str | None = None, live: Iterable[QuotaWindow] = ()
) -> list[PastWindow]:
    """Return the windows that reach into the period, whole, the oldest first. Those of two logins overlap.

    `live` are the account's latest readings, which no log may have.
    """
    margin = quota.length(name or "") or 7 * DAY
    rows = readings_in(database, Scope(scope.since - margin, scope.until + margin, scope.account), name)
    for one in live:
        if one.resets_at and name in (None, one.name):
            # Rounded as in the log, or a reading could seem to come before the spending that it came with.
            rows.append((scope.account, one.name, round(one.observed_at, 3), one.percent, one.resets_at, None, 0))
    found: dict[tuple[str, str], list[PastWindow]] = {}
    for account, kind, moment, percent, resets_at, session, is_refusal in sorted(rows, key=lambda row: row[2]):
        windows = found.setdefault((account, kind), [])
        window = _with_reset(windows, resets_at) or _new_window(windows, account, kind, resets_at, moment)
        window.readings.append(Reading(moment, percent, session, is_refusal))
        window.end = resets_at or moment
    windows = [window for of_one_kind in found.values() for window in of_one_kind]
    reaching = (window for window in windows if window.end > scope.since and window.start < scope.until)
    return sorted(reaching, key=lambda window: window.end)


def readings_in(database: Database, scope: Scope, name: str | None) -> list[tuple[Any, ...]]:
    """Return each reading's account, window, time, percentage, reset and session, and whether it is a refusal.

    A figure that stands still counts once a minute, which is enough to show when a machine fell silent.
    """
    windows = [(f"'{one}'", one, f"{one}_reset", "") for one in TIMED_WINDOWS if name in (None, one)]
    if name is None:
        percent, reset = (f"json_extract(other.value, '$[{place}]')" for place in (0, 1))
        windows.append(("other.key", percent, reset, f"JOIN json_each(other_windows) AS other ON kind != '{REFUSAL}'"))
    rows: list[tuple[Any, ...]] = []
    for window, percent, reset, join in windows:
        rows += database.execute(
            f"""SELECT {_ACCOUNT}, {window}, min({_HEARD_AT}), {percent}, {reset}, session, kind = '{REFUSAL}'
            FROM statements {join}
            WHERE {OF_THE_ACCOUNT} AND {percent} IS NOT NULL AND coalesce({reset}, time + 1) > {_HEARD_AT}
            GROUP BY session, CAST(time / 60 AS INTEGER), 2, 4, 5, 7""",
            scope.times | {"account": scope.account},
        )
    return rows


def _with_reset(windows: list[PastWindow], resets_at: float | None) -> PastWindow | None:
    for window in windows[: -_OVERLAPPING_WINDOWS - 1 : -1]:
        if quota.same_reset(window.resets_at or 0, resets_at or 0):
            return window
    return None


def _new_window(windows: list[PastWindow], account: str, name: str, resets_at: float | None, now: float) -> PastWindow:
    length = quota.length(name)
    start = resets_at - length if resets_at and length else now
    windows.append(PastWindow(account, name, resets_at, start, resets_at or now))
    return windows[-1]


def window_at(
    database: Database, account: str, name: str, moment: float, live: Iterable[QuotaWindow] = ()
) -> PastWindow | None:
    """Return the window that held that moment. Of two logins' it is the one that was heard of last."""
    holding = windows_in(database, Scope(moment, moment + 1, account), name, live)
    return max((one for one in holding if one.resets_at), key=lambda one: one.readings[-1].time, default=None)


def latest_window(database: Database, account: str, name: str, live: list[QuotaWindow]) -> PastWindow | None:
    """Return the window that was heard of last, whenever that was."""
    heard = [(one.observed_at, one.resets_at) for one in live if one.name == name and one.resets_at]
    latest = f"SELECT time, {name}_reset FROM statements WHERE session = ? AND {name}_reset > time ORDER BY time DESC"
    sessions = "SELECT session, time FROM sessions WHERE local_account = ? ORDER BY time DESC"
    for session, active_at in database.execute(sessions, [account]):
        if heard and active_at < max(heard)[0]:
            break
        heard += database.execute(f"{latest} LIMIT 1", [session])
    if not heard:
        return None
    _, resets_at = max(heard)
    return _with_reset(windows_in(database, Scope(resets_at - 1, resets_at, account), name, live), resets_at)


def stand_in_window(account: str, name: str, end: float) -> PastWindow:
    """Return the five hours or seven days up to a time, for when no reading says where a window lay."""
    return PastWindow(account, name, None, end - (quota.length(name) or 0), end)
