"""`watch`: every session at once, live."""

import time

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import DataTable, Footer, Static

from nazar_statusline.api.snapshots import Snapshot
from nazar_statusline.core import formats
from nazar_statusline.history import records
from nazar_statusline.views import curve, tables
from nazar_statusline.views.source import Source

_POLL_SECONDS = 0.4
_AGEING_SECONDS = 15  # how often ages and countdowns move while nothing renders
_HEAVIEST_TURNS = 5
_ROOMY_COLUMNS = 110


class SessionScreen(Screen[None]):
    BINDINGS = [Binding("escape", "dismiss", "Back")]

    def __init__(self, source: Source, snapshot: Snapshot) -> None:
        super().__init__()
        self.source = source
        self.snapshot = snapshot

    def compose(self) -> ComposeResult:
        yield Static(id="session")
        yield Footer()

    def on_resize(self) -> None:
        self.show(self.snapshot)

    def show(self, snapshot: Snapshot) -> None:
        self.snapshot, figures = snapshot, snapshot.figures
        turns = list(records.turns(records.with_spending(self.source.history_of(snapshot), since=0)))
        names = [cell.plain for cell in tables.session_row(snapshot, 0, 0)[:3]]
        title = Text(" · ".join(filter(None, (*names, self.source.label))), "bold", no_wrap=True, overflow="ellipsis")
        room = "" if figures.tokens_left is None else f" · ~{formats.count(figures.tokens_left)} until compaction"
        facts = tables.meter(figures.percent, 20) + Text(
            f"{room} · compactions: {figures.turns.compactions}", "default"
        )
        body: list[RenderableType] = [Text("No history for this session. It is off while history_days is 0.", "dim")]
        if turns:
            height = max(3, self.size.height - _HEAVIEST_TURNS - 9)
            body = [
                curve.chart(turns, figures.window, self.size.width - 2, height),
                "",
                curve.heaviest(turns, _HEAVIEST_TURNS),
            ]
        self.query_one("#session", Static).update(Group(title, facts, "", *body))


class Dashboard(App[None]):
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [Binding("q,ctrl+c", "quit", "Quit")]
    CSS = """
    #title { padding: 0 1; background: $panel; text-style: bold; }
    #quota, #empty, #session { padding: 1 1; }
    DataTable { height: 1fr; background: $background; scrollbar-size: 1 1; }
    DataTable:focus { background-tint: transparent; }
    DataTable:focus > .datatable--cursor { background: $primary 30%; text-style: none; }
    """

    def __init__(self, source: Source) -> None:
        super().__init__()
        self.source = source
        self.seen: object = ()
        self.table = SessionTable()
        self.quota = Static(id="quota")
        self.empty = Static(Text(tables.NO_SESSIONS + "\nTo see how this will look: `watch --demo`."), id="empty")

    def compose(self) -> ComposeResult:
        yield Static(Text(" · ".join(filter(None, ("nazar-statusline", self.source.label)))), id="title")
        yield from (self.quota, self.empty, self.table, Footer())

    def on_mount(self) -> None:
        self.poll()
        self.set_interval(_POLL_SECONDS, self.poll)

    def poll(self) -> None:
        version = (self.source.version(), self.size, time.monotonic() // _AGEING_SECONDS)
        if version == self.seen:
            return
        self.seen, snapshots = version, self.source.snapshots()
        self.quota.update(tables.quota_table(self.source.quota(), time.time()))
        self.empty.display, self.table.display = not snapshots, bool(snapshots)
        self.table.show(snapshots, self.size.width)
        self.table.focus()
        for snapshot in snapshots:
            if isinstance(self.screen, SessionScreen) and snapshot.session_id == self.screen.snapshot.session_id:
                self.screen.show(snapshot)

    def on_data_table_row_selected(self, event: DataTable.RowSelected) -> None:
        self.push_screen(SessionScreen(self.source, self.table.snapshots[event.cursor_row]))


class SessionTable(DataTable[Text]):
    BINDINGS = [Binding("enter", "select_cursor", "Open"), Binding("down", "cursor_down", "Move", key_display="↑↓")]

    def __init__(self) -> None:
        super().__init__(cursor_type="row", cell_padding=0, cursor_foreground_priority="renderable")
        self.snapshots: list[Snapshot] = []
        self.drawn: object = None

    def show(self, snapshots: list[Snapshot], width: int) -> None:
        selected = self.snapshots[self.cursor_row].session_id if self.snapshots else None
        # Live sessions keep their places, or the rows would swap on every render.
        self.snapshots = sorted(
            snapshots, key=lambda one: (one.is_quiet, 0 if one.is_quiet else one.state.first_seen_at or 0)
        )
        bar_cells, trend_cells = (10, 8) if width >= _ROOMY_COLUMNS else (5, 5)
        rows = [tables.session_row(snapshot, bar_cells, trend_cells) for snapshot in self.snapshots]
        drawn = (width, [[(cell.plain, cell.style) for cell in row] for row in rows])
        if drawn != self.drawn:
            self.drawn = drawn
            self._fill(rows, width)
        identities = [snapshot.session_id for snapshot in self.snapshots]
        if selected in identities:
            self.move_cursor(row=identities.index(selected))

    def _fill(self, rows: list[list[Text]], width: int) -> None:
        widths = [
            max(cell.cell_len for cell in column) for column in zip(map(Text, tables.COLUMNS), *rows, strict=True)
        ]
        gap = 2 if width >= _ROOMY_COLUMNS else 1
        while sum(widths) + gap * len(widths) >= width and max(widths[:3]) > 5:  # the longest name gives way
            widths[widths.index(max(widths[:3]))] -= 1
        self.clear(columns=True)
        for name, cells in zip(tables.COLUMNS, widths, strict=True):
            self.add_column(" " * gap + name, width=cells + gap)
        for row in rows:
            for cell, cells in zip(row, widths, strict=True):
                cell.truncate(cells, overflow="ellipsis")
                cell.pad_left(gap)
            self.add_row(*row)
