"""Recording what the client measured: all of it for a session without a status line, and else only its window."""

from __future__ import annotations

import time

from nazar_statusline.core import plugin_payload
from nazar_statusline.core.payload import Payload
from nazar_statusline.core.step import Inputs, with_stated_window
from nazar_statusline.core.values import at, number, text
from nazar_statusline.recorder import Recorder
from nazar_statusline.store import captures
from nazar_statusline.store.state import SessionJournal
from nazar_statusline.system import codec, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.context.policy import StatedWindow
    from nazar_statusline.entry.plugin.message import Message
    from nazar_statusline.options.model import Options
    from nazar_statusline.store.home import Home


def measure(message: Message) -> None:
    home = message.home
    session_id = message.session_id
    sent = message.payload.raw
    pid = text(message.fields.get("pid"))
    stated = plugin_payload.stated_window(message.fields)
    with files.Lock(home.sessions) as lock:
        lock.wait_for(session_id or "")
        journal = SessionJournal(home, session_id)
        own = next((process for process in journal.state.processes if process.pid == pid), None)
        if own and not own.is_headless and message.fields.get("isInteractive"):
            if stated and stated.dump() != own.stated.dump():
                journal.save(with_stated_window(journal.state, own, stated).dump())
            return
    captures.write(home.headless, session_id, codec.encode(sent | {captures.FROM_PLUGIN: True}), time.time())
    if message.fields.get("isFirst") and message.fields.get("opening"):
        opened_at = min(time.time(), number(at(message.fields, "opening", "time")) or time.time())
        _record(home, message.options, plugin_payload.opening_of(sent, message.fields), pid, stated, opened_at)
    _record(home, message.options, sent, pid, stated, time.time())


def _record(
    home: Home, options: Options, sent: dict[str, object], pid: str | None, stated: StatedWindow | None, now: float
) -> None:
    inputs = Inputs(Payload(sent), options, now)
    # The plugin is told no timer, but the cost too grows only with a response.
    inputs.payload.api_duration_ms = inputs.payload.cost
    inputs.pid = pid
    inputs.stated = stated
    inputs.is_headless = True
    Recorder(home, options, inputs).record(save=True)
