"""When the user is notified about the quota: once as a window runs short, and once when that window has reset."""

from __future__ import annotations

from nazar_statusline.core import formats, quota
from nazar_statusline.core.values import at, number

_SOON_SECONDS = 30 * formats.MINUTE
_NEARLY_USED_PERCENT = 90
_STILL_NEWS_SECONDS = formats.HOUR


class Alerts:
    """`noted` holds, for each window that ran short, when it resets and whether that has been said."""

    def __init__(self, saved: object) -> None:
        self.noted: dict[str, tuple[float, bool]] = {}
        for name, entry in saved.items() if isinstance(saved, dict) else ():
            if resets_at := number(at(entry, "resets_at")):
                self.noted[name] = resets_at, at(entry, "is_over") is True

    def dump(self) -> dict[str, object]:
        return {name: {"resets_at": resets_at, "is_over": is_over} for name, (resets_at, is_over) in self.noted.items()}

    def resets(self, now: float) -> list[str]:
        """Only a window that ran short is worth a word when it resets."""
        sentences = []
        for name, (resets_at, is_over) in self.noted.items():
            if not is_over and now >= resets_at:
                self.noted[name] = resets_at, True
                if now - resets_at < _STILL_NEWS_SECONDS:
                    sentences.append(f"The {quota.label(name)} quota has reset.")
        return sentences

    def shortages(self, windows: list[quota.QuotaWindow], now: float) -> list[str]:
        sentences = []
        for window in quota.current(windows, now):
            until_full = window.seconds_until_full(now)
            is_short = window.percent >= _NEARLY_USED_PERCENT or (until_full or _SOON_SECONDS) < _SOON_SECONDS
            was_said = quota.same_reset(self.noted.get(window.name, (0, False))[0], window.ends_by())
            if is_short and window.resets_at and not was_said:
                self.noted[window.name] = window.resets_at, False
                used = f"The {quota.label(window.name)} quota is {formats.percent(window.percent)} used"
                sentences.append(f"{used}: {quota.outlook(window, now)}.")
        return sentences

    def next_reset(self) -> float | None:
        return min((resets_at for resets_at, is_over in self.noted.values() if not is_over), default=None)
