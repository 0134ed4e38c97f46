"""When a request waits for a window's reset. The pause is off until the user turns it on, and a doubt holds nothing."""

from __future__ import annotations

from nazar_statusline.core import formats, quota
from nazar_statusline.core.values import at, number

_CLOCK_SLACK_SECONDS = 300
_PASSES_REMEMBERED = 32
_OPTIONS = {quota.FIVE_HOUR: "pause_at_5h", quota.SEVEN_DAY: "pause_at_7d"}


class Reason:
    """A window that has reached the user's figure, or that `is_used_up`, so that credits would pay."""

    def __init__(self, window: quota.QuotaWindow, is_used_up: bool) -> None:
        self.window = window
        self.until = window.ends_by()
        self.is_used_up = is_used_up

    def notice(self, reset_clock: str) -> str:
        name = quota.label(self.window.name)
        if self.is_used_up:
            why = f"the {name} quota is used up, and going on may spend usage credits"
        else:
            why = f"the {name} quota is {formats.percent(self.window.percent)} used ({_OPTIONS[self.window.name]})"
        return f"Paused until {reset_clock}: {why}. Esc stops."


def figures_to_pause_at(five_hour: float | None, seven_day: float | None) -> dict[str, float]:
    """Return the percentage for each window. With either pause on, both windows pause at 100."""
    if not five_hour and not seven_day:
        return {}
    return {quota.FIVE_HOUR: five_hour or 100, quota.SEVEN_DAY: seven_day or 100}


def reasons(windows: list[quota.QuotaWindow], figures: dict[str, float], now: float) -> list[Reason]:
    """Return what there is to wait for, the latest reset first."""
    found = []
    for window in windows:
        if window.name not in figures or window.percent < figures[window.name] or not window.resets_at:
            continue
        if 0 < window.resets_at - now <= (quota.length(window.name) or 0) + _CLOCK_SLACK_SECONDS:
            found.append(Reason(window, is_used_up=window.percent >= 100))
    return sorted(found, key=lambda reason: -reason.until)


class Passes:
    """What may go on in spite of a reason: one piece of work, which is a prompt with all that follows, or all."""

    def __init__(self, saved: object) -> None:
        self.granted: list[object] = saved if isinstance(saved, list) else []

    def grant(self, reason: Reason, work: str | None, also_when_used_up: bool) -> None:
        """Let `work` go on until the reset, or with None everything."""
        entry = {"name": reason.window.name, "until": reason.until, "work": work, "is_used_up": also_when_used_up}
        if entry not in self.granted:
            self.granted = [*self.granted, entry][-_PASSES_REMEMBERED:]

    def covers(self, reason: Reason, work: str | None) -> bool:
        """Return whether this work may go on.

        A pass that was given below 100% ends there, so that no credits are spent unasked.
        """
        return any(
            at(entry, "name") == reason.window.name
            and quota.same_reset(number(at(entry, "until")) or 0, reason.until)
            and at(entry, "work") in (None, work)
            and (at(entry, "is_used_up") or not reason.is_used_up)
            for entry in self.granted
        )
