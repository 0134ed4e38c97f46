"""When a request waits. Each limit is a reason for it: a window, a prompt or a day. A doubt holds nothing."""

from __future__ import annotations

from nazar_statusline.core import formats, quota
from nazar_statusline.core.values import at, items, number

PROMPT = "prompt"
DAY = "day"
ALLOWANCE = "allowance"
_CLOCK_SLACK_SECONDS = 300
_PASSES_REMEMBERED = 32
_OPTIONS = {quota.FIVE_HOUR: "pause_at_5h", quota.SEVEN_DAY: "pause_at_7d"}


class Reason:
    """A limit that is reached until some time: a window's figure, or 100 if it `is_used_up`, so that credits pay."""

    def __init__(self, name: str, until: float, why: str, is_used_up: bool = False) -> None:
        self.name = name
        self.until = until
        self.why = why
        self.is_used_up = is_used_up

    def notice(self, clock: str) -> str:
        return f"Paused until {clock}: {self.why}. Esc stops."

    def choices(self) -> list[str]:
        return ["Go on anyway, for this turn", "For this window"]


class Fuse(Reason):
    """A limit on what a prompt or a day takes. It blows again each time that `limit` more is `taken`."""

    def __init__(self, name: str, until: float, why: str, taken: float, limit: float, is_in_dollars: bool) -> None:
        super().__init__(name, until, why)
        self.taken = taken
        self.limit = limit
        self.is_in_dollars = is_in_dollars

    def notice(self, clock: str) -> str:
        return f"Paused: {self.why}. Esc stops."

    def choices(self) -> list[str]:
        more = formats.dollars(self.limit) if self.is_in_dollars else f"{round(self.limit, 1):g}%"
        return [f"Go on anyway, for another {more}", "To the end of this prompt" if self.name == PROMPT else "All day"]


def amount_of(option: str) -> tuple[float, bool]:
    """Return the number in `15%` or `$5`, and whether it is dollars."""
    return float(option.strip("$%")), option.startswith("$")


def what_a_prompt_took(taken: float, is_in_dollars: bool, subagents: int) -> str:
    who = f"this prompt and its {formats.plural(subagents, 'subagent')} have" if subagents else "this prompt has"
    if is_in_dollars:
        return f"{who} cost ~{formats.dollars(taken)}"
    return f"{who} taken ~{round(taken)}% of the 5h window"


def figures_to_pause_at(five_hour: float | None, seven_day: float | None) -> dict[str, float]:
    """Return the percentage for each window. With either pause on, both windows pause at 100."""
    if not five_hour and not seven_day:
        return {}
    return {quota.FIVE_HOUR: five_hour or 100, quota.SEVEN_DAY: seven_day or 100}


def reasons(windows: list[quota.QuotaWindow], figures: dict[str, float], now: float) -> list[Reason]:
    """Return the windows that there are to wait for, the latest reset first."""
    found = []
    for window in windows:
        if window.name not in figures or window.percent < figures[window.name] or not window.resets_at:
            continue
        if 0 < window.resets_at - now <= (quota.length(window.name) or 0) + _CLOCK_SLACK_SECONDS:
            found.append(Reason(window.name, window.resets_at, _why(window), is_used_up=window.percent >= 100))
    return sorted(found, key=lambda reason: -reason.until)


def _why(window: quota.QuotaWindow) -> str:
    name = quota.label(window.name)
    if window.percent >= 100:
        return f"the {name} quota is used up, and going on may spend usage credits"
    return f"the {name} quota is {formats.percent(window.percent)} used ({_OPTIONS[window.name]})"


class Passes:
    """What may go on in spite of a reason: one piece of work, which is a prompt with all that follows, or all."""

    def __init__(self, saved: object) -> None:
        self.granted = items(saved)

    def grant(self, reason: Reason, work: str | None, also_when_used_up: bool) -> None:
        """Let `work` go on until the reset, or with None everything."""
        self._add({"name": reason.name, "until": reason.until, "work": work, "is_used_up": also_when_used_up})

    def mend(self, fuse: Fuse, work: str, for_good: bool) -> None:
        """Grant a fuse's amount again, from what is taken by now. A prompt's is for that prompt alone."""
        entry = {"name": fuse.name, "until": fuse.until, "work": work if fuse.name == PROMPT else None}
        self._add(entry | {"is_in_dollars": fuse.is_in_dollars, "from": None if for_good else fuse.taken})

    def _add(self, entry: dict[str, object]) -> None:
        if entry not in self.granted:
            self.granted = [*self.granted, entry][-_PASSES_REMEMBERED:]

    def room(self, fuse: Fuse, work: str | None) -> float:
        """Return how much more may be taken before the fuse blows."""
        start = 0.0
        for entry in self._for(fuse, work):
            if at(entry, "from") is None:
                return float("inf")
            if at(entry, "is_in_dollars") == fuse.is_in_dollars:
                start = max(start, number(at(entry, "from")) or 0)
        return round(start + fuse.limit - fuse.taken, 6)

    def covers(self, reason: Reason, work: str | None) -> bool:
        """Return whether this work may go on.

        A pass that was given below 100% ends there, so that no credits are spent unasked.
        """
        if isinstance(reason, Fuse):
            return self.room(reason, work) > 0
        return any(at(entry, "is_used_up") or not reason.is_used_up for entry in self._for(reason, work))

    def _for(self, reason: Reason, work: str | None) -> list[object]:
        own = [
            entry for entry in self.granted if at(entry, "name") == reason.name and at(entry, "work") in (None, work)
        ]
        if reason.name == PROMPT:  # it has no end in time
            return own
        return [entry for entry in own if quota.same_reset(number(at(entry, "until")) or 0, reason.until)]
