"""Segments that the user fills in."""

from __future__ import annotations

from nazar_statusline.core import values
from nazar_statusline.line.cell import Cell, Scene
from nazar_statusline.line.paint.width import cut
from nazar_statusline.line.registry import segment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.cell import Entry
    from nazar_statusline.line.registry import Cells

_COMMAND_WIDTHS = (200, 60, 30)


@segment("text", "Fixed text", "work", 15, placeholder="work")
def fixed_text(scene: Scene, entry: Entry) -> Cells:
    if text := values.text(entry.argument):
        yield Cell(text)


@segment("fill", "Pushes the rest of the row to the right edge", "", 1000)
def fill(scene: Scene, entry: Entry) -> Cells:
    cell = Cell("")
    cell.is_fill = True
    yield cell


@segment(
    "command", "The first line that your shell command prints", "14:05", 30, placeholder="date +%H:%M", needs="command"
)
def command(scene: Scene, entry: Entry) -> Cells:
    from nazar_statusline.line.paint import escapes

    answer = scene.facts.answers.get(f"command {entry.argument}")
    printed = ""
    if answer:
        printed = (values.string(values.at(answer.value, "line")) or "").strip()
    if answer and (shown := escapes.visible(printed).strip()):
        line = printed if scene.options.color and not answer.is_stale else shown
        forms = (cut(line, most, scene.glyphs["ellipsis"]) for most in _COMMAND_WIDTHS)
        yield Cell(*forms, role="dim" if answer.is_stale else "plain")


@segment("field", "Any payload field, by its dotted path", "1h", 15, placeholder="prompt_cache.ttl")
def field(scene: Scene, entry: Entry) -> Cells:
    value: object = scene.field()
    for key in entry.argument.split("."):
        is_index = isinstance(value, list) and key.isdecimal() and int(key) < len(value)
        if isinstance(value, list) and is_index:
            value = value[int(key)]
        else:
            value = values.at(value, key)
    if isinstance(value, bool):
        yield Cell("true" if value else "false")
    elif isinstance(value, (int, float)) and values.number(abs(value)) is not None:
        yield Cell(f"{round(value, 6):.15g}")
    elif text := values.text(value):
        yield Cell(text)
