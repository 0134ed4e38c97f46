"""Recording what the client measured: all of it for a session without a status line, and else only its window."""

from __future__ import annotations

import time

from nazar_statusline.core import plugin_payload
from nazar_statusline.core.payload import Payload
from nazar_statusline.core.step import Inputs, with_stated_window
from nazar_statusline.core.values import at, string, text
from nazar_statusline.sessions.recording import Recorder
from nazar_statusline.store import captures
from nazar_statusline.store.state import SessionJournal
from nazar_statusline.system import codec, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.context.policy import StatedWindow
    from nazar_statusline.options.model import Options
    from nazar_statusline.store.home import Home


def measure(home: Home, options: Options, message: dict[str, object], sent: dict[str, object]) -> None:
    session_id, pid, stated = (
        string(message["sessionId"]),
        text(message.get("pid")),
        plugin_payload.stated_window(message),
    )
    with files.Lock(home.sessions) as lock:
        lock.wait_for(session_id or "")
        journal = SessionJournal(home, session_id)
        own = next((process for process in journal.state.processes if process.pid == pid), None)
        if own and not own.is_headless and message.get("isInteractive"):
            if stated and stated.dump() != own.stated.dump():
                journal.save(with_stated_window(journal.state, own, stated).dump())
            return
    captures.write(home.headless, session_id, codec.encode(sent | {captures.FROM_PLUGIN: True}), time.time())
    if message.get("isFirst") and at(message, "opening"):
        _record(home, options, plugin_payload.opening_of(sent, message), pid, stated)
    _record(home, options, sent, pid, stated)


def _record(
    home: Home, options: Options, sent: dict[str, object], pid: str | None, stated: StatedWindow | None
) -> None:
    inputs = Inputs(Payload(sent), options, time.time())
    # The plugin is told no timer, but the cost too grows only with a response.
    inputs.payload.timer = inputs.payload.cost
    inputs.pid, inputs.stated, inputs.is_headless = pid, stated, True
    Recorder(home, options, inputs).record(save=True)
