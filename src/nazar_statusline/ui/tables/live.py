"""Sessions and quota for a terminal. Names from payloads go into `Text`, so they are never read as markup."""

from collections.abc import Callable

from rich.table import Table
from rich.text import Text

from nazar_statusline.client.session_registry import ENDED, WAITING, WORKING
from nazar_statusline.core import formats, quota
from nazar_statusline.core.context.bands import band
from nazar_statusline.core.context.turns import TRIGGER_LETTERS
from nazar_statusline.core.quota import QuotaWindow, model_limits
from nazar_statusline.core.quota.budget import budget_of
from nazar_statusline.core.values import text
from nazar_statusline.line.clock import clock_time
from nazar_statusline.line.paint.themes import bar, sparkline
from nazar_statusline.sessions.snapshots import Snapshot

STYLES = {"calm": "color(71)", "notice": "color(178)", "warning": "color(208)", "critical": "color(196)"}
# Full blocks would run together from row to row, so meters are squares and trends stop short of the top.
METER_GLYPHS = {"filled": "■", "empty": "·"}
_TREND_GLYPHS = {"levels": "▁▂▃▄▅▆"}
_STATUS_STYLES = {WAITING: "bold underline color(214)", WORKING: "color(71)"}
NO_QUOTA = "No current quota is known. With a subscription, it comes with Claude Code's next response."
OLD_QUOTA = (
    "These figures are old: work has run since without reporting the quota, as `claude -p` does without the plugin."
)
UNKNOWN = "-"


def meter(percent: float | None, cells: int, role: str | None = None) -> Text:
    if percent is None:
        return Text(UNKNOWN)
    return Text(
        f"{bar(percent, cells, METER_GLYPHS)} {formats.percent(percent):>3}".lstrip(), STYLES[role or band(percent)]
    )


def about_quota(windows: list[QuotaWindow], work_days: list[str], now: float) -> Text:
    if used_up := [window for window in windows if window.percent >= 100]:
        last = max(used_up, key=QuotaWindow.ends_by)
        until = f" until {clock_time(last.resets_at, now)}" if last.resets_at else ""
        return Text(f"Your {quota.label(last.name)} quota is used up{until}.", "bold")
    run_outs = [(seconds, window.name) for window in windows if (seconds := window.seconds_until_full(now, work_days))]
    if run_outs:
        seconds, name = min(run_outs)
        return Text(f"At this pace, your {quota.label(name)} quota lasts another {formats.countdown(seconds)}.", "bold")
    fullest = max(windows, key=lambda window: window.percent)
    left = 100 - formats.whole_percent(fullest.percent)
    return Text(f"You have {left}% of your {quota.label(fullest.name)} quota left.", "bold")


def about_sessions(snapshots: list[Snapshot]) -> Text:
    if not snapshots[0].is_captured:
        return Text(f"Your latest {formats.plural(len(snapshots), 'session')}, from Claude Code's transcripts.", "bold")
    count = sum(snapshot.activity.status == WAITING for snapshot in snapshots)
    need = f"{count or 'none'} {'need' if count > 1 else 'needs'} you"
    return Text(f"{formats.plural(len(snapshots), 'session')}, and {need}.", "bold")


def about_session(snapshot: Snapshot) -> Text:
    figures = snapshot.figures
    if figures.percent is not None:
        return Text(f"The context of {name(snapshot)} is {formats.percent(figures.percent)} full.", "bold")
    size = f"{formats.count(figures.tokens)} tokens" if figures.tokens else "no known size yet"
    return Text(f"The context of {name(snapshot)} has {size}.", "bold")


def quota_table(accounts: list[tuple[str, list[QuotaWindow]]], work_days: list[str], now: float) -> Table | Text:
    table = Table.grid(padding=(0, 1))
    is_named = any(name for name, _ in accounts)
    for name, windows in accounts:
        for window in windows:
            age = window.age(now) or 0
            seen = Text(style="dim")
            if age >= 10 * formats.MINUTE:
                seen.append(f" (seen {formats.duration(age)} ago)")
            title = []
            if is_named:
                title.append(Text(name if window is windows[0] else "", "color(74)"))
            bar_width = 10 if is_named else 20
            figure = Text(quota.label(window.name), "bold"), meter(window.percent, bar_width)
            table.add_row(*title, *figure, Text(quota.outlook(window, now, work_days)) + seen)
    if table.row_count:
        return table
    return Text(NO_QUOTA, "dim")


def budgets(accounts: list[tuple[str, list[QuotaWindow]]], work_days: list[str], now: float) -> list[Text]:
    """Return a sentence on each account's week. It is named only beside others."""
    found = [(name, budget) for name, windows in accounts if (budget := budget_of(windows, work_days, now))]
    return [Text((f"{name}, " if len(accounts) > 1 else "") + budget.sentence()) for name, budget in found]


def model_limit_lines(limits: list[QuotaWindow], now: float) -> list[Text]:
    lines = []
    for limit in limits:
        details = ", ".join(filter(None, (quota.resets_in(limit, now), f"read {model_limits.age(limit, now)}")))
        said = f"{limit.name}'s own week: {formats.percent(limit.percent)} used, {details}."
        lines.append(Text(said, STYLES[band(limit.percent)]))
    if lines:
        lines[-1].append(" /usage refreshes it.", "dim")
    return lines


def status(snapshot: Snapshot) -> Text:
    activity = snapshot.activity
    if snapshot.pause and activity.status != WAITING:
        until = snapshot.pause.until
        said = f"paused until {clock_time(until, snapshot.figures.now)}" if until else "paused"
        return Text(said, STYLES["notice"])
    cause = ""
    if activity.waiting_for:
        cause = f": {activity.waiting_for.removesuffix(' prompt')}"
    return Text((activity.status or "?") + cause, _STATUS_STYLES.get(activity.status or "", ""))


