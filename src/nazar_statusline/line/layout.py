"""The rows to draw, with each entry parsed and its segment found."""

from __future__ import annotations

from nazar_statusline.line import registry
from nazar_statusline.line.presets import PRESETS
from nazar_statusline.line.themes import GLYPHS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.colours import Colour
    from nazar_statusline.options.model import Options

    Written = str | dict[str, object]


class Entry:
    """`"context:bar"`, or a table with that as its `segment` and any of the attributes here."""

    color: Colour | None = None
    background: Colour | None = None
    bold = False
    label: str | None = None
    max_width: int | None = None
    priority: int | None = None
    join: bool | None = None
    every: float | None = None
    timeout: float | None = None

    def __init__(self, written: Written) -> None:
        if isinstance(written, dict):
            vars(self).update(written)
            written = str(written["segment"])
        self.name, _, self.argument = written.partition(":")
        self.words = self.argument.split()
        self.segment = registry.find(self.name)


class Layout:
    def __init__(self, options: Options) -> None:
        rows, separator = PRESETS[options.preset]
        self.options = options
        self.glyphs = GLYPHS[options.glyphs]
        self.separator = separator.replace("·", self.glyphs["dot"]) if options.separator is None else options.separator
        self.rows = [[Entry(written) for written in row] for row in options.rows or rows]
        self.entries = [entry for row in self.rows for entry in row]
        self.needs = {entry.segment.needs for entry in self.entries}
