"""The dashboard's view of one session: its curve, its heaviest turns, and what is in its context."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Footer, Static

from nazar_statusline.sessions.snapshots import Snapshot
from nazar_statusline.ui.dashboard import curve
from nazar_statusline.ui.dashboard.source import MOST_TURNS, Source
from nazar_statusline.ui.tables import explanation, live

_HEAVIEST = 3
_SOURCES = 5
_OTHER_ROWS = 10  # the headings, the blank rows and the footer


class SessionScreen(Screen[None]):
    BINDINGS = [Binding("escape", "dismiss", "Back")]

    def __init__(self, source: Source, snapshot: Snapshot) -> None:
        super().__init__()
        self.source = source
        self.snapshot = snapshot
        self.drawn: object = None

    def compose(self) -> ComposeResult:
        yield Static(id="session")
        yield Footer()

    def on_resize(self) -> None:
        self.show(self.snapshot)

    def show(self, snapshot: Snapshot, index_version: int = 0) -> None:
        self.snapshot = snapshot
        figures = snapshot.figures
        version = (
            snapshot.state.turn,
            snapshot.state.spent,
            figures.tokens,
            live.status(snapshot).plain,
            snapshot.name,
            self.size,
            index_version,
        )
        if version == self.drawn:  # a redraw of the status line changes nothing here
            return
        self.drawn = version
        names = filter(None, (live.name(snapshot), live.place(snapshot), figures.model, self.source.label))
        title = Text.assemble(
            (" · ".join(names), "bold"), "  ", live.status(snapshot), no_wrap=True, overflow="ellipsis"
        )
        room = live.room(snapshot)
        facts = f" · compactions: {figures.compactions}"
        if room:
            facts = f" · {room} until compaction{facts}"
        fill = Text.assemble(live.meter(figures.percent, 20, figures.band), facts)
        self.query_one("#session", Static).update(Group(title, fill, "", *self._body(snapshot)))

    def _body(self, snapshot: Snapshot) -> list[RenderableType]:
        turns = self.source.turns_of(snapshot)
        contents = self._contents(snapshot)
        if not turns:
            cause = "The history is off."
            if snapshot.options.keeps_history:
                cause = "No turn is recorded yet."
            return [Text(cause, "dim"), *contents]
        rows_of_sources = _SOURCES + 1 if contents else -1
        height = max(3, self.size.height - _OTHER_ROWS - _HEAVIEST - rows_of_sources)
        chart = curve.chart(turns, snapshot.figures.window, self.size.width - 2, height, snapshot.options.thresholds)
        heaviest = curve.heaviest(turns, _HEAVIEST)
        if len(turns) == MOST_TURNS:
            heaviest.columns[0].header = f"Heaviest of the last {MOST_TURNS} turns"
        return [chart, heaviest, *contents]

    def _contents(self, snapshot: Snapshot) -> list[RenderableType]:
        found = self.source.explanation_of(snapshot)
        if not found or not found.tokens:
            return []
        table = Table("In the context now", "Heaviest results", box=None, pad_edge=False)
        results = explanation.heaviest(found, _SOURCES, longest_target=max(12, self.size.width - 62))
        table.add_row(explanation.sources(found, 10, _SOURCES, with_meanings=False), Group(*results))
        return ["", table]
