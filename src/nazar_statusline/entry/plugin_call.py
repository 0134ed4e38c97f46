"""One call from the plugin: a JSON message on stdin, and a JSON answer on stdout. Whatever happens, it exits 0."""

from __future__ import annotations

import time

from nazar_statusline.client import profile
from nazar_statusline.config.load import load
from nazar_statusline.core import plugin_payload
from nazar_statusline.core.payload import Payload
from nazar_statusline.core.quota import logins
from nazar_statusline.core.step import Inputs, with_stated_window
from nazar_statusline.core.values import at, string, text
from nazar_statusline.entry import output, stdin
from nazar_statusline.sessions.recording import Recorder
from nazar_statusline.store import captures
from nazar_statusline.store.error_log import Logged
from nazar_statusline.store.home import Home
from nazar_statusline.store.state import QuotaJournal, SessionJournal
from nazar_statusline.system import codec, files, timestamps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.context.policy import StatedWindow
    from nazar_statusline.options.model import Options


def run(installed_in: str | None = None) -> None:
    """Does not return."""
    home = Home(installed_in)
    answer: dict[str, object] = {}
    with Logged(home, "plugin"):
        message, options = stdin.receive()[1] or {}, load(home, save_cache=True)
        if isinstance(agents := message.get("agents"), list):
            from nazar_statusline.line.agent_row import agent_row

            answer = {"rows": [agent_row(agent, options) for agent in agents]}
        else:
            sent = plugin_payload.as_payload(message, timestamps.read)
            if string(message.get("sessionId")) and message.get("usage"):
                _measure(home, options, message, sent)
            answer = _alerts(home, Payload(sent)) if options.alerts else {}
    output.write(codec.encode(answer).decode() + "\n")
    output.finish()


def _measure(home: Home, options: Options, message: dict[str, object], sent: dict[str, object]) -> None:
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


def _alerts(home: Home, payload: Payload) -> dict[str, object]:
    """What to tell the user now, and when to ask again. All sessions share the memory of what was said."""
    from nazar_statusline.core.quota.alerts import Alerts

    account, now = profile.account_key(profile.config_dir()), time.time()
    path = f"{home.accounts}/{account}.alerts.json"
    with files.Lock(home.accounts) as lock:
        lock.wait_for(path)
        alerts = Alerts(at(files.read_versioned(path), "noted"))
        before = alerts.dump()
        windows = payload.quota or logins.latest(QuotaJournal(home, account).logins, now)
        sentences = alerts.resets(now) + alerts.shortages(windows, now)
        if alerts.dump() != before:
            files.write_versioned(path, {"noted": alerts.dump()})
    next_reset = alerts.next_reset()
    return {"alerts": sentences, "askAgainIn": next_reset and next_reset - now}
