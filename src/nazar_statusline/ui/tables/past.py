"""The usage and the history, for a terminal."""

import time

from rich.table import Table
from rich.text import Text

from nazar_statusline.core import formats
from nazar_statusline.core.values import text
from nazar_statusline.history.queries.scope import Scope, SessionFacts
from nazar_statusline.history.queries.usage import Group, Total, Usage
from nazar_statusline.history.queries.usage_by_window import WindowUsage
from nazar_statusline.history.queries.window_sizes import LimitChange
from nazar_statusline.ledger.rows import Turn

_UNKNOWN = "-"
TITLES = {"week": "Week from", "pr": "Pull request", "mcp": "MCP server"}
WINDOWS_NOTE = "Size: how much work fitted in, against your usual. ~ before a time: the start is estimated."
_LONGEST_NAME = 24


def about_usage(usage: Usage, scope: Scope) -> Text:
    total = usage.total
    ends = (
        max(scope.since, min(amount.time for amount in usage.amounts) if usage.amounts else 0),
        min(scope.until - 1, time.time()),
    )
    period = " to ".join(dict.fromkeys(time.strftime("%b %d", time.localtime(moment)) for moment in ends))
    sessions = formats.plural(len({amount.session for amount in usage.amounts}), "session")
    if total.cost is None:
        return Text(f"{period}: {formats.count(total.tokens.total)} tokens, in {sessions}.", "bold")
    return Text(f"{period}: {_amounts(total)[-1]} at API prices, in {sessions}.", "bold")


def about_the_limit(change: LimitChange) -> str:
    """Answer whether the limit has changed."""
    if not change.can_be_told:
        return "It is too early to tell whether your limit has changed: that takes six well-used 5h windows."
    if change.since is None:
        first = time.strftime("%b %d", time.localtime(change.looked_from))
        return f"Your limit shows no change: since {first}, about as much work has fitted into a 5h window."
    day = time.strftime("%b %d", time.localtime(change.since))
    way = "fallen" if change.size < 1 else "risen"
    fits = f"a 5h window holds ~{change.size:.0%} of the work that it held before"
    return f"Your limit seems to have {way}: since {day}, {fits}. A change in your use elsewhere looks the same."


def _table_of_totals(first_column: str, *more_columns: str) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column(first_column, overflow="fold")
    for column in ("Input", "Output", "Cache writes", "Cache reads", "Cost", *more_columns):
        table.add_column(column, justify="right", no_wrap=not more_columns)
    return table


def usage_table(usage: Usage, grouping: str, groups: list[Group]) -> Table:
    table = _table_of_totals(TITLES.get(grouping, grouping.capitalize()))
    for group in groups:
        title = title_of(group)
        if grouping == "session":
            title = f"{group.key[:8]} {group.beside or usage.sessions[group.key].project}"
        table.add_row(Text(text(title) or _UNKNOWN), *_amounts(group.total))
    table.add_row("Total", *_amounts(usage.total), style="bold")
    return table


def title_of(group: Group) -> str:
    return f"{group.key} ({group.beside})" if group.beside else group.key


def windows_table(usage: Usage, windows: dict[str, WindowUsage]) -> Table:
    table = _table_of_totals("Window from", "Used", "Ran out", "Size")
    table.columns[0].no_wrap = True
    for key, one in windows.items():
        percent = one.window.since_last_fall().percent
        ran_out_at = one.window.ran_out_at
        table.add_row(
            Text(key if one.window.resets_at else f"~{key}"),
            *_amounts(one.total),
            _UNKNOWN if percent is None else formats.percent(percent),
            time.strftime("%H:%M", time.localtime(ran_out_at)) if ran_out_at else "",
            _UNKNOWN if one.size is None else f"~{one.size:.2f}",
        )
    table.add_row("Total", *_amounts(usage.total), style="bold")
    return table


def _amounts(total: Total) -> list[str]:
    counts = [formats.count(count) if total.has_tokens else _UNKNOWN for count in total.tokens.as_list()]
    if total.cost is None:
        return [*counts, _UNKNOWN]
    cost = f"~{formats.dollars(total.cost)}"
    if total.sessions_without_cost:
        cost += "+"
    return [*counts, cost]


def cost_note(total: Total) -> str:
    note = "Cost is at API prices. On a subscription, it is not what you pay."
    if count := len(total.sessions_without_cost):
        sessions = "1 session lacks" if count == 1 else f"{count} sessions lack"
        note += f"\n{sessions} a cost figure, for a model without a price; + marks a sum that leaves one out."
    return note


def reach_notes(reach: dict[str, float]) -> list[Text]:
    named = [f"{name} to {time.strftime('%b %d %H:%M', time.localtime(moment))}" for name, moment in reach.items()]
    return [Text(f"How far the files reach: {', '.join(named)}.")] if named else []


def turns_table(turns: list[Turn], sessions: dict[str, SessionFacts]) -> Table:
    """Return the turns with each session's together, and the session that was active last at the end."""
    columns = "Session", "When", "Project", "Model", "Turn", "Context", "Added", "Cost", "Compaction"
    table = Table(*columns, box=None, pad_edge=False, collapse_padding=True)
    last_active = {turn.session: place for place, turn in enumerate(turns)}
    named: set[str] = set()
    for turn in sorted(turns, key=lambda turn: last_active[turn.session]):
        name = Text(
            f"{turn.session[:8]} {sessions[turn.session].name or ''}".strip(), "dim" if turn.session in named else ""
        )
        name.truncate(_LONGEST_NAME, overflow="ellipsis")
        named.add(turn.session)
        table.add_row(
            name,
            time.strftime("%b %d %H:%M", time.localtime(turn.time)),
            text(turn.project),
            text(turn.model),
            str(turn.number),
            None if turn.tokens is None else formats.count(turn.tokens),
            None if turn.delta is None else formats.signed_count(turn.delta),
            None if turn.cost is None else formats.dollars(turn.cost),
            text(turn.compaction),
        )
    return table
