"""Make a row fit: shorten its cells, then drop whole ones. Nothing is ever cut."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from nazar_statusline.line.cell import Cell

    Measure = Callable[[list[Cell]], int]

_CLIENT_MARGIN = 4
_EXTRA, _MINOR = 10, 50  # priorities below these


def usable_width(columns: int, padding: int = 0) -> int:
    return columns - _CLIENT_MARGIN - 2 * padding


def fit(cells: list[Cell], room: int, measure: Measure) -> list[Cell]:
    if measure(cells) <= room:
        return cells
    return _squeezed(cells, room, measure)


def _squeezed(cells: list[Cell], room: int, measure: Measure) -> list[Cell]:
    """Make cells fit the room.

    Extras go first. Then cells shorten and minor ones go. Only then do the rest give up what they insist on.
    """
    kept = _without_least(cells, room, measure, below=_EXTRA)
    if measure(kept) <= room:
        return kept
    for cell in kept:
        cell.form = len(cell.forms) - 1
    # A cell too wide for a row of its own must not push the others out first.
    kept = [cell for cell in kept if measure([cell]) <= room]
    for cell in kept:
        cell.form = cell.insists_on
    kept = _without_least(kept, room, measure, below=_MINOR)
    if measure(kept) > room:
        for cell in kept:
            cell.form = len(cell.forms) - 1
        kept = _without_least(kept, room, measure, below=float("inf"))
    for cell in sorted(kept, key=lambda cell: -cell.priority):  # the room that is left goes to the most important
        shortest = cell.form
        cell.form = 0
        while cell.form < shortest and measure(kept) > room:
            cell.form += 1
    return kept


def _without_least(cells: list[Cell], room: int, measure: Measure, below: float) -> list[Cell]:
    kept = list(cells)
    droppable = sorted((cell for cell in cells if cell.priority < below), key=lambda cell: -cell.priority)
    while droppable and measure(kept) > room:
        kept.remove(droppable.pop())
    return kept
