"""ccstatusline's colours and themes, as ours."""

import re
from contextlib import suppress
from typing import Any

from nazar_statusline.config import entries
from nazar_statusline.config.ccstatusline.imported import Imported
from nazar_statusline.config.ccstatusline.settings import Settings, Widget
from nazar_statusline.line.paint.colours import NAMES, contrast, ink_for

Colour = str | int
_READABLE = 3  # the least contrast that WCAG asks of large text

# What it draws for each of the sixteen names: one of the 256 colours, or a true colour.
_SHADES = {
    2: "16 160 70 178 26 96 30 188 59 203 155 227 111 140 80 231",
    3: "#000000 #cc0000 #4e9a06 #c4a000 #3465a4 #75507b #06989a #d3d7cf"
    " #555753 #ef2929 #8ae234 #fce94f #729fcf #ad7fa8 #34e2e2 #eeeeec",
}
# For 256 colours, and for true colour: each block's text and background.
_THEMES = {
    "nord": (
        "16/73 254/239 231/25 231/96 16/152",
        "#2e3440/#88c0d0 #d8dee9/#4c566a #fdf6e3/#5e81ac #2e3440/#b48ead #2e3440/#a3be8c",
    ),
    "nord-aurora": (
        "231/131 16/220 231/68 16/108 16/176",
        "#eceff4/#bf616a #2e3440/#ebcb8b #fdf6e3/#5e81ac #2e3440/#a3be8c #2e3440/#b48ead",
    ),
    "monokai": (
        "235/148 255/238 235/186 16/141 235/81",
        "#272822/#a6e22e #f8f8f2/#49483e #272822/#e6db74 #272822/#ae81ff #272822/#66d9ef",
    ),
    "solarized": (
        "231/33 234/136 254/240 16/37 234/254",
        "#073642/#268bd2 #073642/#b58900 #fdf6e3/#586e75 #073642/#2aa198 #073642/#eee8d5",
    ),
    "minimal": (
        "255/240 232/251 255/233 232/248 252/236",
        "#ffffff/#585858 #1c1c1c/#d0d0d0 #ffffff/#1a1a1a #1c1c1c/#a8a8a8 #e4e4e4/#303030",
    ),
    "dracula": (
        "235/141 235/253 235/204 235/117 231/236",
        "#282a36/#bd93f9 #282a36/#f8f8f2 #282a36/#ff5555 #282a36/#8be9fd #f8f8f2/#44475a",
    ),
    "catppuccin": (
        "235/176 255/238 235/150 235/210 235/111",
        "#1e1e2e/#cba6f7 #cdd6f4/#45475a #1e1e2e/#a6e3a1 #1e1e2e/#f38ba8 #cdd6f4/#585b70",
    ),
    "gruvbox": (
        "16/167 235/214 235/246 16/109 235/142",
        "#ebdbb2/#cc241d #282828/#fabd2f #282828/#a89984 #fdf6e3/#458588 #282828/#98971a",
    ),
    "onedark": (
        "235/75 251/237 235/114 16/204 235/180",
        "#282c34/#61afef #abb2bf/#3e4452 #282c34/#98c379 #282c34/#e06c75 #282c34/#e5c07b",
    ),
    "tokyonight": (
        "16/111 234/248 16/176 234/221 234/80",
        "#1a1b26/#7aa2f7 #1a1b26/#d5d6db #1a1b26/#bb9af7 #1a1b26/#e0af68 #1a1b26/#7dcfff",
    ),
}


class Palette:
    def __init__(self, settings: Settings, imported: Imported) -> None:
        self.imported = imported
        self.is_powerline = settings["powerline"].get("enabled") is True
        self.level: int = settings["colorLevel"] if settings.get("colorLevel") in (0, 1, 3) else 2
        if self.is_powerline:
            self.theme = _THEMES.get(str(settings["powerline"].get("theme")))
        else:
            self.theme = None
        self.all_text = self._ours(settings.get("overrideForegroundColor"))
        if self.is_powerline:
            self.all_backgrounds = None
        else:
            self.all_backgrounds = self._ours(settings.get("overrideBackgroundColor"))

    def of_the_theme(self) -> tuple[list[Colour] | None, list[Colour] | None]:
        """Return the colours of the blocks' text, and their backgrounds."""
        if not self.theme:
            return None, None
        if self.level == 1:
            self.imported.differs("colorLevel", "the theme has its 256 colours where the terminal has them")
        texts = []
        backgrounds = []
        for pair in self.theme[self.level == 3].split():
            text, background = map(_checked, pair.split("/"))
            if self.all_text is None:
                texts.append(text)
            else:
                texts.append(self._readable(self.all_text, background, "the theme"))
            backgrounds.append(background)
        return texts, backgrounds

    def of(self, widget: Widget, usual: str) -> dict[str, Any]:
        """Return an entry's `color` and `background`. A theme outranks both."""
        if self.theme:
            return {}
        text = self._ours(widget.get("color") or usual)
        background = self._ours(widget.get("backgroundColor"))
        text = text if self.all_text is None else self.all_text
        if self.all_backgrounds is None:
            background = background
        else:
            background = self.all_backgrounds
        if background is not None:
            return {"color": self._readable(text, background, widget["type"]), "background": background}
        if self.is_powerline:
            self.imported.differs(widget["type"], "has no background, so it gets our colours")
            return {}
        is_usual_white = usual == "white" and not widget.get("color") and self.all_text is None
        return {} if text is None or is_usual_white else {"color": text}  # the terminal's own suits a light one too

    def _readable(self, text: Colour | None, background: Colour, name: str) -> Colour:
        if text is not None and contrast(text, background) >= _READABLE:
            return text
        self.imported.differs(name, "its text was hard to read on its background, and is now black or white")
        return ink_for(background)

    def _ours(self, theirs: object) -> Colour | None:
        """Convert `bgBrightRed`, `ansi256:208`, `hex:FF8800`, or a gradient, of which the first stop is taken."""
        if not theirs or theirs == "none":
            return None
        kind, _, rest = str(theirs).partition(":")
        stop = re.search("[0-9a-fA-F]{6}", rest)
        with suppress(ValueError):
            if kind == "ansi256":
                colour = _checked(rest)
            elif stop:
                colour = _checked(f"#{stop[0]}")
            else:
                colour = _checked(kind.removeprefix("bg"))
            if kind == "gradient":
                self.imported.differs("gradient", "becomes its first colour")
            # Blocks keep their exact shades. Plain text takes the terminal's own red, which suits its background.
            is_exact = colour in NAMES and self.is_powerline and self.level in _SHADES
            if is_exact:
                return _checked(_SHADES[self.level].split()[NAMES.index(colour)])
            return colour
        self.imported.leave_out(f"the colour {theirs}")
        return None


def _checked(colour: str) -> Colour:
    converted = entries.COLOUR.convert(colour)
    assert isinstance(converted, Colour)
    return converted
