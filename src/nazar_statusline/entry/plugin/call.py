"""One call from the plugin: a JSON message on stdin, and a JSON answer on stdout. Whatever happens, it exits 0.

`kind` says what is asked. A message without one is a measurement, or with `agents` asks for their rows.
"""

from __future__ import annotations

import sys
import time

from nazar_statusline.client import profile
from nazar_statusline.config.load import load
from nazar_statusline.core import plugin_payload
from nazar_statusline.core.payload import Payload
from nazar_statusline.core.quota import logins
from nazar_statusline.core.values import at, string
from nazar_statusline.entry import output, stdin
from nazar_statusline.entry.plugin import holding
from nazar_statusline.store.error_log import Logged
from nazar_statusline.store.home import Home
from nazar_statusline.store.state import QuotaJournal
from nazar_statusline.system import codec, files, timestamps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.options.model import Options

    Message = dict[str, object]

_LISTENING_SECONDS = 15  # how often an idle session asks whether another has run the quota short
_CATCH_UP_SECONDS = 1  # the client gives all its plugins 1.5 s to end
_COMMAND = "import sys; sys.path.append(sys.argv.pop(1)); from nazar_statusline.__main__ import main; main()"


def run(installed_in: str | None = None) -> None:
    """Does not return."""
    home = Home(installed_in)
    answer: Message = {}
    with Logged(home, "plugin"):
        answer = _answer(home, load(home, save_cache=True), stdin.receive()[1] or {})
    output.write(codec.encode(answer).decode() + "\n")
    output.finish()


def _answer(home: Home, options: Options, message: Message) -> Message:
    if isinstance(agents := message.get("agents"), list):
        from nazar_statusline.line.agent_row import agent_row

        stated = plugin_payload.stated_window(message)
        return {"rows": [agent_row(agent, stated, options) for agent in agents]}
    kind, sent = message.get("kind"), plugin_payload.as_payload(message, timestamps.read)
    holder = holding.Holder(home, options, message, Payload(sent))
    if kind == "prompt":
        return {"drop": holder.why_to_confirm(), "orders": holder.orders()}
    if kind == "request":
        return {"pause": holder.begin_pause(), "orders": holder.orders()}
    if kind == "wait":
        return holder.wait()
    if kind == "go on":
        return holder.end_pause()
    if kind == "pane":
        return {"argv": _command("plugin", "pane"), "env": {"NAZAR_HOME": home.root}}
    if kind == "end":
        return _catch_up(home) if options.keeps_history else {}
    if string(message.get("sessionId")) and message.get("usage"):
        from nazar_statusline.entry.plugin.measuring import measure

        measure(home, options, message, sent)
    can_be_seen = message.get("hasSurface", message.get("isInteractive", True))
    return (_alerts(home, holder.payload) if options.alerts and can_be_seen else {}) | {"orders": holder.orders()}


def _command(*arguments: str) -> list[str]:
    """The command of this copy of the package, for work that needs its libraries."""
    package = sys.modules["nazar_statusline"].__path__[0]
    return [sys.executable, "-I", "-c", _COMMAND, package.removesuffix("nazar_statusline"), *arguments]


def _catch_up(home: Home) -> Message:
    """It is usually done in a moment. A long read goes on by itself, so that the client can exit."""
    import os
    import subprocess
    from contextlib import suppress

    nowhere, environment = subprocess.DEVNULL, os.environ | {"NAZAR_HOME": home.root}
    command = _command("plugin", "catch-up")
    reader = subprocess.Popen(
        command, stdin=nowhere, stdout=nowhere, stderr=nowhere, env=environment, cwd=home.root, start_new_session=True
    )
    with suppress(subprocess.TimeoutExpired):
        reader.wait(_CATCH_UP_SECONDS)
    return {}


def _alerts(home: Home, payload: Payload) -> Message:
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
    until_reset = (alerts.next_reset() or float("inf")) - now
    return {"alerts": sentences, "askAgainIn": min(_LISTENING_SECONDS, until_reset)}
