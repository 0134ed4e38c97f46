"""The `powerline` theme: blocks of colour that point into each other."""

from __future__ import annotations

from nazar_statusline.core.context.bands import WARNING_BANDS
from nazar_statusline.line.paint.colours import RESET
from nazar_statusline.line.paint.painter import Painter, linked
from nazar_statusline.line.paint.width import width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.cell import Cell
    from nazar_statusline.options.model import Colour

_WHITE, _GREY = 231, 238


class PowerlinePainter(Painter):
    def _measure_group(self, cells: list[Cell]) -> int:
        return sum(width(cell.text) + 3 for cell in cells)

    def _paint_group(self, cells: list[Cell]) -> str:
        backgrounds = [self._background(cell) for cell in cells]
        row, glyphs = "", self.glyphs
        for cell, background, following in zip(cells, backgrounds, [*backgrounds[1:], None], strict=False):
            entry = cell.entry
            ink = entry.color if entry and entry.color is not None and cell.role not in WARNING_BANDS else _WHITE
            style = f"\x1b[{self._code(ink)};{self._code(background, is_background=True)}m"
            text = linked(cell).replace(RESET, RESET + style)
            row += f"{style} \x1b[1m{text}\x1b[22m " if entry and entry.bold else f"{style} {text} "
            if following == background:
                row += glyphs["thin_arrow"]
            else:
                row += (
                    f"\x1b[{self._code(background)};{self._code(following, is_background=True) or 49}m{glyphs['arrow']}"
                )
        return row and row + RESET

    def _background(self, cell: Cell) -> Colour:
        if cell.entry and cell.entry.background is not None and cell.role not in WARNING_BANDS:
            return cell.entry.background
        return self.theme.get(cell.role) or _GREY
