"""The editor's questions: which preset, which segment, how it looks, and whether to save."""

from collections.abc import Callable

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Label, OptionList, Static

from nazar_statusline.config import entries
from nazar_statusline.line import registry
from nazar_statusline.ui.editor.draft import Entry

_HINTS = {
    "color": "red, bright_blue, 208 or #ff8800",
    "background": "as for color",
    "bold": "yes or no",
    "label": 'text before it; "" for none',
    "max_width": "cells",
    "priority": "0 to 100; the lowest goes first",
    "join": "yes: no separator before it",
    "separator": 'what goes before it; "" for nothing',
    "every": "git and commands: seconds between runs",
    "timeout": "git and commands: seconds to wait",
}
_FLAGS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


class PresetPicker(ModalScreen[str | None]):
    AUTO_FOCUS = "OptionList"
    BINDINGS = [Binding("escape", "dismiss")]

    def __init__(self, looks: dict[str, str]) -> None:
        super().__init__()
        self.looks = looks

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static("Start from a preset, in place of the rows you have: ↑↓, then Enter")
            yield OptionList(
                *(Text.assemble((f"{name}\n", "bold cyan"), Text.from_ansi(line)) for name, line in self.looks.items())
            )

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(list(self.looks)[event.option_index])


class SegmentPicker(ModalScreen[registry.Segment | None]):
    BINDINGS = [Binding("escape", "dismiss"), Binding("down", "move(1)"), Binding("up", "move(-1)")]

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Input(placeholder="Add a segment: type to search, ↑↓, then Enter")
            yield OptionList()

    def on_mount(self) -> None:
        self._list("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._list(event.value.strip().lower())

    def _list(self, typed: str) -> None:
        found = [one for one in registry.everything() if typed in f"{one.name} {one.description}".lower()]
        self.found = sorted(found, key=lambda one: (one.name != typed, not one.name.startswith(typed)))
        listing = self.query_one(OptionList).clear_options()
        listing.add_options(
            [Text.assemble(f"{one.name:12}", (one.description, "dim"), no_wrap=True) for one in self.found]
        )
        listing.highlighted = 0 if self.found else None

    def action_move(self, step: int) -> None:
        listing = self.query_one(OptionList)
        if step > 0:
            listing.action_cursor_down()
        else:
            listing.action_cursor_up()

    def on_input_submitted(self) -> None:
        self.query_one(OptionList).action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self.found[event.option_index])


class StyleForm(ModalScreen[bool]):
    """A form for an entry's style.

    It changes the entry as you type, so that the line above follows. It answers whether to keep that.
    """

    BINDINGS = [
        Binding("escape", "dismiss(False)"),
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
    ]

    def __init__(self, entry: Entry, changed: Callable[[], None]) -> None:
        super().__init__()
        self.entry = entry
        self.changed = changed
        self.mistake: str | None = None

    def compose(self) -> ComposeResult:
        words = registry.find(self.entry["segment"].partition(":")[0]).arguments
        with Vertical(classes="dialog"):
            for key in entries.KEYS:
                value = self.entry.get(key)
                if value is None:
                    typed = ""
                else:
                    if isinstance(value, bool):
                        typed = "yes" if value else "no"
                    else:
                        typed = str(value) or '""'
                with Horizontal():
                    yield Label(key)
                    yield Input(typed, placeholder=_HINTS.get(key, ""), name=key, select_on_focus=False)
            self.help = "Enter keeps, Esc undoes."
            if words:
                self.help = f"After a colon: {words}. {self.help}"
            yield Static(Text(self.help), id="told")

    def on_input_changed(self) -> None:
        typed = {str(field.name): field.value for field in self.query(Input) if _is_filled(field)}
        try:
            checked = entries.checked({key: _value(key, text) for key, text in typed.items()})
            assert isinstance(checked, dict)
        except ValueError as error:
            self.mistake = str(error)
        else:
            self.mistake = None
            self.entry.clear()
            self.entry.update(checked)
            self.changed()
        told = Text(self.mistake, "red") if self.mistake else Text(self.help)
        self.query_one("#told", Static).update(told)

    def on_input_submitted(self) -> None:
        if not self.mistake:
            self.dismiss(True)


def _is_filled(field: Input) -> bool:
    return bool(field.value if field.name == "separator" else field.value.strip())


def _value(key: str, typed: str) -> object:
    if key in ("segment", "label", "separator"):
        return "" if typed == '""' else typed
    typed = typed.strip()
    if key in ("bold", "join"):
        return _FLAGS.get(typed.lower(), typed)
    if typed.isascii() and typed.replace(".", "", 1).isdecimal():
        if "." in typed:
            return float(typed)
        return int(typed[:9])
    return typed


class SaveQuestion(ModalScreen[bool | None]):
    BINDINGS = [Binding("y,s", "dismiss(True)"), Binding("n,d", "dismiss(False)"), Binding("escape", "dismiss(None)")]

    def compose(self) -> ComposeResult:
        yield Static("Save your changes before leaving?  y: save   n: discard   Esc: stay", classes="dialog question")
