"""Segments that the user fills in."""

from __future__ import annotations

from nazar_statusline.core import values
from nazar_statusline.line.cell import Cell, Scene
from nazar_statusline.line.registry import segment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.registry import Cells


@segment("text", "Fixed text", "work", 15, placeholder="work")
def fixed_text(scene: Scene, argument: str) -> Cells:
    if text := values.text(argument):
        yield Cell(text)


@segment("field", "Any payload field, by its dotted path", "1h", 15, placeholder="prompt_cache.ttl")
def field(scene: Scene, argument: str) -> Cells:
    value: object = scene.field()
    for key in argument.split("."):
        is_index = isinstance(value, list) and key.isdecimal() and int(key) < len(value)
        value = value[int(key)] if isinstance(value, list) and is_index else values.at(value, key)
    if isinstance(value, bool):
        yield Cell("true" if value else "false")
    elif isinstance(value, (int, float)) and values.number(abs(value)) is not None:
        yield Cell(f"{round(value, 6):.15g}")
    elif text := values.text(value):
        yield Cell(text)
