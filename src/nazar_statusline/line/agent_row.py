"""A subagent's row in the client's panel, for the plugin."""

from __future__ import annotations

from nazar_statusline.core import formats, models
from nazar_statusline.core.context.window import SMALL_WINDOW, client_percent
from nazar_statusline.core.values import at, items, number, text, whole
from nazar_statusline.line.cell import Cell
from nazar_statusline.line.fit import fit
from nazar_statusline.line.layout import Layout
from nazar_statusline.line.paint.painter import Painter
from nazar_statusline.line.paint.themes import sparkline
from nazar_statusline.line.paint.width import cut, width
from nazar_statusline.options.model import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.context.policy import StatedWindow

_SHORT_TITLE = 24
_CLIENTS_CELLS = len("  59m 59s · ↓ 340.1k tokens ")


def agent_row(agent: object, stated: StatedWindow | None, options: Options) -> str:
    """Draw a subagent's row, as in `Find the callers | haiku-5-5 | (38k/200k, 19%) | ▁▃█ | $0.04`.

    It stands in for the row's label, which takes no colour, between the client's type and its running time.
    """
    layout = Layout(options)
    cells = []
    if title := text(at(agent, "label")) or text(at(agent, "description")):
        cells.append(Cell(title, cut(title, _SHORT_TITLE, layout.glyphs["ellipsis"]), urgency=90))
    if model := text(at(agent, "model")):
        cells.append(Cell(models.shown_name(model).removeprefix("claude-"), urgency=60))
    tokens = whole(at(agent, "tokenCount"))
    window = _window(agent, stated)
    if tokens and window:
        percent = client_percent(tokens, window)
        forms = f"({formats.fill(tokens, window)}, {percent}%)", f"{percent}%"
        cells.append(Cell(*forms, urgency=100))
    elif tokens:
        cells.append(Cell(f"({formats.count(tokens)})", urgency=100))
    samples = at(agent, "tokenSamples")
    points = list(filter(None, map(whole, items(samples))))
    if options.spark_width and (trend := sparkline(points[-options.spark_width :], layout.glyphs)):
        cells.append(Cell(trend, urgency=30))
    if cost := number(at(agent, "cost", "usd"), 1e7):
        cells.append(Cell(formats.dollars(cost), urgency=45))
    painter = Painter(Options({"color": False}), layout.glyphs, layout.separator)
    columns = whole(at(agent, "columns"), 10_000)
    room = columns and max(_SHORT_TITLE, columns - width(text(at(agent, "type")) or "") - _CLIENTS_CELLS)
    return painter.paint(fit(cells, room, painter.measure) if room else cells, None)


def _window(agent: object, stated: StatedWindow | None) -> int | None:
    """Return a subagent's context window.

    A subagent compacts within the same window as a session of its model. The client gives only its full size.
    """
    size = whole(at(agent, "contextWindowSize"))
    if stated and stated.window and stated.is_for(text(at(agent, "model"))):
        return min(stated.window, size or stated.window)
    is_surely_whole = size and size <= min(SMALL_WINDOW, (stated and stated.window) or SMALL_WINDOW)
    return size if is_surely_whole else None
