"""The rows to draw, with each entry parsed and its segment found."""

from __future__ import annotations

from nazar_statusline.line import registry
from nazar_statusline.line.cell import Entry
from nazar_statusline.line.paint.themes import GLYPHS
from nazar_statusline.line.presets import PRESETS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.options.model import Options


class Layout:
    def __init__(self, options: Options) -> None:
        rows, separator = PRESETS[options.preset]
        self.options = options
        self.glyphs = GLYPHS[options.glyphs]
        if options.separator is None:
            self.separator = separator.replace("·", self.glyphs["dot"])
        else:
            self.separator = options.separator
        self.rows = [[Entry(written) for written in row] for row in options.rows or rows]
        for row in self.rows:
            for before, entry in zip(row, row[1:], strict=False):  # noqa: RUF007 - itertools is not loaded yet
                if entry.join:
                    entry.head = before.head
        self.entries = [entry for row in self.rows for entry in row]
        self.needs = {need for entry in self.entries if (need := registry.find(entry.name).needs)}

    @property
    def needs_facts(self) -> bool:
        """Whether anything has to be gathered for it. A cause is found while the payload is recorded."""
        return bool(self.needs - {"cause"})
