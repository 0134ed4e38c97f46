"""The `powerline` theme: blocks of colour that point into each other."""

from __future__ import annotations

from nazar_statusline.core.context.bands import WARNING_BANDS
from nazar_statusline.line.paint.colours import RESET, ink_for
from nazar_statusline.line.paint.painter import Painter, linked
from nazar_statusline.line.paint.width import width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from nazar_statusline.line.cell import Cell
    from nazar_statusline.options.model import Colour

    Item = TypeVar("Item")
    Block = list[Cell]

_GREY = 238
POINTING_LEFT = ("\ue0b2", "\ue0b6", "\ue0ba", "\ue0be", "\ue0c2", "\ue0c5", "\ue0c7", "\ue0ca", "<")


class PowerlinePainter(Painter):
    """The options' lists are used in turn, so it counts what it has painted."""

    blocks_painted = arrows_painted = groups_painted = 0

    def paint(self, cells: list[Cell], room: int | None) -> str:
        if not self.options.powerline_continues:
            self.blocks_painted = 0
        return super().paint(cells, room)

    def _measure_group(self, cells: list[Cell]) -> int:
        blocks = _blocks(cells)
        options = self.options
        if not blocks:
            return 0
        text = sum(2 + Painter._measure_group(self, block) for block in blocks)
        arrows = (len(blocks) - 1) * _widest(options.powerline_between, usual=1)
        return text + arrows + _widest(options.powerline_start, usual=0) + _widest(options.powerline_end, usual=1)

    def _paint_group(self, cells: list[Cell]) -> str:
        if not cells:
            return ""
        row = ""
        last_ink: Colour = 0
        last_background: Colour | None = None
        for block in _blocks(cells):
            for index, cell in enumerate(block):
                ink, background = self._colours(cell, block[0])
                if last_background is None:
                    row += self._cap(self.options.powerline_start, "", background)
                elif index == 0:
                    row += self._arrow(last_ink, last_background, background)
                style = self._style(ink, background)
                text = linked(cell).replace(RESET, RESET + style)
                if cell.entry and cell.entry.bold:
                    text = f"\x1b[1m{text}\x1b[22m"
                gap = self._gap(block, index) if index else " "
                row += style + gap + text
                if cell is block[-1]:
                    row += " "
                last_ink = ink
                last_background = background
            self.blocks_painted += 1
        row += self._cap(self.options.powerline_end, self.glyphs["arrow"], last_background)
        self.groups_painted += 1
        return row + RESET

    def _colours(self, cell: Cell, head: Cell) -> tuple[Colour, Colour]:
        """Return the ink and the background. A warning outranks the entry's own colours, which outrank the block's."""
        ink = background = None
        if cell.role in WARNING_BANDS:
            background = self.theme[cell.role]
        elif cell.entry and cell.entry.background is not None:
            ink = cell.entry.color
            background = cell.entry.background
        else:
            ink = _in_turn(self.options.powerline_colors, self.blocks_painted)
            background = _in_turn(self.options.powerline_backgrounds, self.blocks_painted)
            if cell.entry and cell.entry.color is not None:
                ink = cell.entry.color
            if background is None and head.entry:
                background = head.entry.background
        if background is None:
            background = self.theme.get(cell.role if head.role in WARNING_BANDS else head.role) or _GREY
        return ink_for(background) if ink is None else ink, background

    def _arrow(self, ink: Colour, left: Colour, right: Colour) -> str:
        chosen = _in_turn(self.options.powerline_between, self.arrows_painted)
        self.arrows_painted += 1
        if left == right:
            return self._style(ink, left) + (self.glyphs["thin_arrow"] if chosen is None else chosen)
        arrow = self.glyphs["arrow"] if chosen is None else chosen
        if arrow in POINTING_LEFT:
            return self._style(right, left) + arrow
        return self._style(left, right) + arrow

    def _cap(self, caps: list[str] | None, usual: str, background: Colour | None) -> str:
        chosen = _in_turn(caps, self.groups_painted)
        cap = usual if chosen is None else chosen
        return cap and self._style(background, None) + cap

    def _style(self, ink: Colour | None, background: Colour | None) -> str:
        return f"\x1b[{self._code(ink)};{self._code(background, is_background=True) or 49}m"


def _blocks(cells: list[Cell]) -> list[Block]:
    """Group cells into blocks. Entries that `join` ties together share a block."""
    blocks: list[Block] = []
    for cell in cells:
        entry = cell.entry
        before = blocks[-1][-1].entry if blocks else None
        if entry and before and entry.join and entry.head is before.head:
            blocks[-1].append(cell)
        else:
            blocks.append([cell])
    return blocks


def _in_turn(items: list[Item] | None, count: int) -> Item | None:
    if not items:
        return None
    return items[count % len(items)]


def _widest(glyphs: list[str] | None, usual: int) -> int:
    if glyphs:
        return max(map(width, glyphs))
    return usual
