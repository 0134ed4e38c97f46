"""When the user is notified about the quota. Each kind of alert comes once for each window of each login."""

from __future__ import annotations

from nazar_statusline.core import formats, quota
from nazar_statusline.core.values import at, number

_SOON = "soon"
_CREDITS = "credits"
_RESET = "reset"
_SOON_SECONDS = 30 * formats.MINUTE
_STILL_NEWS_SECONDS = formats.HOUR
_WINDOWS_REMEMBERED = 32


class _Told:
    """What was said of one window: `_SOON`, `_CREDITS`, `_RESET`, and each percentage."""

    def __init__(self, name: str, resets_at: float, said: list[object]) -> None:
        self.name = name
        self.resets_at = resets_at
        self.said = said


class Alerts:
    def __init__(self, saved: object) -> None:
        self._told: list[_Told] = []
        listed = at(saved, "told")
        for entry in listed if isinstance(listed, list) else _from_version_1(at(saved, "noted")):
            said = at(entry, "said")
            if (resets_at := number(at(entry, "resets_at"))) and isinstance(said, list):
                self._told.append(_Told(str(at(entry, "name")), resets_at, list(said)))

    def dump(self) -> dict[str, object]:
        kept = self._told[-_WINDOWS_REMEMBERED:]
        return {"told": [{"name": one.name, "resets_at": one.resets_at, "said": list(one.said)} for one in kept]}

    def resets(self, now: float) -> list[str]:
        """Return a sentence for each window that ran short and has reset. The others are worth no word."""
        sentences = []
        for told in self._told:
            if _RESET not in told.said and now >= told.resets_at:
                told.said.append(_RESET)
                if now - told.resets_at < _STILL_NEWS_SECONDS:
                    sentences.append(f"The {quota.label(told.name)} quota has reset.")
        return sentences

    def shortages(
        self, windows: list[quota.QuotaWindow], percentages: list[float], work_days: list[str], now: float
    ) -> list[str]:
        sentences = []
        for window in quota.current(windows, now):
            due = _due(window, percentages, work_days, now)
            if not due or not window.resets_at:
                continue
            told = self._told_of(window.name, window.resets_at)
            if news := [kind for kind in due if kind not in told.said]:
                told.said += news
                sentences.append(_sentence(window, _CREDITS in news, work_days, now))
        return sentences

    def next_reset(self) -> float | None:
        return min((told.resets_at for told in self._told if _RESET not in told.said), default=None)

    def _told_of(self, name: str, resets_at: float) -> _Told:
        for told in self._told:
            if told.name == name and quota.same_reset(told.resets_at, resets_at):
                return told
        self._told.append(_Told(name, resets_at, []))
        return self._told[-1]


def _due(window: quota.QuotaWindow, percentages: list[float], work_days: list[str], now: float) -> list[object]:
    due: list[object] = [percent for percent in percentages if window.percent >= percent]
    until_full = window.seconds_until_full(now, work_days)
    if until_full is not None and until_full < _SOON_SECONDS:
        due.append(_SOON)
    if window.is_on_credits:
        due.append(_CREDITS)
    return due


def _sentence(window: quota.QuotaWindow, are_credits_new: bool, work_days: list[str], now: float) -> str:
    name = quota.label(window.name)
    if are_credits_new:
        return f"Usage credits are paying now, as the {name} quota is used up. It {quota.resets_in(window, now)}."
    return f"The {name} quota is {formats.percent(window.percent)} used: {quota.outlook(window, now, work_days)}."


def _from_version_1(noted: object) -> list[object]:
    """Migrate the first format, which kept one alert for each window's name, without its kind."""
    found: list[object] = []
    for name, entry in noted.items() if isinstance(noted, dict) else ():
        said: list[object] = [90, _SOON]
        if at(entry, "is_over"):
            said.append(_RESET)
        found.append({"name": name, "resets_at": at(entry, "resets_at"), "said": said})
    return found
