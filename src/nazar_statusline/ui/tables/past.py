"""The usage and the history, for a terminal."""

import time

from rich.table import Table
from rich.text import Text

from nazar_statusline.core import formats
from nazar_statusline.core.values import text
from nazar_statusline.history.queries.turns_taken import Turn
from nazar_statusline.history.queries.usage import Total, Usage

_UNKNOWN = "-"


def usage_table(usage: Usage, grouping: str, totals: dict[str, Total]) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("Week from" if grouping == "week" else grouping.capitalize(), overflow="fold")
    for column in ("Input", "Output", "Cache writes", "Cache reads", "Cost"):
        table.add_column(column, justify="right", no_wrap=True)
    for key, total in totals.items():
        facts = usage.sessions.get(key) if grouping == "session" else None
        title = f"{key[:8]} {facts.name or facts.project}" if facts else key
        table.add_row(Text(text(title) or _UNKNOWN), *_amounts(total))
    table.add_row("Total", *_amounts(usage.total()), style="bold")
    return table


def _amounts(total: Total) -> list[str]:
    counts = [formats.count(count) if total.has_tokens else _UNKNOWN for count in total.counts]
    cost = (
        _UNKNOWN if total.cost is None else "~" + formats.dollars(total.cost) + "+" * bool(total.sessions_without_cost)
    )
    return [*counts, cost]


def cost_note(total: Total) -> str:
    note = "Cost is Claude Code's own estimate, shared over each session's days and models."
    if count := len(total.sessions_without_cost):
        note += (
            f"\n{count} session{' lacks' if count == 1 else 's lack'} a cost figure; + marks a sum that leaves one out."
        )
    return note


def turns_table(turns: list[Turn]) -> Table:
    table = Table(
        "When", "Project", "Model", "Turn", "Context", "Added", "Cost", "Compaction", box=None, pad_edge=False
    )
    for turn in turns:
        table.add_row(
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
