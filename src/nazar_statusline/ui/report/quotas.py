"""The quota for the report: its readings, and what used each five-hour window."""

from typing import Any

from nazar_statusline.api.quota import advice_on
from nazar_statusline.core import quota
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.quota_use import QuotaUse, use_of
from nazar_statusline.history.queries.quota_windows import PastWindow, whole_window
from nazar_statusline.ui.report.thinning import thinned
from nazar_statusline.ui.tables import quota as wording

_POINTS_A_QUOTA, _SESSIONS_A_WINDOW = 1500, 8
_WINDOWS_EXPLAINED = 150  # a month of work around the clock


def readings(name: str, windows: list[PastWindow]) -> dict[str, Any]:
    def drawn(window: PastWindow) -> dict[str, Any]:
        kept = thinned([percent for _, percent in window.readings], _POINTS_A_QUOTA // len(windows))
        points = [window.readings[index] for index in kept]
        return {"resetsAt": window.resets_at, "readings": [(int(moment), percent) for moment, percent in points]}

    return {
        "label": quota.label(name),
        "windows": list(map(drawn, windows)),
        "ranOut": [(int(window.ran_out_at), window.resets_at) for window in windows if window.ran_out_at],
    }


def worth_explaining(windows: list[PastWindow]) -> list[PastWindow]:
    """The latest first. If there are too many, those that ran out are kept before the others."""
    known = [window for window in windows if window.resets_at]
    kept = sorted(known, key=lambda window: (not window.ran_out_at, -(window.resets_at or 0)))[:_WINDOWS_EXPLAINED]
    return sorted(kept, key=lambda window: -(window.resets_at or 0))


def explained(database: Database, account: str, seen: PastWindow, shown_sessions: set[str]) -> dict[str, Any]:
    """As `explain --quota` has it: the whole window, also where it begins before the period."""
    resets_at = seen.resets_at or 0
    window = whole_window(database, account, quota.FIVE_HOUR, resets_at, [(*seen.readings[-1], resets_at)])
    use = use_of(database, account, quota.FIVE_HOUR, window)
    return {
        "start": use.start,
        "end": use.end,
        "used": use.percent,
        "ranOutAt": use.ran_out_at,
        "elsewhere": wording.elsewhere(use),
        "sessions": _session_shares(use, shown_sessions),
        "causes": wording.cause_shares(use),
        "costliest": [
            (int(moment), wording.session_name(use, session, with_place=False), what)
            for moment, session, what in wording.costliest_events(use)
            if session in shown_sessions
        ],
        "advice": advice_on(use),
    }


def _session_shares(use: QuotaUse, shown_sessions: set[str]) -> list[tuple[str, float, str | None]]:
    """A name, a share and an id. A report on one project or period does not name the sessions outside it."""
    named = [session for session in use.sessions if session in shown_sessions][:_SESSIONS_A_WINDOW]
    rest = [share for session, share in use.sessions.items() if session not in named]
    rows: list[tuple[str, float, str | None]] = [
        (wording.session_name(use, session), use.sessions[session], session) for session in named
    ]
    if rest:
        rows.append(("1 other session" if len(rest) == 1 else f"{len(rest)} other sessions", sum(rest), None))
    return rows
