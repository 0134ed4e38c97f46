"""Colours and glyphs. A segment names a role, and the theme says how that looks."""

from __future__ import annotations

BANDS = ("calm", "notice", "warning", "critical")

# SGR parameters for each role. The default keeps to the terminal's own palette where that has the colour.
_DEFAULT = {"calm": "32", "notice": "33", "warning": "38;5;208", "critical": "31", "accent": "36", "dim": "2"}


def _palette(template: str, *colours: int) -> dict[str, str]:
    return {role: template.format(colour) for role, colour in zip(_DEFAULT, colours, strict=True)}


THEMES = {
    "default": _DEFAULT,
    "dark": _palette("38;5;{}", 114, 221, 215, 203, 117, 246),
    "light": _palette("38;5;{}", 28, 94, 166, 160, 25, 242),
    # Blue to orange, and the top bands differ by weight and inversion as well as by hue.
    "colorblind": _palette("38;5;{}", 32, 136, 166, 166, 67, 244)
    | {"warning": "1;38;5;166", "critical": "1;7;38;5;166"},
    "powerline": _palette("{}", 22, 94, 130, 124, 24, 240) | {"plain": "238"},  # backgrounds, under white text
}

GLYPHS = {
    "unicode": {
        "up": "▲",
        "down": "▼",
        "compaction": "⟲",
        "levels": "▁▂▃▄▅▆▇█",
        "filled": "█",
        "empty": "░",
        "approved": "✓",
        "changes_requested": "✗",
        "arrow": "\ue0b0",
        "thin_arrow": "\ue0b1",
        "dot": "·",
    },
    "ascii": {
        "up": "^",
        "down": "v",
        "compaction": "@",
        "levels": "_.-:=+*#",
        "filled": "#",
        "empty": "-",
        "approved": "+",
        "changes_requested": "x",
        "arrow": ">",
        "thin_arrow": "|",
        "dot": "-",
    },
}


def band(percent: float | None, tokens: int | None = None, thresholds: list[float] | None = None) -> str:
    """The role for a fill. A threshold above 100 is in tokens."""
    role = BANDS[0]
    for name, threshold in zip(BANDS[1:], thresholds or [50, 70, 90], strict=True):
        value = tokens if threshold > 100 else percent
        if value is not None and round(value, 6) >= threshold:
            role = name
    return role


def bar(percent: float, cells: int, glyphs: dict[str, str]) -> str:
    filled = min(cells, int(round(percent, 6) * cells / 100))
    return glyphs["filled"] * filled + glyphs["empty"] * (cells - filled)


def sparkline(points: list[int], glyphs: dict[str, str] = GLYPHS["unicode"]) -> str:
    if len(points) < 2:
        return ""
    levels, least = glyphs["levels"], min(points)
    spread = max(points) - least or 1
    return "".join(levels[round((point - least) * (len(levels) - 1) / spread)] for point in points)
