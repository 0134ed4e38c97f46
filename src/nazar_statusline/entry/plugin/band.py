"""Our line for the surfaces on which the client draws no status line, from the same code as in a terminal."""

from __future__ import annotations

import time

from nazar_statusline.core.step import Inputs
from nazar_statusline.core.values import whole
from nazar_statusline.line.draw import draw
from nazar_statusline.line.layout import Layout
from nazar_statusline.line.paint.spans import as_spans
from nazar_statusline.recorder import Recorder
from nazar_statusline.segment_data.gather import gather
from nazar_statusline.sessions.replay import replayed
from nazar_statusline.store import captures
from nazar_statusline.store.error_log import log
from nazar_statusline.system import codec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.entry.plugin.message import Message


def line_as_spans(message: Message) -> list[list[dict[str, object]]]:
    home = message.home
    options = message.options
    if options.show == "none" or message.was_uninstalled():
        return []
    options.colours_available = 2**24  # whichever terminal the client was started from
    now = time.time()
    capture = captures.find(home, message.session_id or "")
    recorder = Recorder(home, options, Inputs(message.payload, options, now))
    if capture:
        outcome, _ = replayed(home, capture, options, now)
        figures = outcome.figures(of_latest_process=True)
    else:  # nothing has been measured yet
        figures = recorder.record(save=False)
    layout = Layout(options)
    facts = gather(recorder, layout, codec.encode(figures.payload.raw), may_start_processes=True)
    columns = whole(message.fields.get("columns"))
    drawn = draw(figures, facts, layout, columns, lambda step, error: log(home, step, error))
    return [as_spans(row) for row in drawn.split("\n")]
