"""Colours and glyphs. A segment names a role, and the theme says how that looks."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.options.model import Colour

ROLES = ("calm", "notice", "warning", "critical", "accent", "dim")

# A colour for each role. The default keeps to the terminal's own palette where that has the colour, and dims by itself.
THEMES: dict[str, tuple[Colour | None, ...]] = {
    "default": ("green", "yellow", 208, "red", "cyan", None),
    "dark": (114, 221, 215, 203, 117, 246),
    "light": (28, 94, 166, 160, 25, 242),
    "colorblind": (32, 136, 166, 166, 67, 244),
    "powerline": (22, 94, 130, 124, 24, 240),  # backgrounds, under white text
    "catppuccin": ("#a6e3a1", "#f9e2af", "#fab387", "#f38ba8", "#89b4fa", "#7f849c"),
    "dracula": ("#50fa7b", "#f1fa8c", "#ffb86c", "#ff5555", "#bd93f9", "#6272a4"),
    "gruvbox": ("#b8bb26", "#fabd2f", "#fe8019", "#fb4934", "#83a598", "#928374"),
    "nord": ("#a3be8c", "#ebcb8b", "#d08770", "#bf616a", "#88c0d0", "#616e88"),
    "solarized": ("#859900", "#b58900", "#cb4b16", "#dc322f", "#268bd2", "#657b83"),
    "tokyonight": ("#9ece6a", "#e0af68", "#ff9e64", "#f7768e", "#7aa2f7", "#565f89"),
}
# There the top bands differ by weight and inversion as well as by hue.
EMPHASIS = {("colorblind", "warning"): "1", ("colorblind", "critical"): "1;7", ("default", "dim"): "2"}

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
        "ahead": "↑",
        "behind": "↓",
        "ellipsis": "…",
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
        "ahead": "^",
        "behind": "v",
        "ellipsis": "~",
    },
}


def bar(percent: float, cells: int, glyphs: dict[str, str]) -> str:
    filled = min(cells, int(round(percent, 6) * cells / 100))
    return glyphs["filled"] * filled + glyphs["empty"] * (cells - filled)


def sparkline(points: list[int], glyphs: dict[str, str] = GLYPHS["unicode"]) -> str:
    if len(points) < 2:
        return ""
    levels = glyphs["levels"]
    least = min(points)
    spread = max(points) - least or 1
    return "".join(levels[round((point - least) * (len(levels) - 1) / spread)] for point in points)
