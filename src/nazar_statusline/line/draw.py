"""Draw the whole line."""

from __future__ import annotations

from nazar_statusline.core.formats import PLACEHOLDER
from nazar_statusline.line import registry
from nazar_statusline.line.cell import Cell, Scene
from nazar_statusline.line.fit import fit
from nazar_statusline.line.painters import painter_for
from nazar_statusline.line.presets import PRESETS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from nazar_statusline.core.figures import Figures
    from nazar_statusline.options.model import Options

_MISTAKE_PRIORITY = 85


def draw(figures: Figures, options: Options, room: int | None, report: Callable[[str, Exception], None]) -> str:
    """The rows, each within `room` cells. A segment that fails is reported and left out."""
    scene = Scene(figures, options)
    layout, separator = PRESETS[options.preset]
    separator = separator.replace("·", scene.glyphs["dot"])
    painter = painter_for(options, separator if options.separator is None else options.separator)
    rows = [[cell for entry in row for cell in _cells(entry, scene, report)] for row in options.rows or layout]
    if options.has_mistake:
        rows[-1].append(Cell("!options: run doctor", "!options", role="warning", urgency=_MISTAKE_PRIORITY))
    if room is not None:
        rows = [fit(row, room, painter.measure) for row in rows]
    return "\n".join(painter.paint(row) for row in rows if row) or PLACEHOLDER


def _cells(entry: str, scene: Scene, report: Callable[[str, Exception], None]) -> list[Cell]:
    name, _, argument = entry.partition(":")
    try:
        segment = registry.find(name)
        cells = list(segment.draw(scene, argument))
    except Exception as error:
        report(f"segment {name}", error)
        return []
    for cell in cells:
        cell.priority += segment.priority
        cell.joins = segment.joins
    return cells
