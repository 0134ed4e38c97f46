"""The quota for other programs' status bars and for monitoring."""

import json
from collections.abc import Callable
from typing import NamedTuple

from nazar_statusline.core import formats, quota
from nazar_statusline.core.context.bands import CALM, band
from nazar_statusline.core.quota import QuotaWindow, outlook
from nazar_statusline.core.quota.work_days import EVERY_DAY

_UNKNOWN = "quota ?"
_OLD = "old"
_TMUX_COLOURS = {"calm": "green", "notice": "yellow", "warning": "colour208", "critical": "red", _OLD: "colour244"}
_XBAR_COLOURS = {"notice": "#b58900", "warning": "#e06c00", "critical": "#e0282e", _OLD: "#888888"}
_METRICS: dict[str, tuple[str, Callable[[QuotaWindow], float | None]]] = {
    "used_ratio": ("Share of the window that is used; 1 is all of it.", lambda window: round(window.percent / 100, 9)),
    "reset_timestamp_seconds": ("When the window resets.", lambda window: window.resets_at),
    "observed_timestamp_seconds": ("When the figure was observed.", lambda window: window.observed_at or None),
}


class Shown(NamedTuple):
    """What a status bar shows.

    `old` names the windows that later work may have moved on. They get no colour, since it could reassure.
    """

    windows: list[QuotaWindow]
    now: float
    old: frozenset[str] = frozenset()
    work_days: list[str] = EVERY_DAY

    def figure(self, window: QuotaWindow) -> str:
        figure = f"{quota.label(window.name)} {formats.percent(window.percent)}"
        if window.name in self.old:
            return f"{figure} (old)"
        return figure

    def band(self, window: QuotaWindow) -> str:
        """Return a window's band. A figure that is high already stays a warning, however old."""
        found = band(window.percent)
        if window.name in self.old and found == CALM:
            return _OLD
        return found

    def details(self, window: QuotaWindow) -> str:
        return f"{self.figure(window)}, {outlook(window, self.now, self.work_days)}"


def _text(shown: Shown) -> str:
    return " | ".join(map(shown.figure, shown.windows)) or _UNKNOWN


def _tmux(shown: Shown) -> str:
    cells = (f"#[fg={_TMUX_COLOURS[shown.band(window)]}]{shown.figure(window)}#[default]" for window in shown.windows)
    return " | ".join(cells) or _UNKNOWN


def _waybar(shown: Shown) -> str:
    """Format for Waybar. Waybar reads one object a line, and takes its texts for Pango markup."""
    binding = quota.binding(shown.windows)
    if binding is None:
        return json.dumps({"text": _UNKNOWN, "tooltip": "No current reading", "class": "unknown"})
    style = shown.band(binding)
    if shown.old and style == CALM:
        style = _OLD
    return json.dumps(
        {
            "text": _text(shown),
            "tooltip": "\n".join(map(shown.details, shown.windows)).replace("<", "&lt;"),
            "class": style,
            "percentage": min(100, formats.whole_percent(binding.percent)),
        }
    )


def _xbar(shown: Shown) -> str:
    """Return a title, `---`, then the menu. A `|` starts a line's parameters, so the title cannot use it."""

    def line(text: str, window: QuotaWindow) -> str:
        colour = _XBAR_COLOURS.get(shown.band(window))
        if colour:
            return f"{text} | color={colour}"
        return text

    binding = quota.binding(shown.windows)
    if binding is None:
        return f"{_UNKNOWN}\n---\nNo current reading"
    menu = [line(shown.details(window), window) for window in shown.windows]
    return "\n".join([line(" · ".join(map(shown.figure, shown.windows)), binding), "---", *menu])


def _prometheus(shown: Shown) -> str:
    """Format for Prometheus. An unknown window has no sample, as a zero would silence an alert."""
    lines = []
    for suffix, (meaning, value_of) in _METRICS.items():
        name = f"nazar_quota_{suffix}"
        lines += [f"# HELP {name} {meaning}", f"# TYPE {name} gauge"]
        values = {window.name: value_of(window) for window in shown.windows}
        lines += [f'{name}{{window="{window}"}} {value}' for window, value in values.items() if value is not None]
    lines += ["# HELP nazar_quota_old 1 if later work may have moved the figure on.", "# TYPE nazar_quota_old gauge"]
    lines += [f'nazar_quota_old{{window="{one.name}"}} {int(one.name in shown.old)}' for one in shown.windows]
    return "\n".join(lines)


FORMATS = {"text": _text, "tmux": _tmux, "waybar": _waybar, "xbar": _xbar, "prometheus": _prometheus}
