"""How much a prompt and the day have taken, set against `pause_at_prompt` and `pause_at_day`."""

from __future__ import annotations

import time

from nazar_statusline.client import profile, settings
from nazar_statusline.core import formats, quota
from nazar_statusline.core.quota import logins, pause
from nazar_statusline.core.quota.budget import budget_of, points
from nazar_statusline.core.quota.pause import Fuse
from nazar_statusline.core.quota.prompt_use import Spending, points_of
from nazar_statusline.core.quota.work_days import bounds_of_day
from nazar_statusline.core.values import at, items, number, string, whole
from nazar_statusline.segment_data.today import cost_today
from nazar_statusline.store import turn_log
from nazar_statusline.store.state import SessionJournal
from nazar_statusline.system import codec, files
from nazar_statusline.system.calls import getenv

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.entry.plugin.message import Message

_LOG_BYTES = 512 * 1024
_RENDER_DELAY_SECONDS = 0.5  # from a response to its record in the log
_LONGEST_HOLD = 7 * formats.DAY
_SMALLEST_ALLOWANCE = 0.1  # so that going on grants something, when nothing is left of the week
_PAYS_OTHERWISE = (
    *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    *("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"),
)


def of_the_prompt(message: Message, prompt: object) -> Fuse | None:
    """Return the fuse of one of the message's `prompts`."""
    if not message.options.pause_at_prompt or prompt is None:
        return None
    limit, is_in_dollars = pause.amount_of(message.options.pause_at_prompt)
    taken = (number(at(prompt, "dollars")) or 0) if is_in_dollars else points_taken(message, prompt)
    why = pause.what_a_prompt_took(taken, is_in_dollars, whole(at(prompt, "subagents")) or 0)
    return Fuse(pause.PROMPT, time.time() + _LONGEST_HOLD, f"{why} (pause_at_prompt)", taken, limit, is_in_dollars)


def points_taken(message: Message, prompt: object) -> float:
    listed = items(message.fields.get("spendings"))
    own = [spending for fields in listed if (spending := _spending(fields))]
    if not own:
        return 0
    resets = {spending.resets_at for spending in own}
    others = [one for one in _logged(message) if any(quota.same_reset(one.resets_at, reset) for reset in resets)]
    return points_of(string(at(prompt, "work")) or "", own + others, at(prompt, "isFinished") is True)


def _spending(fields: object) -> Spending | None:
    moment, dollars, percent, resets_at = (
        number(at(fields, key)) for key in ("time", "dollars", "percent", "resetsAt")
    )
    if moment is None or dollars is None or percent is None or resets_at is None:
        return None
    return Spending(moment, string(at(fields, "work")) or "", dollars, percent, resets_at)


def _logged(message: Message) -> list[Spending]:
    """Return what the log has lately of other sessions."""
    now = time.time()
    own_sessions = [message.session_id, *items(message.fields.get("sessionIds"))]
    found = []
    for name in {turn_log.day_file(now - 5 * formats.HOUR), turn_log.day_file(now)}:
        data, _ = files.read_tail(f"{message.home.history}/{name}", _LOG_BYTES) or (b"", 0)
        for record in filter(None, map(codec.parse_object, data.split(b"\n"))):
            reading = at(record, "quota", quota.FIVE_HOUR)
            moment = number(record.get("time"))
            if record.get("session") in own_sessions or not (moment and isinstance(reading, list) and reading[1:]):
                continue
            percent, resets_at = number(reading[0]), number(reading[1])
            if percent is not None and resets_at:
                dollars = number(record.get("added")) or 0
                found.append(Spending(moment - _RENDER_DELAY_SECONDS, None, dollars, percent, resets_at))
    return found


def of_the_day(message: Message) -> Fuse | None:
    option = message.options.pause_at_day
    if not option:
        return None
    if option == pause.ALLOWANCE:
        return _of_the_allowance(message)
    now = time.time()
    limit, _ = pause.amount_of(option)
    taken = _dollars_today(message, now)
    why = f"today's work has cost ~{formats.dollars(taken)}, and the limit is {formats.dollars(limit)} (pause_at_day)"
    return Fuse(pause.DAY, bounds_of_day(now)[1], why, taken, limit, is_in_dollars=True)


def _of_the_allowance(message: Message) -> Fuse | None:
    now = time.time()
    windows = message.newest_windows()
    if not windows and _will_draw_on_the_quota(message):
        windows = logins.latest(message.known_logins(), now)
    budget = budget_of(windows, message.options.work_days, now)
    if budget is None or budget.allowance is None:
        return None
    why = f"today has taken {points(budget.today)} of the week, and its allowance is {points(budget.allowance)}"
    limit = max(budget.allowance, _SMALLEST_ALLOWANCE)
    return Fuse(pause.DAY, budget.ends_at, f"{why} (pause_at_day)", budget.today, limit, is_in_dollars=False)


def _will_draw_on_the_quota(message: Message) -> bool:
    """Return whether a process that has heard no quota is a subscriber's, before its first response."""
    has_had_a_response = bool(number(message.fields.get("ownDollars")))
    has_a_key = "apiKeyHelper" in settings.merged(profile.config_dir(), message.payload.project_dir, None)
    return not (has_had_a_response or has_a_key or any(getenv(name) for name in _PAYS_OTHERWISE))


def _dollars_today(message: Message, now: float) -> float:
    """Return the account's cost today, with what this process has spent and not yet reported."""
    own = number(message.fields.get("ownDollars")) or 0
    if not message.options.keeps_history:
        return own
    for process in SessionJournal(message.home, message.session_id).state.processes:
        if process.pid == str(message.pid) and process.progress.cost is not None:
            own = min(own, max(0, (message.payload.cost or 0) - process.progress.cost))
    found = cost_today(message.home, message.account, now, {message.session_id or "": own})
    return found[0] if found else 0
