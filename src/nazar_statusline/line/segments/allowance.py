"""The account's quota windows."""

from __future__ import annotations

import time

from nazar_statusline.core import formats, quota
from nazar_statusline.line.cell import Cell, Scene
from nazar_statusline.line.registry import segment
from nazar_statusline.line.themes import band, bar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.registry import Cells

_WORDS = ("bar", "countdown", "clock", "pace", "plain")
_PACE_FROM_PERCENT, _RESET_FROM_PERCENT = 50, 70


@segment("quota", "Every quota window", "5h 22% | 7d 41%", 90, words=_WORDS)
def every_window(scene: Scene, argument: str) -> Cells:
    for window in scene.figures.quota:
        yield _cell(window, scene, argument.split())


def _register(name: str, description: str, example: str) -> None:
    @segment(quota.label(name), description, example, 90, words=_WORDS)
    def one_window(scene: Scene, argument: str) -> Cells:
        yield from (_cell(window, scene, argument.split()) for window in scene.figures.quota if window.name == name)


_register(quota.FIVE_HOUR, "The five-hour window", "5h 64% full ~50m")
_register(quota.SEVEN_DAY, "The seven-day window", "7d 91% ~5h")
_register(quota.SPEND_LIMIT, "The spend limit", "spend 112%")


def _cell(window: quota.QuotaWindow, scene: Scene, words: list[str]) -> Cell:
    label, percent, now = quota.label(window.name), formats.percent(window.percent), scene.figures.now
    reached = 0 if "plain" in words else formats.whole_percent(window.percent)
    reset = pace = ""
    if window.resets_at and "clock" in words:
        reset = " until " + clock_time(window.resets_at, now)
    elif window.resets_at and ("countdown" in words or reached >= _RESET_FROM_PERCENT):
        reset = " " + formats.countdown(window.resets_at - now)
    until_full = window.seconds_until_full(now)
    if until_full is not None and ("pace" in words or reached >= _PACE_FROM_PERCENT):
        pace = " full " + formats.countdown(until_full)
    figure = f"{label} {percent}"
    longest = f"{label} {bar(window.percent, 5, scene.glyphs)} {percent}" if "bar" in words else figure
    forms = (longest + reset + pace, figure + reset + pace, figure + (pace or reset), figure)
    return Cell(*forms, role=band(window.percent), urgency=min(window.percent, 100) / 100)


def clock_time(moment: float, now: float) -> str:
    """Local time, with as much of the date as is needed."""
    ahead = moment - now
    pattern = "%H:%M" if ahead < formats.DAY else "%a %H:%M" if ahead < 7 * formats.DAY else "%b %d"
    return time.strftime(pattern, time.localtime(moment))
