"""One call from the plugin: a JSON message on stdin, and a JSON answer on stdout. Whatever happens, it exits 0.

`kind` says what is asked. A message without one is a measurement, or with `agents` asks for their rows.
"""

from __future__ import annotations

import sys
import time

from nazar_statusline.client import profile
from nazar_statusline.config.load import load
from nazar_statusline.core import plugin_payload
from nazar_statusline.core.quota import logins
from nazar_statusline.core.values import at, whole
from nazar_statusline.entry import output, stdin
from nazar_statusline.entry.plugin import cold_check, pause
from nazar_statusline.entry.plugin.message import Message
from nazar_statusline.store import pauses, plugin_sighting
from nazar_statusline.store.error_log import Logged
from nazar_statusline.store.home import Home
from nazar_statusline.system import codec, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Answer = dict[str, object]

_LISTENING_SECONDS = 15  # how often an idle session asks whether another has run the quota short, or options changed
_CATCH_UP_SECONDS = 1  # the client gives all its plugins 1.5 s to end
_SECONDS_FOR_OTHER_MACHINES = 1
_SYNC_SECONDS = 300
_COMMAND = "import sys; sys.path.append(sys.argv.pop(1)); from nazar_statusline.__main__ import main; main()"


def run(installed_in: str | None = None) -> None:
    """Answer one message, and exit."""
    home = Home(installed_in)
    answer: Answer = {}
    with Logged(home, "plugin"):
        _, fields = stdin.receive()
        message = Message(home, load(home, save_cache=True), fields or {})
        answer = _HANDLERS.get(str(message.kind), _measurement)(message)
    output.write(codec.encode(answer).decode() + "\n")
    output.finish()


def _measurement(message: Message) -> Answer:
    if isinstance(agents := message.fields.get("agents"), list):
        from nazar_statusline.line.agent_row import agent_row

        stated = plugin_payload.stated_window(message.fields)
        return {"rows": [agent_row(agent, stated, message.options) for agent in agents]}
    if message.session_id and message.fields.get("usage") and not message.was_uninstalled():
        from nazar_statusline.entry.plugin.measurement import measure

        measure(message)
    return _listen(message)


def _listen(message: Message) -> Answer:
    answer: Answer = {"orders": pause.orders(message)}
    if message.was_uninstalled():
        return answer
    plugin_sighting.note(message.home, profile.config_dir())
    if message.options.sync_folder and _is_a_sync_due(message.home):
        _catch_up(message, 0)
    if message.can_be_seen:
        with Logged(message.home, "plan"):
            from nazar_statusline.store import plans

            plans.refresh(message.home, profile.config_dir())
    if message.options.alerts and message.can_be_seen:
        return _alerts(message) | answer
    return {"askAgainIn": _LISTENING_SECONDS} | answer


def _is_a_sync_due(home: Home) -> bool:
    """Return True every few minutes. A render gives a slow folder up, and a session may have no line."""
    if 0 <= time.time() - (files.modified_at(home.last_sync) or 0) < _SYNC_SECONDS:
        return False
    files.write_versioned(home.last_sync, {})
    return True


def _prompt(message: Message) -> Answer:
    if not message.session_id:  # the module has just been loaded
        plugin_sighting.note(message.home, profile.config_dir())
        if message.options.sync_folder and message.options.pause_at_day:  # it counts the other machines' work too
            _catch_up(message, _SECONDS_FOR_OTHER_MACHINES)
    if message.is_typed_prompt and message.work:
        pause.note_typed_prompt(message)
    return {"drop": cold_check.why_to_confirm(message), "orders": pause.orders(message)}


def _request(message: Message) -> Answer:
    return pause.begin(message) | {"orders": pause.orders(message)}


def _wait(message: Message) -> Answer:
    pause.wait(message)
    return {"hasWaited": True}


def _end_of_pause(message: Message) -> Answer:
    pauses.end(message.home, message.session_id)
    return {}


def _go_on_anyway(message: Message) -> Answer:
    pause.go_on_anyway(message)
    return {}


def _line(message: Message) -> Answer:
    from nazar_statusline.entry.plugin.band import line_as_spans

    return {"line": line_as_spans(message)}


def _pane(message: Message) -> Answer:
    from nazar_statusline.entry.plugin.switches import switches

    return {
        "argv": _command("plugin", "pane"),
        "command": _command(),
        "env": {"NAZAR_HOME": message.home.root},
        "switches": switches(message.options, is_subscriber=bool(message.known_logins())),
        "orders": pause.orders(message),
    }


def _command(*arguments: str) -> list[str]:
    """Return the command of this copy of the package, for work that needs its libraries."""
    package = sys.modules["nazar_statusline"].__path__[0]
    return [sys.executable, "-I", "-c", _COMMAND, package.removesuffix("nazar_statusline"), *arguments]


def _end_of_session(message: Message) -> Answer:
    _catch_up(message, _CATCH_UP_SECONDS)
    return {}


def _catch_up(message: Message, seconds: float) -> None:
    """Catch the index up. That is usually done in a moment, and after so many seconds it goes on by itself."""
    home = message.home
    if not message.options.keeps_history or message.was_uninstalled():
        return
    import os
    import subprocess
    from contextlib import suppress

    nowhere = subprocess.DEVNULL
    environment = os.environ | {"NAZAR_HOME": home.root}
    command = _command("plugin", "catch-up")
    reader = subprocess.Popen(
        command, stdin=nowhere, stdout=nowhere, stderr=nowhere, env=environment, cwd=home.root, start_new_session=True
    )
    with suppress(subprocess.TimeoutExpired):
        reader.wait(seconds)


def _alerts(message: Message) -> Answer:
    """Return what to tell the user now, and when to ask again. All sessions share the memory of what was said."""
    from nazar_statusline.core.quota.alerts import Alerts

    home = message.home
    path = f"{home.accounts}/{message.account}.alerts.json"
    now = time.time()
    windows = message.newest_windows() or logins.latest(message.known_logins(), now)
    with files.Lock(home.accounts) as lock:
        lock.wait_for(path)
        alerts = Alerts(files.read_versioned(path))
        before = alerts.dump()
        sentences = alerts.resets(now) + alerts.shortages(
            windows, message.options.alert_at, message.options.work_days, now
        )
        if alerts.dump() != before:
            files.write_versioned(path, alerts.dump())
    until_reset = (alerts.next_reset() or float("inf")) - now
    heavy = _heavy_prompts(message)
    sentences += heavy.values()
    return {"alerts": sentences, "toldOf": list(heavy), "askAgainIn": min(_LISTENING_SECONDS, until_reset)}


def _heavy_prompts(message: Message) -> dict[object, str]:
    """Return a sentence for each prompt that has taken much of the window. The module sends those that may have."""
    prompts = message.fields.get("prompts")
    if not prompts or not isinstance(prompts, list):
        return {}
    from nazar_statusline.core.quota.pause import what_a_prompt_took
    from nazar_statusline.entry.plugin.fuses import points_taken

    sentences = {}
    for prompt in prompts:
        if (taken := points_taken(message, prompt)) >= pause.PROMPT_ALERT_POINTS:
            said = what_a_prompt_took(taken, False, whole(at(prompt, "subagents")) or 0)
            sentences[at(prompt, "work")] = f"{said[0].upper()}{said[1:]}."
    return sentences


_HANDLERS: dict[str, Callable[[Message], Answer]] = {
    "listen": _listen,
    "prompt": _prompt,
    "request": _request,
    "wait": _wait,
    "go on": _end_of_pause,
    "go on anyway": _go_on_anyway,
    "line": _line,
    "pane": _pane,
    "end": _end_of_session,
}
