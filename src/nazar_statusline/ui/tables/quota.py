"""What used a window of the quota, on one screen."""

import time

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from nazar_statusline.api.quota import advice_on
from nazar_statusline.core import formats, quota
from nazar_statusline.history.queries.quota_use import QuotaUse
from nazar_statusline.ui.tables.explanation import bar, clock, rewrote, subagents

CAUSES = {
    "rebuilds": "cache rebuilds",
    "subagents": "subagents",
    "start": "start of the context",
    "results": "tool results",
    "prompts": "prompts and notices",
    "output": "the model's output",
}
_SESSIONS_LISTED, _COSTLIEST_LISTED, _BAR_CELLS = 4, 3, 20
_WORTH_LISTING = 0.01


def heading(use: QuotaUse) -> str:
    """As in "5h window 13:00 to 18:00: 100% used at 16:21."."""
    is_today = time.localtime(use.end)[:3] == time.localtime()[:3] or use.end > time.time()
    if use.name == quota.FIVE_HOUR:
        day = "" if is_today else time.strftime("%b %d ", time.localtime(use.start))
        span = f"{day}{clock(use.start)} to {clock(use.end)}"
    else:
        span = " to ".join(time.strftime("%b %d %H:%M", time.localtime(moment)) for moment in (use.start, use.end))
    ran_out = f" at {clock(use.ran_out_at, use.name != quota.FIVE_HOUR)}" if use.ran_out_at else ""
    return f"{quota.label(use.name)} window {span}: {formats.percent(use.percent)} used{ran_out}."


def session_name(use: QuotaUse, session: str, with_place: bool = True) -> str:
    facts = use.facts[session]
    name = facts.name or session[:8]
    return f"{name} ({facts.project}{', headless' * facts.is_headless})" if with_place else name


def session_shares(use: QuotaUse, most: int = _SESSIONS_LISTED) -> list[tuple[str, float]]:
    shares = [(session_name(use, session), share) for session, share in use.sessions.items()]
    if len(shares) <= most + 1:
        return shares
    return [*shares[:most], (f"{len(shares) - most} more sessions", sum(share for _, share in shares[most:]))]


def cause_shares(use: QuotaUse) -> list[tuple[str, float]]:
    return [(CAUSES[name], share) for name, share in use.causes.items()]


def elsewhere(use: QuotaUse) -> str | None:
    if use.elsewhere and use.elsewhere >= 1:
        return f"~{round(use.elsewhere)} points of it came while nothing ran here: the web, or another computer."
    return None if use.sessions else "No session on this machine is known to have run in it."


def costliest_events(use: QuotaUse) -> list[tuple[float, str, str]]:
    """The time, the session and what happened, in the order of time."""
    events = [
        (one.share, one.time, one.session, rewrote(one.tokens, one.cause, one.pause_seconds)) for one in use.rebuilds
    ]
    events += [
        (one.share, one.time, one.session, f"{subagents(one.agents, one.type)}, {formats.share(one.share)}")
        for one in use.subagents
    ]
    largest = sorted((event for event in events if event[0] >= _WORTH_LISTING), reverse=True)[:_COSTLIEST_LISTED]
    return sorted(event[1:] for event in largest)


def shares_table(*groups: list[tuple[str, float]]) -> Table:
    table = Table.grid(padding=(0, 1))
    for justify in ("left", "left", "right"):
        table.add_column(justify=justify, no_wrap=True, max_width=44, overflow="ellipsis")
    for group in filter(None, groups):
        if table.row_count:
            table.add_row()
        for name, share in group:
            table.add_row(Text(name), bar(share, _BAR_CELLS), formats.share(share))
    return table


def whole(use: QuotaUse) -> list[RenderableType]:
    parts: list[RenderableType] = [Text.assemble((heading(use), "bold"), " Shares are estimates.")]
    parts += filter(None, [elsewhere(use)])
    if use.sessions:
        parts += ["", shares_table(session_shares(use), cause_shares(use))]
    if events := costliest_events(use):
        table = Table.grid(padding=(0, 2))
        for moment, session, what in events:
            when, name = clock(moment, use.name != quota.FIVE_HOUR), session_name(use, session, with_place=False)
            table.add_row(f"  {when}", Text(name[:24]), Text(what))
        parts += ["", Text("Costliest", "bold"), table]
    if sentences := advice_on(use):
        parts += ["", *map(Text, sentences)]
    return parts
