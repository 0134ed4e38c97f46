"""The account's quota windows."""

from __future__ import annotations

from nazar_statusline.core import formats, quota
from nazar_statusline.core.context.bands import band
from nazar_statusline.line.cell import Cell, Scene
from nazar_statusline.line.clock import clock_time
from nazar_statusline.line.paint.themes import bar
from nazar_statusline.line.registry import segment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.cell import Entry
    from nazar_statusline.line.registry import Cells

_WORDS = ("bar", "countdown", "clock", "pace", "plain", "left", "timer", "elapsed", "today")
_PACE_FROM_PERCENT = 50
_RESET_FROM_PERCENT = 70


@segment("quota", "Every quota window", "5h 22% | 7d 41%", 90, words=_WORDS)
def every_window(scene: Scene, entry: Entry) -> Cells:
    for window in scene.figures.quota:
        yield from _cells(window, scene, entry)
    yield from _model_limits(scene, entry)


def _register(name: str, description: str, example: str) -> None:
    @segment(quota.label(name), description, example, 90, words=_WORDS)
    def one_window(scene: Scene, entry: Entry) -> Cells:
        for window in scene.figures.quota:
            if window.name == name:
                yield from _cells(window, scene, entry)
        if name == quota.SEVEN_DAY:
            yield from _model_limits(scene, entry)


_register(quota.FIVE_HOUR, "The five-hour window", "5h 64% out in ~50m")
_register(quota.SEVEN_DAY, "The seven-day window", "7d 91% resets in 5h")
_register(quota.SPEND_LIMIT, "The spend limit", "spend 112%")


def _cells(window: quota.QuotaWindow, scene: Scene, entry: Entry) -> Cells:
    if "timer" not in entry.words and "elapsed" not in entry.words:
        yield _use(window, scene, entry)
    elif shown := _time_alone(window, scene.figures.now, entry.words):
        yield Cell(shown, label=quota.label(window.name))


def _model_limits(scene: Scene, entry: Entry) -> Cells:
    if "timer" in entry.words or "elapsed" in entry.words:
        return
    now = scene.figures.now
    for limit in scene.facts.model_limits:
        figure = formats.percent(limit.percent)
        if limit.percent >= 100:
            detail = quota.resets_in(limit, now) or ""
        else:
            detail = f"({formats.duration(now - limit.observed_at)} ago)" if limit.observed_at else ""
        urgency = min(limit.percent, 100) / 100
        yield Cell(f"{figure} {detail}".rstrip(), figure, role=band(limit.percent), label=limit.name, urgency=urgency)


def _today(window: quota.QuotaWindow, scene: Scene) -> str:
    """Return today against its allowance. `+` says that today's start was not seen."""
    from nazar_statusline.core.quota.budget import budget_of, points

    budget = budget_of([window], scene.options.work_days, scene.figures.now)
    if budget is None:
        return ""
    used = points(budget.today) + ("+" if budget.seen_from else "")
    if budget.allowance is None:
        return f" today {used}"
    return f" today {used} of {points(budget.allowance)}"


def _time_alone(window: quota.QuotaWindow, now: float, words: list[str]) -> str | None:
    if not window.resets_at:
        return None
    if "elapsed" in words:
        length = quota.length(window.name)
        if not length:
            return None
        return formats.duration(now - (window.resets_at - length))
    if "clock" in words:
        return clock_time(window.resets_at, now)
    return formats.duration(window.resets_at - now)


def _use(window: quota.QuotaWindow, scene: Scene, entry: Entry) -> Cell:
    now = scene.figures.now
    used = formats.whole_percent(window.percent)
    words = entry.words
    reached = 0 if "plain" in words else used
    shown = max(0, 100 - used) if "left" in words else window.percent
    figure = formats.percent(shown) + (entry.unless_labelled("left") if "left" in words else "")
    figure += " credits" if window.is_on_credits else ""
    bare = figure
    if "today" in words:
        figure += _today(window, scene)
    out = None
    if "pace" in words or reached >= _PACE_FROM_PERCENT:
        out = quota.out_in(window, now, scene.options.work_days)
    if out and "left" in words:
        figure += ","
        out = f"runs {out}"
    reset = None
    if window.resets_at and "clock" in words:
        reset = "until " + clock_time(window.resets_at, now)
    elif "countdown" in words or reached >= _RESET_FROM_PERCENT:
        reset = quota.resets_in(window, now)
    both = f"{figure} {', '.join(filter(None, (out, reset)))}".rstrip()
    longest = both
    if "bar" in words:
        longest = f"{bar(shown, 5, scene.glyphs)} {both}"
    # Running out is the one thing here that the user can still act on, and so is the reset once it has.
    is_pressing = out or used >= 100
    return Cell(
        *(longest, both, f"{figure} {out or reset or ''}".rstrip(), figure.rstrip(","), bare),
        role=band(window.percent),
        label=quota.label(window.name),
        urgency=min(window.percent, 100) / 100,
        insists_on=2 if is_pressing else None,
    )
