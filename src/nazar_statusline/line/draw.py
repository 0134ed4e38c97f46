"""Draw the whole line."""

from __future__ import annotations

from nazar_statusline.core.formats import PLACEHOLDER
from nazar_statusline.line import registry
from nazar_statusline.line.cell import Cell, Scene
from nazar_statusline.line.fit import fit
from nazar_statusline.line.paint.painter import Painter
from nazar_statusline.line.paint.width import width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from nazar_statusline.core.figures import Figures
    from nazar_statusline.line.cell import Entry
    from nazar_statusline.line.facts import Facts
    from nazar_statusline.line.layout import Layout

    Report = Callable[[str, Exception], None]

_MISTAKE_PRIORITY = 85


def draw(
    figures: Figures, facts: Facts, layout: Layout, room: int | None, report: Report, shares_last_row: bool = False
) -> str:
    """Return the rows, each within `room` cells. A segment that fails is reported and left out."""
    scene = Scene(figures, facts, layout.options, layout.glyphs)
    painter = _painter_for(layout)
    rows = [_row(entries, scene, report) for entries in layout.rows]
    if layout.options.has_mistake:
        rows[-1].append(Cell("!options: run doctor", "!options", role="warning", urgency=_MISTAKE_PRIORITY))
    rows = [row for row in rows if not all(cell.is_fill for cell in row)]
    painted = []
    for row in rows:
        is_shared = shares_last_row and row is rows[-1]
        if room is not None:
            row = fit(row, room // 2 if is_shared else room, painter.measure)
        painted.append(painter.paint(row, None if is_shared else room))
    return "\n".join(filter(None, painted)) or PLACEHOLDER


def _painter_for(layout: Layout) -> Painter:
    if layout.options.theme == "powerline" and layout.options.color:
        from nazar_statusline.line.paint.powerline import PowerlinePainter

        return PowerlinePainter(layout.options, layout.glyphs, layout.separator)
    return Painter(layout.options, layout.glyphs, layout.separator)


def _row(entries: list[Entry], scene: Scene, report: Report) -> list[Cell]:
    cells = []
    for entry in entries:
        try:
            drawn = list(registry.find(entry.name).draw(scene, entry))
        except Exception as error:
            report(f"segment {entry.name}", error)
            continue
        for cell in drawn:
            _apply(entry, cell, scene, is_first=cell is drawn[0], is_alone=len(drawn) == 1)
        cells += drawn
    return cells


def _apply(entry: Entry, cell: Cell, scene: Scene, is_first: bool, is_alone: bool) -> None:
    cell.entry = entry
    cell.priority += registry.find(entry.name).priority if entry.priority is None else entry.priority
    label = cell.label
    if entry.label is not None and is_alone:
        label = entry.label
    elif entry.label and is_first:  # each of several keeps the label that tells it from the others
        label = f"{entry.label} {label}".rstrip()
    if label:
        cell.forms = tuple(f"{label} {form}" for form in cell.forms)
    if entry.max_width:
        is_figure = bool(registry.find(entry.name).words) and entry.name != "model"
        _narrow(cell, entry.max_width, scene.glyphs["ellipsis"], is_figure)


def _narrow(cell: Cell, most: int, ellipsis: str, is_figure: bool) -> None:
    """Make a cell fit its `max_width`. A shorter form of a figure says more than a figure cut in two."""
    fitting = tuple(form for form in cell.forms if width(form) <= most)
    if fitting != cell.forms:
        from nazar_statusline.line.paint.width import cut

        if fitting and is_figure:
            cell.forms = fitting
        else:
            cell.forms = tuple(cut(form, most, ellipsis) for form in cell.forms)
        cell.insists_on = min(cell.insists_on, len(cell.forms) - 1)
