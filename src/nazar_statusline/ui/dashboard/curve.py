"""One session's context as a chart of block characters, and its heaviest turns."""

import heapq
import itertools

from rich.table import Table
from rich.text import Text

from nazar_statusline.core import formats
from nazar_statusline.core.context.bands import band
from nazar_statusline.core.context.turns import TRIGGER_LETTERS
from nazar_statusline.ledger.rows import Turn
from nazar_statusline.ui.tables.explanation import clock
from nazar_statusline.ui.tables.live import STYLES

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_AXIS_WIDTH = 7
_WIDEST_COLUMN = 3


def chart(turns: list[Turn], window: int | None, width: int, height: int, thresholds: list[float]) -> Text:
    """Draw the context from zero to the window. Where turns have to share a column, it shows the fullest."""
    room = max(1, width - _AXIS_WIDTH)
    count = min(room, len(turns) * _WIDEST_COLUMN)
    starts = [index * len(turns) // count for index in range(count + 1)]
    columns = [turns[start : max(start + 1, end)] for start, end in itertools.pairwise(starts)]
    peaks = [max(turn.peak for turn in column) for column in columns]
    top = max(window or 1, *peaks)
    text = Text(no_wrap=True)
    for row in reversed(range(height)):
        if row == height - 1:
            label = formats.count(top)
        else:
            label = "0" if row == 0 else ""
        text.append(f"{label:>{_AXIS_WIDTH - 2}} │", "dim")
        for peak in peaks:
            eighths = max(round(8 * height * peak / top), bool(peak)) - 8 * row
            text.append(_EIGHTHS[min(8, max(0, eighths))], STYLES[band(100 * peak / top, peak, thresholds)])
        text.append("\n")
    return text.append(" " * _AXIS_WIDTH + _marks(columns), "cyan")


def _marks(columns: list[list[Turn]]) -> str:
    marks = ""
    marked = None
    for index, column in enumerate(columns):
        turn = next((turn for turn in column if turn.compaction), None)
        if turn and turn is not marked and len(marks) <= index:
            marks = marks.ljust(index) + "⟲" + TRIGGER_LETTERS.get(turn.compaction or "", "")
            marked = turn
    return marks


def heaviest(turns: list[Turn], count: int) -> Table:
    table = Table("Heaviest turns", "Added", "Cause", "Context", "Cost", "When", box=None, pad_edge=False)
    for turn in heapq.nlargest(count, (turn for turn in turns if turn.growth), lambda turn: turn.growth):
        table.add_row(
            f"turn {turn.number}",
            formats.signed_count(turn.growth),
            Text(turn.cause or "-", no_wrap=True, overflow="ellipsis"),
            formats.count(turn.tokens or 0),
            "-" if turn.cost is None else formats.dollars(turn.cost),
            clock(turn.time, with_day=True),
        )
    return table
