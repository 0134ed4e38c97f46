"""`watch`: every session at once, live."""

import time

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.widgets import DataTable, Footer, Input, Static

from nazar_statusline.client.session_registry import ENDED, WAITING
from nazar_statusline.core.values import clean
from nazar_statusline.sessions.snapshots import Snapshot
from nazar_statusline.ui.dashboard import actions, listing
from nazar_statusline.ui.dashboard.session_screen import SessionScreen
from nazar_statusline.ui.dashboard.source import Overview, Source

_POLL_SECONDS = 0.5
_AGEING_SECONDS = 15  # how often ages and countdowns move while nothing renders
_NOTICE_SECONDS = 5
_COPYING_SECONDS = 20
_SHARE_OF_A_CORE = 0.025  # however often sessions render


class Dashboard(App[None]):
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "DataTable"
    BINDINGS = [
        Binding("slash", "filter", "Filter"),
        Binding("escape", "clear", show=False),
        Binding("e", "toggle_ended", "Hide ended"),
        Binding("n", "next", "Next waiting"),
        Binding("t", "jump", "tmux"),
        Binding("r", "resume", "Resume"),
        Binding("q,ctrl+c", "quit", "Quit"),
    ]
    CSS = """
    #title { padding: 0 1; background: $panel; text-style: bold; }
    #quota, #empty { padding: 1 1; }
    #problems { padding: 0 1; color: $warning; }
    #session { padding: 0 1; }
    #message { padding: 0 1; background: $panel; display: none; }
    Input, Input:focus { height: 1; border: none; padding: 0 1; display: none; }
    DataTable { height: 1fr; background: $background; scrollbar-size: 0 1; }
    DataTable:focus { background-tint: transparent; }
    DataTable > .datatable--cursor, DataTable:focus > .datatable--cursor { background: $primary 30%; text-style: none; }
    """

    def __init__(self, source: Source) -> None:
        super().__init__()
        self.source = source
        self.overview = source.overview()
        self.seen: object = ()
        self.rests_until = self.message_ends = 0.0
        self.shows_ended = True
        self.table = SessionTable()
        self.heading = Static(id="title")
        self.quota = Static(id="quota")
        self.empty = Static(id="empty")
        self.message = Static(id="message")
        self.problems = Static(id="problems")
        self.filter = Input(placeholder="Filter by name, project, branch, account or status")
        self.filter.cursor_blink = False

    def compose(self) -> ComposeResult:
        yield from (
            self.heading,
            self.problems,
            self.quota,
            self.empty,
            self.table,
            self.message,
            self.filter,
            Footer(),
        )

    def on_mount(self) -> None:
        self.show()
        self.set_interval(_POLL_SECONDS, self.poll)

    def on_resize(self) -> None:
        self.call_later(self.show)

    def poll(self) -> None:
        now = time.monotonic()
        started = time.process_time()
        if self.message.display and now > self.message_ends:
            self.message.display = False
        version = (self.source.version(), now // _AGEING_SECONDS)
        if version != self.seen and now >= self.rests_until:
            self.seen, self.overview = version, self.source.overview()
            self.show()
            self.rests_until = now + min(5, (time.process_time() - started) / _SHARE_OF_A_CORE)

    def show(self) -> None:
        snapshots = self.overview.snapshots
        if isinstance(self.screen, SessionScreen):
            shown = self.screen.snapshot
            latest = next((one for one in snapshots if one.session_id == shown.session_id), shown)
            self.screen.show(latest, self.overview.index_version)
            return
        listed = [one for one in snapshots if self.shows_ended or one.activity.status != ENDED]
        if self.filter.value:
            listed = [one for one in listed if listing.matches(one, self.filter.value)]
        waiting = sum(one.activity.status == WAITING for one in snapshots)
        hidden = len(snapshots) - len(listed)
        counts = [f"{count} {what}" for count, what in ((waiting, "waiting for you"), (hidden, "hidden")) if count]
        self.heading.update(Text(" · ".join(filter(None, ("nazar-statusline", self.source.label, *counts)))))
        self.problems.update(Text("\n".join(map(clean, self.overview.problems))))
        self.problems.display = bool(self.overview.problems)
        self.quota.update(listing.quota_and_its_users(self.overview, time.time()))
        self.empty.update(
            Text(
                "No session matches."
                if snapshots
                else f"{self.source.why_empty}\n`watch --demo` shows how this will look."
            )
        )
        self.empty.display = not listed
        self.table.show(self.overview, listing.in_order(listed), self.size.width - 1)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "quit" or not isinstance(self.screen, SessionScreen)

    def on_data_table_row_selected(self) -> None:
        if self.table.selected:
            self.push_screen(SessionScreen(self.source, self.table.selected), self._returned)

    def _returned(self, result: None) -> None:
        self.call_later(self.show)

    def on_input_changed(self) -> None:
        self.show()

    def on_input_submitted(self) -> None:
        self.table.focus()

    def action_filter(self) -> None:
        self.filter.display = True
        self.filter.focus()

    def action_clear(self) -> None:
        self.filter.value = ""
        self.filter.display = False
        self.message.display = False
        self.table.focus()

    def action_toggle_ended(self) -> None:
        self.shows_ended = not self.shows_ended
        self.show()

    def action_jump(self) -> None:
        if self.table.selected:
            self._say(actions.jump_to_pane(self.table.selected.activity))

    def action_next(self) -> None:
        waiting = [one for one in listing.in_order(self.overview.snapshots) if one.activity.status == WAITING]
        self.table.select(waiting[0].session_id if waiting else None)
        self._say(actions.jump_to_pane(waiting[0].activity) if waiting else actions.NOBODY_WAITS)

    def action_resume(self) -> None:
        if self.table.selected:
            self._say(actions.resume_command(self.table.selected), _COPYING_SECONDS)

    def _say(self, message: str | None, seconds: float = _NOTICE_SECONDS) -> None:
        self.message_ends = time.monotonic() + seconds
        self.message.update(Text(message or ""))
        self.message.display = bool(message)


class SessionTable(DataTable[Text]):
    BINDINGS = [Binding("enter", "select_cursor", "Open")]

    def __init__(self) -> None:
        super().__init__(
            cursor_type="row", cell_padding=0, cursor_foreground_priority="renderable", cursor_background_priority="css"
        )
        self.snapshots: list[Snapshot] = []
        self.drawn: object = None

    @property
    def selected(self) -> Snapshot | None:
        if self.cursor_row < len(self.snapshots):
            return self.snapshots[self.cursor_row]
        return None

    def show(self, overview: Overview, snapshots: list[Snapshot], width: int) -> None:
        selected = self.selected.session_id if self.selected else None
        self.snapshots = snapshots
        heading, rows = listing.fitted(overview, snapshots, width)
        drawn = [[(cell.plain, cell.spans) for cell in row] for row in (heading, *rows)]
        if drawn != self.drawn:
            self.drawn = drawn
            self.clear(columns=True)
            for title in heading if rows else ():
                self.add_column(title, width=title.cell_len)
            self.add_rows(rows)
        self.select(selected)

    def select(self, session_id: str | None) -> None:
        identities = [snapshot.session_id for snapshot in self.snapshots]
        if session_id in identities:
            self.move_cursor(row=identities.index(session_id))
