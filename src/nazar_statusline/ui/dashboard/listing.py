"""The dashboard's list of sessions: its order, its filter, and which columns a width leaves room for."""

from rich.console import Group
from rich.table import Table
from rich.text import Text

from nazar_statusline.client.session_registry import ENDED, IDLE, WAITING, WORKING
from nazar_statusline.core import formats
from nazar_statusline.sessions.snapshots import Snapshot
from nazar_statusline.ui.dashboard.source import Overview
from nazar_statusline.ui.tables import live
from nazar_statusline.ui.tables.quota import using_now

_SHARE = "5h share"
_COLUMNS = (
    *("Status", "Waited", "Name", "Project", "Account", "Model", "Context", "Tokens", "Delta", "Trend", "Tokens left"),
    *(_SHARE, "Cost", "Cache", "Age"),
)
_GIVING_WAY = ("Cache", "Tokens left", "Delta", "Trend", "Model", "Age", "Cost")  # in this order
_NAMES = ("Name", "Project", "Account", "Model", "Status")
_ROOMY_NAME = 20
_SHORTEST_NAME = 7
_ROOMY_SCREEN = 120
_RANKS = {WAITING: 0, WORKING: 1, IDLE: 1, None: 1, ENDED: 3}


def in_order(snapshots: list[Snapshot]) -> list[Snapshot]:
    """Sort sessions for the dashboard.

    Those that wait come first, the longest on top. Other live sessions keep their places, or rows would swap.
    """

    def place(snapshot: Snapshot) -> tuple[int, float]:
        status = snapshot.activity.status
        if status == ENDED or (status is None and snapshot.is_quiet):
            return max(2, _RANKS[status]), snapshot.age or 0
        waiting_since = snapshot.activity.since if status == WAITING else None
        return _RANKS[status], waiting_since or snapshot.state.first_seen_at or 0

    return sorted(snapshots, key=place)


def matches(snapshot: Snapshot, words: str) -> bool:
    facts = [live.cell(snapshot, column).plain for column in ("Session", *_NAMES)]
    searched = " ".join([*facts, snapshot.branch or ""]).casefold()
    return all(word in searched for word in words.casefold().split())


def fitted(overview: Overview, snapshots: list[Snapshot], width: int) -> tuple[list[Text], list[list[Text]]]:
    """Return the heading and the rows, each cell padded to its column's width."""
    gap = 2 if width >= _ROOMY_SCREEN else 1
    columns = {name: [Text(name), *(_cell(overview, one, name) for one in snapshots)] for name in _COLUMNS}
    widths = {name: max(cell.cell_len for cell in cells) for name, cells in columns.items()}
    accounts = {snapshot.account_name for snapshot in overview.snapshots}

    def excess(longest_name: int) -> int:
        needed = (min(cells, longest_name) if name in _NAMES else cells for name, cells in widths.items())
        return sum(needed) + gap * len(widths) - width

    if len(accounts) < 2:
        del widths["Account"]
    if not any(one.activity.status == WAITING and one.activity.since for one in snapshots):
        del widths["Waited"]
    for name in _GIVING_WAY:
        if excess(_ROOMY_NAME) > 0:
            del widths[name]
    if excess(_ROOMY_NAME) > 0:  # the meter gives way to its figure
        columns["Context"] = [
            Text("Fill"),
            *(live.dimmed(one, live.meter(one.figures.percent, 0, one.figures.band)) for one in snapshots),
        ]
        widths["Context"] = 4
    longest_name = next(
        (cells for cells in range(max(widths.values()), _SHORTEST_NAME, -1) if excess(cells) <= 0), _SHORTEST_NAME
    )
    for name, cells in widths.items():
        for cell in columns[name]:
            cell.truncate(min(cells, longest_name) if name in _NAMES else cells, overflow="ellipsis")
        shown = max(cell.cell_len for cell in columns[name])
        columns[name] = [Text.assemble(" " * gap, cell, " " * (shown - cell.cell_len)) for cell in columns[name]]
    heading, *rows = ([*row] for row in zip(*(columns[name] for name in widths), strict=True))
    return heading, rows


def quota_and_its_users(overview: Overview, now: float) -> Group:
    sentences = [using_now(use, now) for use in overview.uses]
    if any(use.sessions for use in overview.uses):
        sentences.append(f"{_SHARE}: what a session took of the whole 5h limit.")
    table = live.quota_table(overview.quotas, overview.work_days, now)
    return Group(table, *live.budgets(overview.quotas, overview.work_days, now), *map(Text, filter(None, sentences)))


def as_table(overview: Overview, width: int) -> Table:
    heading, rows = fitted(overview, in_order(overview.snapshots), width)
    table = Table(*(title.plain for title in heading), box=None, padding=0)
    for row in rows:
        table.add_row(*row)
    return table


def _cell(overview: Overview, snapshot: Snapshot, column: str) -> Text:
    if column != _SHARE:
        return live.cell(snapshot, column)
    share = overview.points_of(snapshot.session_id)
    if share is None:
        written = live.UNKNOWN
    else:
        written = "<1%" if share < 1 else f"~{formats.percent(share)}"
    return live.dimmed(snapshot, Text(written))
