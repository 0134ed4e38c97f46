"""`customize`: the real line on top, and below it the rows to change."""

import time
from pathlib import Path

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.widgets import OptionList, Static

from nazar_statusline.config import editing
from nazar_statusline.config.load import load
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.line import registry
from nazar_statusline.line.presets import PRESETS
from nazar_statusline.options.model import Options
from nazar_statusline.sessions import sample
from nazar_statusline.store.home import Home
from nazar_statusline.system import durable
from nazar_statusline.ui.editor.dialogs import PresetPicker, SaveQuestion, SegmentPicker, StyleForm
from nazar_statusline.ui.editor.draft import Draft, Entry, Place

_NARROWER = (100, 80, 60, 40)
_WHOSE_LINE = {
    "previous": "your previous line",
    "above": "ours above yours",
    "before": "ours before yours",
    "own": "only ours",
    "none": "no line",
}
_KEYS = (
    ("a", "add", "Enter", "style", "d", "remove", "K J", "move up, down", "r", "new row"),
    ("P", "presets", "t", "theme", "o", "whose line", "p", "sample", "w", "width", "s", "save", "q", "quit"),
)


class Editor(App[None]):
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [
        Binding("a", "add"),
        Binding("d,delete", "remove"),
        Binding("K,shift+up", "move(-1)"),
        Binding("J,shift+down", "move(1)"),
        Binding("r", "add_row"),
        Binding("P", "preset"),
        Binding("t", "theme"),
        Binding("o", "whose_line"),
        Binding("p", "state"),
        Binding("w", "width"),
        Binding("s,ctrl+s", "save"),
        Binding("q,escape,ctrl+c", "quit"),
    ]
    CSS = """
    #title, #keys { padding: 0 1; background: $panel; }
    #line { padding: 1 2; text-wrap: nowrap; text-overflow: clip; }
    #rows, .dialog OptionList { height: 1fr; border: none; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
    ModalScreen { align: center bottom; background: transparent; }
    .dialog { height: 16; padding: 0 1; border: round $primary; background: $surface; }
    .question { height: 3; }
    .dialog Horizontal { height: 1; }
    .dialog Label { width: 12; }
    .dialog Input, .dialog Input:focus { width: 1fr; height: 1; padding: 0; border: none; }
    #told { margin-top: 1; }
    """

    def __init__(self, home: Home) -> None:
        super().__init__()
        self.home = home
        self.draft = Draft(load(home))
        self.states = sample.telling_states(self.draft.saved, time.time())
        self.state = self.narrowing = 0
        self.places: list[Place] = []
        self.heading = Static(id="title")
        self.line = Static(id="line")
        self.listing = OptionList(id="rows")

    def compose(self) -> ComposeResult:
        keys = (
            Text.assemble(
                *((f"{word} ", "bold cyan") if place % 2 == 0 else f"{word}   " for place, word in enumerate(row))
            )
            for row in _KEYS
        )
        yield from (self.heading, self.line, self.listing, Static(Text("\n").join(keys), id="keys"))

    def on_mount(self) -> None:
        self.show((0, 0))

    def on_resize(self) -> None:
        self.call_later(self.draw_line)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return len(self.screen_stack) == 1 or action.startswith("focus")

    @property
    def place(self) -> Place:
        return self.places[self.listing.highlighted or 0]

    def show(self, place: Place) -> None:
        self.places = [(row, index) for row, cells in enumerate(self.draft.rows) for index in range(-1, len(cells))]
        self.listing.clear_options().add_options(list(map(self._described, self.places)))
        if place in self.places:
            self.listing.highlighted = self.places.index(place)
        else:
            self.listing.highlighted = 0
        self.draw_line()

    def _described(self, place: Place) -> Text:
        entry = self.draft.entry(place)
        if entry is None:
            return Text(f"Row {place[0] + 1}", "bold")
        style = ", ".join(f"{key} {editing.written(value)}" for key, value in entry.items() if key != "segment")
        about = registry.find(entry["segment"].partition(":")[0]).description
        name = " ".join(entry["segment"].split())
        note = (style, "cyan") if style else (about, "dim")
        return Text.assemble(f"  {name:22} ", note)

    def draw_line(self, news: str = "") -> None:
        widths = [self.size.width, *(width for width in _NARROWER if width < self.size.width)]
        width = widths[self.narrowing % len(widths)]
        state = list(self.states)[self.state % len(self.states)]
        drawn = "(no segments)"
        if any(self.draft.rows):
            drawn = sample.line(self.states[state], self.draft.options(), width)
        self.line.update(Text.from_ansi(drawn))
        parts = [f"theme {self.draft.theme}", state, f"{width} columns"]
        if self.draft.is_the_preset:
            parts.insert(0, f"preset {self.draft.preset}")
        if news or self.draft.changes():
            parts.append(news or "not saved")
        self.heading.update(Text(" · ".join(parts)))

    def action_add(self) -> None:
        def picked(segment: registry.Segment | None) -> None:
            if segment:
                if segment.placeholder:
                    written = f"{segment.name}:{segment.placeholder}"
                else:
                    written = segment.name
                place = self.place
                entry = Entry(segment=written)
                if segment.name == "git" and not self.draft.has("branch"):  # its marks say nothing by themselves
                    place = self.draft.add(place, {"segment": "branch"})
                    entry["join"] = True
                self.show(self.draft.add(place, entry))
                if segment.placeholder:
                    self.on_option_list_option_selected()

        self.push_screen(SegmentPicker(), picked)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected | None = None) -> None:
        place = self.place
        entry = self.draft.entry(self.place)
        if entry is None or (event and event.option_list is not self.listing):
            return
        before: Entry = dict(entry)

        def closed(is_kept: bool | None) -> None:
            if not is_kept:
                entry.clear()
                entry.update(before)
            self.show(place)

        self.push_screen(StyleForm(entry, self.draw_line), closed)

    def action_remove(self) -> None:
        self.show(self.draft.remove(self.place))

    def action_move(self, step: int) -> None:
        self.show(self.draft.move(self.place, step))

    def action_add_row(self) -> None:
        self.show(self.draft.add_row(self.place))

    def action_preset(self) -> None:
        def picked(name: str | None) -> None:
            if name:
                self.draft.start_from(name)
                self.show((0, 0))

        state = self.states["calm"]
        options = vars(self.draft.options()) | {"rows": None}
        looks = {name: sample.line(state, Options(options | {"preset": name}), self.size.width - 4) for name in PRESETS}
        self.push_screen(PresetPicker(looks), picked)

    def action_theme(self) -> None:
        self.draft.next_theme()
        self.draw_line()

    def action_whose_line(self) -> None:
        self.draft.next_show()
        self.draw_line(f"shows {_WHOSE_LINE[self.draft.show]}, not saved")

    def action_state(self) -> None:
        self.state += 1
        self.draw_line()

    def action_width(self) -> None:
        self.narrowing += 1
        self.draw_line()

    def action_save(self) -> bool:
        try:
            if changes := self.draft.changes():
                durable.write(Path(self.home.options), editing.with_values(self.home, changes))
        except (Refusal, OSError) as error:
            self.draw_line(f"not saved: {error}")
            return False
        self.draft.mark_saved()
        self.draw_line("saved")
        return True

    async def action_quit(self) -> None:
        def answered(should_save: bool | None) -> None:
            if should_save is False or (should_save and self.action_save()):
                self.exit()

        if self.draft.changes():
            self.push_screen(SaveQuestion(), answered)
        else:
            self.exit()
