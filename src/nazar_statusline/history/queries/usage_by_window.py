"""The ledger, added up by five-hour window."""

import time
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field

from nazar_statusline.core import quota
from nazar_statusline.core.formats import HOUR
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.quota_windows import PastWindow, windows_in
from nazar_statusline.history.queries.scope import UNKNOWN, Scope
from nazar_statusline.history.queries.usage import Amount, Total, Usage
from nazar_statusline.history.queries.window_sizes import WindowSizes

_LENGTH = 5 * HOUR


@dataclass
class WindowUsage:
    window: PastWindow
    size: float | None = None
    total: Total = field(default_factory=Total)

    @property
    def key(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self.window.start))


def usage_by_window(database: Database, scope: Scope, usage: Usage) -> list[WindowUsage]:
    """Return the windows, the oldest first. `usage` must have been read by response."""
    known: dict[str, list[WindowUsage]] = defaultdict(list)
    for window in windows_in(database, scope, quota.FIVE_HOUR):
        if window.resets_at:
            known[window.account].append(WindowUsage(window))
    for account, own in known.items():
        sizes = WindowSizes(database, account)
        for one in own:
            one.size = sizes.size(one.window)
    guessed: dict[str, list[WindowUsage]] = defaultdict(list)
    for amount in sorted(usage.amounts, key=lambda amount: amount.time):
        account = usage.sessions[amount.session].account or UNKNOWN
        holder = _holding(known[account], amount) or _guessed(guessed[account], known[account], account, amount.time)
        holder.total.add(amount)
    found = [one for by_account in (known, guessed) for own in by_account.values() for one in own]
    if scope.project or scope.machine:
        found = [one for one in found if one.total.has_tokens or one.total.cost]
    return sorted(found, key=lambda one: one.window.start)


def _holding(windows: list[WindowUsage], amount: Amount) -> WindowUsage | None:
    """Return the window in which an amount fell. Of two logins' it is the one that its session heard of."""
    first = bisect_right(windows, amount.time, key=lambda one: one.window.end)
    last = bisect_right(windows, amount.time + _LENGTH, key=lambda one: one.window.end)
    holding = windows[first:last]
    if len(holding) > 1:
        heard = [one for one in holding if any(reading.session == amount.session for reading in one.window.readings)]
        holding = heard or holding
    return holding[0] if holding else None


def _guessed(guessed: list[WindowUsage], known: list[WindowUsage], account: str, moment: float) -> WindowUsage:
    """Return the window that a moment lies in.

    Where no reading says, a window is taken to begin at the full hour before its first response.
    """
    if guessed and moment < guessed[-1].window.end:
        return guessed[-1]
    place = bisect_right(known, moment, key=lambda one: one.window.end)
    earlier_ends = [one.window.end for one in (*guessed[-1:], *known[:place][-1:])]
    start = max([moment - moment % HOUR, *earlier_ends])
    end = min([start + _LENGTH, *(one.window.start for one in known[place : place + 1])])
    guessed.append(WindowUsage(PastWindow(account, quota.FIVE_HOUR, None, start, end)))
    return guessed[-1]
