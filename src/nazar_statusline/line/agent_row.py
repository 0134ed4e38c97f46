"""A subagent's row in the client's panel, for the plugin."""

from __future__ import annotations

from nazar_statusline.core import formats
from nazar_statusline.core.context.bands import band
from nazar_statusline.core.context.window import client_percent
from nazar_statusline.core.values import at, number, text, whole
from nazar_statusline.line.cell import Cell
from nazar_statusline.line.fit import fit
from nazar_statusline.line.layout import Layout
from nazar_statusline.line.paint.painter import Painter
from nazar_statusline.line.paint.themes import sparkline
from nazar_statusline.line.paint.width import cut

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.options.model import Options

_SHORT_TITLE = 24


def agent_row(agent: object, options: Options) -> str:
    """As in `Find the callers | haiku-5-5 | (38k/200k, 19%) | ▁▃█ | $0.04`. `agent` has the client's own names."""
    layout, cells = Layout(options), []
    if title := text(at(agent, "label")) or text(at(agent, "description")):
        cells.append(Cell(title, cut(title, _SHORT_TITLE, layout.glyphs["ellipsis"]), urgency=90))
    if model := text(at(agent, "model")):
        cells.append(Cell(formats.model_name(model).removeprefix("claude-"), urgency=60))
    tokens, window = whole(at(agent, "tokenCount")), whole(at(agent, "contextWindowSize"))
    if tokens and window:
        percent = client_percent(tokens, window)
        forms = f"({formats.fill(tokens, window)}, {percent}%)", f"{percent}%"
        cells.append(Cell(*forms, role=band(percent, tokens, options.thresholds), urgency=100))
    elif tokens:
        cells.append(Cell(f"({formats.count(tokens)})", urgency=100))
    samples = at(agent, "tokenSamples")
    points = [point for sample in (samples if isinstance(samples, list) else ()) if (point := whole(sample))]
    if options.spark_width and (trend := sparkline(points[-options.spark_width :], layout.glyphs)):
        cells.append(Cell(trend, role="accent", urgency=30))
    if (cost := number(at(agent, "cost", "usd"), 1e7)) is not None:
        cells.append(Cell(formats.dollars(cost), urgency=45))
    painter, room = Painter(options, layout.glyphs, layout.separator), whole(at(agent, "columns"), 10_000)
    return painter.paint(fit(cells, room, painter.measure) if room else cells, None)
