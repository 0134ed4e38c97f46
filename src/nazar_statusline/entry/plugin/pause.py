"""The plugin's questions about the pause: whether a request has to wait, and for how long."""

from __future__ import annotations

import time

from nazar_statusline.config.load import load
from nazar_statusline.core import quota
from nazar_statusline.core.quota import logins, pause
from nazar_statusline.core.values import items, string
from nazar_statusline.line.clock import clock_time
from nazar_statusline.store import pauses
from nazar_statusline.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.entry.plugin.message import Message

_LONGEST_WAIT_SECONDS = 60
_SECONDS_BETWEEN_LOOKS = 0.5
_MISTAKE_NOTICE = (
    "The options of nazar-statusline have a mistake, so the last good ones stand. `nazar-statusline doctor` names it."
)


_NO_HISTORY_NOTICE = "With history_days = 0, pause_at_day counts only the dollars of this Claude Code process."
PROMPT_ALERT_POINTS = 25


def orders(message: Message) -> dict[str, object]:
    """Return what lets the plugin tell, without starting a process, that it has nothing to ask."""
    options = message.options
    figures = _figures(message)
    reached = _reached_windows(message)
    is_on = not message.was_uninstalled()
    prompt_limit = pause.amount_of(options.pause_at_prompt) if is_on and options.pause_at_prompt else None
    return {
        "asksOnPrompts": bool(options.confirm_cold_from or figures),
        "pauseAt": figures.get(quota.FIVE_HOUR),
        "weeklyPauseAt": figures.get(quota.SEVEN_DAY),
        "reachedUntil": reached[0].until if reached else None,
        "prompt": prompt_limit and {"amount": prompt_limit[0], "isInDollars": prompt_limit[1]},
        "day": _orders_for_the_day(message) if is_on and options.pause_at_day else None,
        "alertsAtPoints": PROMPT_ALERT_POINTS if is_on and options.alerts else None,
        "isInSettings": message.is_plugin_in_settings(),
        "notice": _notice(message),
    }


def _notice(message: Message) -> str | None:
    if message.options.has_mistake:
        return _MISTAKE_NOTICE
    if "$" in (message.options.pause_at_day or "") and not message.options.keeps_history:
        return _NO_HISTORY_NOTICE
    return None


def _orders_for_the_day(message: Message) -> dict[str, object]:
    """Return how much room the day has, and until when that holds. Without `room`, nothing limits it until then."""
    from nazar_statusline.core.quota.work_days import bounds_of_day
    from nazar_statusline.entry.plugin import fuses

    fuse = fuses.of_the_day(message)
    is_in_dollars = message.options.pause_at_day != pause.ALLOWANCE
    week = next((one.percent for one in message.newest_windows() if one.name == quota.SEVEN_DAY), None)
    return {
        "until": fuse.until if fuse else bounds_of_day(time.time())[1],
        "isInDollars": is_in_dollars,
        "amount": fuse and fuse.limit,
        "room": fuse and _finite(pauses.passes(message.home, message.pid).room(fuse, None)),
        "from": (message.fields.get("ownDollars") or 0) if is_in_dollars else week,
    }


def _finite(room: float) -> float:
    return min(room, 1e12)


def note_typed_prompt(message: Message) -> None:
    """Let a prompt that is typed when a window's figure is already reached use the rest. It was kept for that."""
    if not _figures(message):
        return
    windows = message.newest_windows() or logins.latest(message.known_logins(), time.time())
    with _ChangingPasses(message) as passes:
        for reason in pause.reasons(windows, _figures(message), time.time()):
            passes.grant(reason, message.work or "", also_when_used_up=False)


def begin(message: Message) -> dict[str, object]:
    """Return the `pause` that this request has to wait for, if any, and how much `room` its prompt has.

    A fuse waits for a key, so where nobody can press one the run `ends`.
    """
    if message.fields.get("isFirstOfTypedPrompt"):  # what was learnt since the prompt was typed was so already
        note_typed_prompt(message)
    passes = pauses.passes(message.home, message.pid)
    fuses = _fuses(message, message.work)
    room = next((_finite(passes.room(fuse, message.work)) for fuse in fuses if fuse.name == pause.PROMPT), None)
    reason = _first_without_a_pass(message, passes, fuses)
    if reason is None:
        return {"pause": None, "room": room}
    if isinstance(reason, pause.Fuse) and not message.can_be_seen:
        return {"pause": {"ends": True, "text": f"Stopped by nazar-statusline: {reason.why}."}}
    is_timed = reason.name != pause.PROMPT
    pauses.begin(message.home, message.session_id, message.pid, reason.until, is_timed)
    text = reason.notice(clock_time(reason.until, time.time()))
    return {"pause": {"until": reason.until, "text": text, "choices": reason.choices(), "name": reason.name}}


def wait(message: Message) -> None:
    """Wait for a minute at most, and only while the reason holds. The wall clock runs on while a laptop sleeps."""
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while time.monotonic() < deadline:
        passes = pauses.passes(message.home, message.pid)
        reason = _first_without_a_pass(message, passes, _fuses(message, message.work))
        if reason is None or message.fields.get("reason", reason.name) != reason.name:
            break
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        if not pauses.pause_of(message.home, message.session_id, time.time()):
            break
        message.options = load(message.home)


def go_on_anyway(message: Message) -> None:
    """Answer the reason that is on the screen. A key for a fuse spends no credits, and one for a window mends none."""
    works = [string(work) or "" for work in items(message.fields.get("works"))]
    is_for_good = message.fields.get("span") == "window"
    shown = message.fields.get("reason")
    with _ChangingPasses(message) as passes:
        if shown in (pause.PROMPT, pause.DAY):
            for work in works:
                for fuse in _fuses(message, work):
                    if not passes.covers(fuse, work):
                        passes.mend(fuse, work, is_for_good and fuse.name == shown)
            return
        for reason in _reached_windows(message):
            for passed in [None] if is_for_good else works:
                passes.grant(reason, passed, also_when_used_up=reason.is_used_up)


class _ChangingPasses:
    """The passes of one client, which are saved if they have changed."""

    def __init__(self, message: Message) -> None:
        self._message = message
        self._lock = files.Lock(message.home.pauses)

    def __enter__(self) -> pause.Passes:
        self._lock.__enter__().wait_for(str(self._message.pid))
        self._passes = pauses.passes(self._message.home, self._message.pid)
        self._before = self._passes.granted
        return self._passes

    def __exit__(self, *error: object) -> None:
        if self._passes.granted != self._before:
            pauses.save_passes(self._message.home, self._message.pid, self._passes)
        self._lock.__exit__()


def _first_without_a_pass(message: Message, passes: pause.Passes, fuses: list[pause.Fuse]) -> pause.Reason | None:
    reasons = [*fuses, *_reached_windows(message)]
    return next((reason for reason in reasons if not passes.covers(reason, message.work)), None)


def _fuses(message: Message, work: str | None) -> list[pause.Fuse]:
    if not (message.options.pause_at_prompt or message.options.pause_at_day) or message.was_uninstalled():
        return []
    from nazar_statusline.entry.plugin import fuses

    return list(filter(None, (fuses.of_the_prompt(message, message.prompt(work)), fuses.of_the_day(message))))


def _figures(message: Message) -> dict[str, float]:
    if message.was_uninstalled():
        return {}
    return pause.figures_to_pause_at(message.options.pause_at_5h, message.options.pause_at_7d)


def _reached_windows(message: Message) -> list[pause.Reason]:
    if not _figures(message):
        return []
    return pause.reasons(message.newest_windows(), _figures(message), time.time())
