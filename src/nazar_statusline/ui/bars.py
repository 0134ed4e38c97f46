"""The quota for other programs' status bars and for monitoring."""

import json
from collections.abc import Callable

from nazar_statusline.core import formats, quota
from nazar_statusline.core.context.bands import band
from nazar_statusline.core.quota import QuotaWindow, outlook

_UNKNOWN = "quota ?"
_TMUX_COLOURS = {"calm": "green", "notice": "yellow", "warning": "colour208", "critical": "red"}
_XBAR_COLOURS = {"notice": "#b58900", "warning": "#e06c00", "critical": "#e0282e"}
_METRICS: dict[str, tuple[str, Callable[[QuotaWindow], float | None]]] = {
    "used_ratio": ("Share of the window that is used; 1 is all of it.", lambda window: round(window.percent / 100, 9)),
    "reset_timestamp_seconds": ("When the window resets.", lambda window: window.resets_at),
    "observed_timestamp_seconds": ("When the figure was observed.", lambda window: window.observed_at or None),
}


def figure(window: QuotaWindow) -> str:
    return f"{quota.label(window.name)} {formats.percent(window.percent)}"


def _text(windows: list[QuotaWindow], now: float) -> str:
    return " | ".join(map(figure, windows)) or _UNKNOWN


def _tmux(windows: list[QuotaWindow], now: float) -> str:
    cells = (f"#[fg={_TMUX_COLOURS[band(window.percent)]}]{figure(window)}#[default]" for window in windows)
    return " | ".join(cells) or _UNKNOWN


def _waybar(windows: list[QuotaWindow], now: float) -> str:
    """Waybar reads one object a line, and takes its texts for Pango markup."""
    binding = quota.binding(windows)
    if binding is None:
        return json.dumps({"text": _UNKNOWN, "tooltip": "No current reading", "class": "unknown"})
    tooltip = "\n".join(f"{figure(window)}, {outlook(window, now)}" for window in windows).replace("<", "&lt;")
    percentage = min(100, formats.whole_percent(binding.percent))
    shown = {"text": _text(windows, now), "tooltip": tooltip, "class": band(binding.percent), "percentage": percentage}
    return json.dumps(shown)


def _xbar(windows: list[QuotaWindow], now: float) -> str:
    """A title, `---`, then the menu. A `|` starts a line's parameters, so the title cannot use it."""

    def line(text: str, window: QuotaWindow) -> str:
        colour = _XBAR_COLOURS.get(band(window.percent))
        return f"{text} | color={colour}" if colour else text

    binding = quota.binding(windows)
    if binding is None:
        return f"{_UNKNOWN}\n---\nNo current reading"
    menu = [line(f"{figure(window)}, {outlook(window, now)}", window) for window in windows]
    return "\n".join([line(" · ".join(map(figure, windows)), binding), "---", *menu])


def _prometheus(windows: list[QuotaWindow], now: float) -> str:
    """An unknown window has no sample, as a zero would silence an alert."""
    lines = []
    for suffix, (meaning, value_of) in _METRICS.items():
        name = f"nazar_quota_{suffix}"
        lines += [f"# HELP {name} {meaning}", f"# TYPE {name} gauge"]
        values = {window.name: value_of(window) for window in windows}
        lines += [f'{name}{{window="{window}"}} {value}' for window, value in values.items() if value is not None]
    return "\n".join(lines)


FORMATS = {"text": _text, "tmux": _tmux, "waybar": _waybar, "xbar": _xbar, "prometheus": _prometheus}
