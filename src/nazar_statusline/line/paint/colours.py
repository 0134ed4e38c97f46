"""A colour is a name, a number from 0 to 255, or `#rrggbb`. It is reduced to what the terminal has."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.options.model import Colour

TRUE_COLOUR = 2**24
RESET = "\x1b[0m"
_BASIC = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
NAMES = (*_BASIC, *[f"bright_{name}" for name in _BASIC])
_AS_IN_XTERM = (
    *("000000", "cd0000", "00cd00", "cdcd00", "0000ee", "cd00cd", "00cdcd", "e5e5e5"),
    *("7f7f7f", "ff0000", "00ff00", "ffff00", "5c5cff", "ff00ff", "00ffff", "ffffff"),
)
_BLACK = 16
_WHITE = 231
_CUBE_LEVELS = (0, 95, 135, 175, 215, 255)


def code(colour: Colour, available: int, is_background: bool = False) -> str:
    """Return the parameters of the escape sequence that sets it."""
    base = 40 if is_background else 30
    if colour in NAMES:
        index = NAMES.index(colour)
    elif available >= 256 and isinstance(colour, int):
        return f"{base + 8};5;{colour}"
    elif available >= TRUE_COLOUR:
        return "{};2;{};{};{}".format(base + 8, *_channels(colour))
    elif available >= 256:
        return f"{base + 8};5;{_nearest_of_256(_channels(colour))}"
    else:
        if isinstance(colour, int) and colour < 16:
            index = colour
        else:
            index = _nearest_of_16(_channels(colour))
    return str(base + index if index < 8 else base + 60 + index - 8)


def contrast(one: Colour, other: Colour) -> float:
    """Return the ratio of WCAG 2: from 1 for two equal colours to 21 for black and white."""
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def ink_for(background: Colour) -> Colour:
    return max(_WHITE, _BLACK, key=lambda ink: contrast(ink, background))


def _luminance(colour: Colour) -> float:
    levels = [channel / 255 for channel in _channels(colour)]
    red, green, blue = (level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4 for level in levels)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _channels(colour: Colour) -> tuple[int, ...]:
    if isinstance(colour, str):
        if colour in NAMES:
            return _channels(NAMES.index(colour))
        return tuple(bytes.fromhex(colour[1:]))
    if colour < 16:
        return tuple(bytes.fromhex(_AS_IN_XTERM[colour]))
    if colour >= 232:
        return (8 + 10 * (colour - 232),) * 3
    return tuple(_CUBE_LEVELS[(colour - 16) // place % 6] for place in (36, 6, 1))


def _nearest_of_256(channels: tuple[int, ...]) -> int:
    red, green, blue = (min(range(6), key=lambda level: abs(_CUBE_LEVELS[level] - value)) for value in channels)
    grey = 232 + max(0, min(23, round((sum(channels) / 3 - 8) / 10)))

    def distance(candidate: int) -> int:
        return sum((ours - theirs) ** 2 for ours, theirs in zip(channels, _channels(candidate), strict=True))

    return min(16 + 36 * red + 6 * green + blue, grey, key=distance)


def _nearest_of_16(channels: tuple[int, ...]) -> int:
    """Return the nearest basic colour by hue. Terminals differ on these, and by number every pastel is white."""
    darkest = min(channels)
    brightest = max(channels)
    if brightest - darkest < 40:
        return (0, 8, 7, 15)[brightest // 64]
    hue = sum(1 << place for place, value in enumerate(channels) if value > (darkest + brightest) / 2)
    if brightest > 230:
        return hue + 8
    return hue