def name(snapshot: Snapshot) -> str:
    own = snapshot.name or (text(snapshot.session_id) or UNKNOWN)[:8]
    if snapshot.is_headless:
        return f"{own} (headless)"
    return own


def place(snapshot: Snapshot) -> str | None:
    """Return the project, and what tells this checkout of it from the others."""
    payload = snapshot.figures.payload
    checkout = payload.worktree or snapshot.branch
    if payload.project and checkout and checkout != payload.project:
        return f"{payload.project}:{checkout}"
    return payload.project


def delta(snapshot: Snapshot) -> str | None:
    figures = snapshot.figures
    if figures.turns.mark:
        drop = ""
        if figures.turns.drop:
            drop = f" {formats.signed_count(-figures.turns.drop)}"
        return "⟲" + TRIGGER_LETTERS.get(figures.turns.mark, "") + drop
    if figures.delta is None:
        return None
    arrow = "▼" if figures.delta < 0 else "▲"
    return arrow + formats.signed_count(figures.delta)


def room(snapshot: Snapshot) -> str | None:
    left = snapshot.figures.tokens_left
    if left is None:
        return None
    return f"~{formats.count(left)}"


def _trend(snapshot: Snapshot) -> Text:
    return Text(sparkline(snapshot.figures.turns.points[-8:], _TREND_GLYPHS) or UNKNOWN, "color(74)")


def _cache(snapshot: Snapshot) -> str | None:
    is_warm = snapshot.figures.is_cache_warm
    if is_warm is None:
        return None
    return "warm" if is_warm else "cold"


def _age(snapshot: Snapshot) -> str | None:
    if snapshot.age is None or snapshot.age < -formats.MINUTE:
        return None
    return formats.duration(snapshot.age)


def _waited(snapshot: Snapshot) -> str | None:
    activity = snapshot.activity
    if activity.since and activity.status == WAITING:
        return formats.duration(snapshot.figures.now - activity.since)
    return None


def _cost(snapshot: Snapshot) -> str | None:
    if snapshot.figures.cost is None:
        return None
    return formats.dollars(snapshot.figures.cost)


CELLS: dict[str, Callable[[Snapshot], Text | str | None]] = {
    "Session": lambda snapshot: text(snapshot.session_id),
    "Status": status,
    "Waited": _waited,
    "Name": name,
    "Project": place,
    "Account": lambda snapshot: snapshot.account_name,
    "Model": lambda snapshot: snapshot.figures.model,
    "Context": lambda snapshot: meter(snapshot.figures.percent, 5, snapshot.figures.band),
    "Tokens": lambda snapshot: formats.fill(snapshot.figures.tokens, None),
    "Delta": delta,
    "Trend": _trend,
    "Tokens left": room,
    "Cost": _cost,
    "Cache": _cache,
    "Age": _age,
}


def cell(snapshot: Snapshot, column: str) -> Text:
    found = CELLS[column](snapshot)
    return dimmed(snapshot, found if isinstance(found, Text) else Text(found or UNKNOWN))


def dimmed(snapshot: Snapshot, shown: Text) -> Text:
    """Dim the text of a session that has ended, or of which nothing has been heard for a while."""
    is_gone = snapshot.activity.status == ENDED or (snapshot.activity.status is None and snapshot.is_quiet)
    if is_gone:
        return Text(shown.plain, "dim")
    return shown


def sessions_table(snapshots: list[Snapshot]) -> Table:
    """Return the table of sessions, with whole ids to copy."""
    columns = ("Session", "Status", "Name", "Project", "Context", "Tokens left", "Age")
    table = Table(box=None, pad_edge=False, collapse_padding=True)
    for column in columns:
        table.add_column(column, no_wrap=column not in ("Name", "Project", "Status", "Tokens left"))
    for snapshot in snapshots:
        cells = {column: cell(snapshot, column) for column in columns}
        if not snapshot.is_captured:  # a transcript does not say how large the context can get
            cells["Context"] = cell(snapshot, "Tokens")
        table.add_row(*(cells | {"Name": dimmed(snapshot, Text(snapshot.name or UNKNOWN))}).values())
    return table


def session_details(snapshot: Snapshot) -> Table:
    figures = snapshot.figures
    if figures.turns_left is None:
        turns = None
    else:
        turns = formats.turns(figures.turns_left)
    chance = figures.compaction_chance
    risk = None
    if chance and chance >= 0.01:
        risk = f"~{formats.percent(100 * chance)} chance in the next turn"
    if snapshot.age is None:
        age = "age unknown"
    else:
        age = f"{formats.duration(snapshot.age)} ago"
    rows = {
        "Session": text(snapshot.session_id),
        "Name": snapshot.name,
        "Status": status(snapshot),
        "Project": place(snapshot),
        "Account": snapshot.account_name,
        "Model": figures.model,
        "Context": meter(figures.percent, 20, figures.band) + f" {formats.fill(figures.tokens, figures.window)}",
        "This turn": " ".join(filter(None, (delta(snapshot), figures.cause, sparkline(figures.turns.points[-8:])))),
        "Until compaction": ", ".join(filter(None, (room(snapshot), turns, risk))),
        "Compactions": None if snapshot.compactions is None else str(snapshot.compactions),
        "Cost": _cost(snapshot),
        "Last heard": f"{age}, {'fresh' if snapshot.is_fresh else 'not fresh'}",
    }
    table = Table.grid(padding=(0, 2))
    for title, value in rows.items():
        cell = value if isinstance(value, Text) else Text(value or UNKNOWN)
        table.add_row(Text(title, "bold"), cell)
    return table
