"""The plugin's questions about the pause: whether a request has to wait, and for how long."""

from __future__ import annotations

import time

from nazar_statusline.client import profile
from nazar_statusline.config.load import load
from nazar_statusline.core import quota
from nazar_statusline.core.quota import logins, pause
from nazar_statusline.core.values import at, number, string
from nazar_statusline.line.clock import clock_time
from nazar_statusline.store import pauses
from nazar_statusline.store.state import QuotaJournal
from nazar_statusline.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.entry.plugin.message import Message

_LONGEST_WAIT_SECONDS = 60
_SECONDS_BETWEEN_LOOKS = 0.5
_MISTAKE_NOTICE = (
    "The options of nazar-statusline have a mistake, so the last good ones stand. `nazar-statusline doctor` names it."
)


def orders(message: Message) -> dict[str, object]:
    """Return what lets the plugin tell, without starting a process, that it has nothing to ask."""
    figures = _figures(message)
    reached = _reasons(message, _own_windows(message))
    return {
        "asksOnPrompts": bool(message.options.confirm_cold_from or figures),
        "pauseAt": figures.get(quota.FIVE_HOUR),
        "weeklyPauseAt": figures.get(quota.SEVEN_DAY),
        "reachedUntil": reached[0].until if reached else None,
        "isInSettings": message.is_plugin_in_settings(),
        "notice": _MISTAKE_NOTICE if message.options.has_mistake else None,
    }


def note_typed_prompt(message: Message) -> None:
    """Let a prompt that is typed when the figure is already reached use the rest. That is what it was kept for."""
    if not _figures(message):
        return
    windows = _own_windows(message) or logins.latest(_known_logins(message), time.time())
    _grant(message, _reasons(message, windows), [message.work or ""], also_when_used_up=False)


def begin(message: Message) -> dict[str, object] | None:
    """Return until when this request waits and why, or None if it may go."""
    if message.fields.get("isFirstOfTypedPrompt"):  # what was learnt since the prompt was typed was so already
        note_typed_prompt(message)
    reason = _reason_to_wait(message)
    if reason is None:
        return None
    pauses.begin(message.home, message.session_id, message.pid, reason.until, _heard_at(message))
    return {"until": reason.until, "text": reason.notice(clock_time(reason.until, time.time()))}


def wait(message: Message) -> None:
    """Wait for a minute at most, and only while the reason holds. The wall clock runs on while a laptop sleeps."""
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while time.monotonic() < deadline and _reason_to_wait(message):
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        if not pauses.paused_until(message.home, message.session_id, time.time()):
            break
        message.options = load(message.home)


def go_on_anyway(message: Message) -> None:
    works = message.fields.get("works")
    passed: list[str | None] = [None]
    if message.fields.get("span") != "window":
        if isinstance(works, list):
            passed = [string(work) or "" for work in works]
        else:
            passed = []
    reached = _reasons(message, _own_windows(message))
    _grant(message, reached, passed, also_when_used_up=True)


def _grant(message: Message, reached: list[pause.Reason], works: list[str | None], also_when_used_up: bool) -> None:
    if not reached:
        return
    with files.Lock(message.home.pauses) as lock:
        lock.wait_for(str(message.pid))
        passes = pauses.passes(message.home, message.pid)
        for reason in reached:
            for work in works:
                passes.grant(reason, work, also_when_used_up and reason.is_used_up)
        pauses.save_passes(message.home, message.pid, passes)


def _reason_to_wait(message: Message) -> pause.Reason | None:
    passes = pauses.passes(message.home, message.pid)
    reached = _reasons(message, _own_windows(message))
    return next((reason for reason in reached if not passes.covers(reason, message.work)), None)


def _figures(message: Message) -> dict[str, float]:
    if message.was_uninstalled():
        return {}
    return pause.figures_to_pause_at(message.options.pause_at_5h, message.options.pause_at_7d)


def _reasons(message: Message, windows: list[quota.QuotaWindow]) -> list[pause.Reason]:
    return pause.reasons(windows, _figures(message), time.time())


def _known_logins(message: Message) -> list[logins.Login]:
    return QuotaJournal(message.home, profile.account_key(profile.config_dir())).logins


def _own_windows(message: Message) -> list[quota.QuotaWindow]:
    if not _figures(message):
        return []
    return newest_windows(message, _known_logins(message))


def newest_windows(message: Message, known: list[logins.Login]) -> list[quota.QuotaWindow]:
    """Return the newest figures of the windows that this process draws on. One that has heard none has none."""
    own = message.payload.quota
    heard_at = _heard_at(message)
    newest = {window.name: window for window in own}
    for shared in logins.shown_by(known, own, time.time()) if own else ():
        heard = newest.get(shared.name)
        if heard is None:
            continue
        heard.observed_at = heard_at
        if shared.observed_at >= heard_at or shared.percent == heard.percent or heard.lags_behind_used_up(shared):
            newest[shared.name] = shared
        else:  # its own render has not come yet
            heard.follow(shared)
    return list(newest.values())


def _heard_at(message: Message) -> float:
    """Return when the process heard its quota. A cached module of 0.3.0 does not say: then when the pause began."""
    milliseconds = number(at(message.fields, "heardAt"))
    if milliseconds:
        return milliseconds / 1000
    return pauses.heard_at(message.home, message.session_id) or time.time()
