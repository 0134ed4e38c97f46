"""Make a row fit: shorten its cells, then drop whole ones. Nothing is ever cut."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from nazar_statusline.line.cell import Cell

_CLIENT_MARGIN = 4


def usable_width(columns: int, padding: int = 0) -> int:
    return columns - _CLIENT_MARGIN - 2 * padding


def fit(cells: list[Cell], room: int, measure: Callable[[list[Cell]], int]) -> list[Cell]:
    if measure(cells) <= room:
        return cells
    for cell in cells:
        cell.form = len(cell.forms) - 1
    # A cell too wide for a row of its own must not push the others out first.
    kept = [cell for cell in cells if measure([cell]) <= room]
    by_priority = sorted(kept, key=lambda cell: -cell.priority)
    while kept and measure(kept) > room:
        kept.remove(by_priority.pop())
    for cell in by_priority:  # the room that is left goes to the most important
        shortest, cell.form = cell.form, 0
        while cell.form < shortest and measure(kept) > room:
            cell.form += 1
    return kept
