"""Turn a row of cells into text, with or without escape sequences."""

from __future__ import annotations

from nazar_statusline.core.context.bands import WARNING_BANDS
from nazar_statusline.line import registry
from nazar_statusline.line.paint import colours
from nazar_statusline.line.paint.colours import RESET
from nazar_statusline.line.paint.themes import EMPHASIS, ROLES, THEMES
from nazar_statusline.line.paint.width import width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.cell import Cell, Entry
    from nazar_statusline.options.model import Colour, Options

_INVISIBLE = 1.5  # a contrast


class Painter:
    """Paints coloured text between separators."""

    def __init__(self, options: Options, glyphs: dict[str, str], separator: str) -> None:
        self.options = options
        self.glyphs = glyphs
        self.separator = separator
        self.theme = dict(zip(ROLES, THEMES[options.theme], strict=True))
        self.theme["highlight"] = self.theme["notice"]  # the same colour, but no warning

    def measure(self, cells: list[Cell]) -> int:
        groups = _groups(cells)
        if not any(groups):
            return 0
        return sum(map(self._measure_group, groups)) + max(0, len(groups) - 1)

    def paint(self, cells: list[Cell], room: int | None) -> str:
        """Paint one row. Each `fill` takes its share of the spare room. With no known width it is a plain separator."""
        groups = _groups(cells)
        if room is None or len(groups) == 1:
            return self._paint_group([cell for group in groups for cell in group])
        return self._spread(groups, max(0, room - self.measure(cells)))

    def _spread(self, groups: list[list[Cell]], spare: int) -> str:
        share, extra = divmod(spare, len(groups) - 1)
        # The client trims a row, unless something stands before its spaces.
        row = self._paint_group(groups[0]) or (RESET if self.options.color else "")
        for index, group in enumerate(groups[1:]):
            row += " " * (1 + share + (index < extra)) + self._paint_group(group)
        return row

    def _measure_group(self, cells: list[Cell]) -> int:
        return sum(width(self._gap(cells, index)) + width(cell.text) for index, cell in enumerate(cells))

    def _paint_group(self, cells: list[Cell]) -> str:
        return "".join(self._gap(cells, index) + self._styled(cell) for index, cell in enumerate(cells))

    def _gap(self, cells: list[Cell], index: int) -> str:
        if index == 0:
            return ""
        before = cells[index - 1].entry
        entry = cells[index].entry
        if before is None or entry is None:
            return self.separator
        if entry.head is not before.head:
            entry = entry.head  # which may have had nothing to show
        if entry.separator is not None and entry is not before:
            return entry.separator
        if _is_joined(before, entry, is_at_start=index == 1):
            return " "
        return self.separator

    def _styled(self, cell: Cell) -> str:
        if not self.options.color:
            return cell.text
        entry = cell.entry
        colour = self.theme.get(cell.role)
        background = entry.background if entry else None
        codes = [EMPHASIS.get((self.options.theme, cell.role))]
        if entry and entry.bold:
            codes.append("1")
        if entry and entry.color is not None and cell.role not in WARNING_BANDS:
            colour = entry.color
            codes[0] = "2" if cell.role == "dim" else None
        elif colour is not None and background is not None and colours.contrast(colour, background) < _INVISIBLE:
            background = None  # a yellow warning on the user's yellow
        codes += [self._code(colour), self._code(background, is_background=True)]
        style = ";".join(filter(None, codes))
        if style:
            return f"\x1b[{style}m{linked(cell)}{RESET}"
        return linked(cell)

    def _code(self, colour: Colour | None, is_background: bool = False) -> str | None:
        if colour is None:
            return None
        return colours.code(colour, self.options.colours_available, is_background)


def _groups(cells: list[Cell]) -> list[list[Cell]]:
    """Return the cells between fills. Only the first group may be empty, which aligns the rest to the right."""
    groups: list[list[Cell]] = [[]]
    for cell in cells:
        if cell.is_fill:
            groups.append([])
        else:
            groups[-1].append(cell)
    return [groups[0], *filter(None, groups[1:])]


def _is_joined(before: Entry, entry: Entry, is_at_start: bool) -> bool:
    """Return whether two neighbours have no separator.

    `join` ties an entry to the one before it, or at the start of a row to the one after.
    """
    if entry.join is not None:
        return entry.join
    if is_at_start and before.join and before.head is before:
        return True
    return registry.find(before.name).joins and registry.find(entry.name).joins


def linked(cell: Cell) -> str:
    if cell.link:
        return f"\x1b]8;;{cell.link}\a{cell.text}\x1b]8;;\a"
    return cell.text
