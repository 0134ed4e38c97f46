"""The quota for the report: its readings, and what used each five-hour window."""

from typing import Any

from nazar_statusline.core import formats, quota
from nazar_statusline.core.quota.work_days import days_between, work_between
from nazar_statusline.explain.quota import WindowAnswer, answer_for
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries import causes
from nazar_statusline.history.queries.quota_use import QuotaUse
from nazar_statusline.history.queries.quota_windows import PastWindow
from nazar_statusline.history.queries.scope import Scope
from nazar_statusline.history.queries.window_sizes import WindowSizes
from nazar_statusline.savings.options import Setup
from nazar_statusline.ui.report.thinning import thinned
from nazar_statusline.ui.tables import quota as wording
from nazar_statusline.ui.tables.past import about_the_limit

_POINTS_A_QUOTA = 1500
_SESSIONS_A_WINDOW = 8
_WINDOWS_EXPLAINED = 150  # a month of work around the clock


def ran_out(window: PastWindow, scope: Scope) -> bool:
    """Return whether a window ran out within the period. A window runs out once, even if that was before the period."""
    return window.full_at is not None and window.full_at < scope.until


def readings(name: str, windows: list[PastWindow], scope: Scope, work_days: list[str]) -> dict[str, Any]:
    def drawn(window: PastWindow) -> dict[str, Any]:
        shown = window.within(scope).readings
        kept = thinned([reading.percent for reading in shown], _POINTS_A_QUOTA // len(windows))
        points = [(int(shown[place].time), shown[place].percent) for place in kept]
        pace = _even_pace(window, work_days) if name == quota.SEVEN_DAY and window.resets_at else []
        return {"resetsAt": window.resets_at, "readings": points} | ({"evenPace": pace} if pace else {})

    return {
        "label": quota.label(name),
        "windows": [drawn(window) for window in sorted(windows, key=lambda window: window.readings[0].time)],
        "ranOut": [(int(window.full_at or 0), window.resets_at) for window in windows if ran_out(window, scope)],
    }


def _even_pace(week: PastWindow, work_days: list[str]) -> list[tuple[int, float]]:
    """Return the figure at the start of the week and at each day's end, were it spread evenly over the work days."""
    whole = work_between(week.start, week.end, work_days)
    moments = [week.start, *(until for _, until, _ in days_between(week.start, week.end))]
    return [(int(moment), round(100 * work_between(week.start, moment, work_days) / whole, 2)) for moment in moments]


def explained(
    database: Database, account: str, windows: list[PastWindow], shown_sessions: set[str], setup: Setup
) -> list[dict[str, Any]]:
    """Return the windows as `explain --quota` has them. If there are too many, those that ran out come first."""
    known = [part for window in windows if window.resets_at for part in window.parts()]
    kept = sorted(known, key=lambda window: (window.full_at is None, -window.end))[:_WINDOWS_EXPLAINED]
    sizes = WindowSizes(database, account)
    answers = (answer_for(database, window, setup, sizes) for window in kept)
    return [_for_the_page(answer, shown_sessions) for answer in answers if answer]


def limit_answer(database: Database, account: str) -> str:
    return about_the_limit(WindowSizes(database, account).change())


def _for_the_page(answer: WindowAnswer, shown_sessions: set[str]) -> dict[str, Any]:
    use = answer.use
    return {
        "start": use.start,
        "end": use.window.end,
        "used": use.window.percent,
        "ranOutAt": use.window.ran_out_at,
        "size": answer.size and round(answer.size, 3),
        "label": quota.label(use.window.name),
        "summary": " ".join(wording.summary(use, shown_sessions)),
        "notes": wording.notes(answer),
        "sessions": _session_shares(use, shown_sessions),
        "causes": wording.cause_shares(use),
        "meanings": [
            f"{causes.LABELS[name]}: {causes.MEANINGS[name]}" for name in use.causes if name in causes.MEANINGS
        ],
        "models": wording.model_shares(use),
        "costliest": [
            (int(moment), wording.session_name(use, session), what)
            for moment, session, what in (*wording.costliest_turns(use), *wording.costliest_events(use))
            if session in shown_sessions
        ],
        "advice": answer.advice,
    }


def _session_shares(use: QuotaUse, shown_sessions: set[str]) -> list[tuple[str, float, str | None]]:
    """Return each session's name, share and id. A report on one project or period names no session outside it."""
    named = [session for session in use.sessions if session in shown_sessions][:_SESSIONS_A_WINDOW]
    rest = [share for session, share in use.sessions.items() if session not in named]
    rows: list[tuple[str, float, str | None]] = [
        (wording.session_with_place(use, session, 200), use.sessions[session], session) for session in named
    ]
    if rest:
        rows.append((formats.plural(len(rest), "other session"), sum(rest), None))
    return rows
