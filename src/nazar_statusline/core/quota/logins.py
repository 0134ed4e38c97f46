"""The quota that the sessions of one config dir share, though some of them repeat old figures.

A config dir can be logged in to one account after another, and sessions of both may stay open. No payload names its
account, but two windows of one length that are both running and reset at different times cannot be the same one's.
So the quota is a list of logins, the one heard from last in front. What came with a response is news, and news wins
whatever the clock says. Only a window that has just been used up stays so.
"""

from __future__ import annotations

from nazar_statusline.core.quota import FIVE_HOUR, SEVEN_DAY, QuotaWindow, current, in_order, length, same_reset

Login = list[QuotaWindow]
# How much a process's figures weigh: they just arrived, they may be of any age, or it has sent them before.
NEWS = "news"
FIRST = "first"
REPEAT = "repeat"
_MOST_LOGINS = 4


def offer(logins: list[Login], offered: Login, novelty: str, now: float, heard_at: float | None = None) -> list[Login]:
    """Return the logins after a process's figures, which it has `heard_at` or now. The same list if nothing changed."""
    if not offered:
        return logins
    known = login_of(logins, offered, now)
    merged = _merged(known or [], offered, novelty, now, min(now, heard_at or now))
    if merged == known:
        return logins
    others = [login for login in logins if login is not known]
    if novelty == NEWS or (known is None and novelty == FIRST and _is_later(merged, latest(logins, now))):
        return [merged, *others][:_MOST_LOGINS]
    if known is None:
        return [*others[: _MOST_LOGINS - 1], merged]
    return [merged if login is known else login for login in logins]


def login_of(logins: list[Login], reported: Login, now: float) -> Login | None:
    """Return the login that a process with these figures belongs to."""
    possible = [login for login in logins if not _contradicts(login, reported, now)]
    if len(possible) > 1:
        return max(possible, key=lambda login: _shared_running_windows(login, reported, now))
    return possible[0] if possible else None


def shown_by(logins: list[Login], reported: Login, now: float) -> Login:
    """Return the current windows for a process that has reported these: the newest that any of its login has heard."""
    return current(login_of(logins, reported, now) or reported, now)


def marked_if_on_credits(logins: list[Login], offered: Login, now: float) -> Login:
    """Mark the windows that were used up before a response that has succeeded: credits have paid for it.

    A window of one model says nothing of the kind, since the response may be another model's.
    """
    known = {window.name: window for window in login_of(logins, offered, now) or []}
    return [
        QuotaWindow(window.name, window.percent, window.resets_at, window.observed_at, True)
        if window.name in (FIVE_HOUR, SEVEN_DAY) and _stays_used_up(known.get(window.name), window, now)
        else window
        for window in offered
    ]


def _stays_used_up(before: QuotaWindow | None, after: QuotaWindow, now: float) -> bool:
    if before is None or not before.is_current(now):
        return False
    return min(before.percent, after.percent) >= 100 and same_reset(before.resets_at or 0, after.resets_at or 0)


def latest(logins: list[Login], now: float) -> Login:
    """Return the login that was heard last, for a reader that speaks for no session."""
    running = (login for login in logins if any(window.is_current(now) for window in login))
    return next(running, logins[0] if logins else [])


def _pairs(first: Login, second: Login) -> list[tuple[QuotaWindow, QuotaWindow]]:
    """Return the timed windows that both have, with a known reset."""
    by_name = {window.name: window for window in second if window.resets_at and length(window.name)}
    return [(window, by_name[window.name]) for window in first if window.resets_at and window.name in by_name]


def _contradicts(login: Login, reported: Login, now: float) -> bool:
    return any(
        ours.is_current(now) and theirs.is_current(now) and not same_reset(ours.ends_by(), theirs.ends_by())
        for ours, theirs in _pairs(login, reported)
    )


def _shared_running_windows(login: Login, reported: Login, now: float) -> int:
    return sum(ours.is_current(now) and theirs.is_current(now) for ours, theirs in _pairs(login, reported))


def _is_later(login: Login, other: Login) -> bool:
    return all(ours.ends_by() >= theirs.ends_by() for ours, theirs in _pairs(login, other)[:1])


def _merged(known: Login, offered: Login, novelty: str, now: float, heard_at: float) -> Login:
    windows = {window.name: window for window in known}
    for window in offered:
        before = windows.get(window.name)
        was_on_credits = bool(before and before.is_on_credits) and _stays_used_up(before, window, now)
        candidate = QuotaWindow(
            window.name, window.percent, window.resets_at, heard_at, window.is_on_credits or was_on_credits
        )
        if before is None or _beats(candidate, before, novelty, now):
            if before and novelty == NEWS:
                candidate.follow(before)
            elif before:
                candidate.follow_the_day(before)
            windows[window.name] = candidate
    return in_order(list(windows.values()))


def _beats(candidate: QuotaWindow, known: QuotaWindow, novelty: str, now: float) -> bool:
    if novelty == REPEAT or not candidate.is_current(now) or candidate.lags_behind_used_up(known):
        return False
    # Within one window the figure only rises, so the higher of two undated readings is the newer.
    return novelty == NEWS or candidate.percent > known.percent or not known.is_current(now)
