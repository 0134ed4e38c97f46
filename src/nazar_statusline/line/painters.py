"""Turn a row of cells into text, with or without escape sequences."""

from __future__ import annotations

from nazar_statusline.line.themes import GLYPHS, THEMES
from nazar_statusline.line.width import width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.cell import Cell
    from nazar_statusline.options.model import Options

_RESET = "\x1b[0m"


class Painter:
    """Coloured text between separators."""

    def __init__(self, options: Options, separator: str) -> None:
        self.colours = THEMES[options.theme] if options.color else {}
        self.glyphs = GLYPHS[options.glyphs]
        self.separator = separator

    def measure(self, cells: list[Cell]) -> int:
        return sum(width(self._gap(cells, index)) + width(cell.text) for index, cell in enumerate(cells))

    def paint(self, cells: list[Cell]) -> str:
        return "".join(self._gap(cells, index) + self._coloured(cell) for index, cell in enumerate(cells))

    def _gap(self, cells: list[Cell], index: int) -> str:
        if index == 0:
            return ""
        return " " if cells[index - 1].joins and cells[index].joins else self.separator

    def _coloured(self, cell: Cell) -> str:
        colour = self.colours.get(cell.role)
        return f"\x1b[{colour}m{self._linked(cell)}{_RESET}" if colour else self._linked(cell)

    def _linked(self, cell: Cell) -> str:
        return f"\x1b]8;;{cell.link}\a{cell.text}\x1b]8;;\a" if cell.link and self.colours else cell.text


class PowerlinePainter(Painter):
    """Blocks of colour that point into each other."""

    def measure(self, cells: list[Cell]) -> int:
        return sum(width(cell.text) + 3 for cell in cells)

    def paint(self, cells: list[Cell]) -> str:
        backgrounds = [self.colours[cell.role] for cell in cells]
        row = ""
        for cell, background, following in zip(cells, backgrounds, [*backgrounds[1:], None], strict=False):
            row += f"\x1b[38;5;231;48;5;{background}m {self._linked(cell)} "
            if following == background:
                row += self.glyphs["thin_arrow"]
            else:
                row += f"\x1b[38;5;{background};{f'48;5;{following}' if following else 49}m{self.glyphs['arrow']}"
        return row and row + _RESET


def painter_for(options: Options, separator: str) -> Painter:
    return (PowerlinePainter if options.theme == "powerline" and options.color else Painter)(options, separator)
