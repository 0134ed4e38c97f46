"""A drawn row as pieces of text with named styles, for a host that takes no escape sequences."""

from __future__ import annotations

from nazar_statusline.line.paint.escapes import pieces

_SIXTEEN = (
    *("#000000", "#cd0000", "#00cd00", "#cdcd00", "#0000ee", "#cd00cd", "#00cdcd", "#e5e5e5"),
    *("#7f7f7f", "#ff0000", "#00ff00", "#ffff00", "#5c5cff", "#ff00ff", "#00ffff", "#ffffff"),
)
_CUBE_LEVELS = (0, 95, 135, 175, 215, 255)
_ATTRIBUTES = {1: "bold", 2: "dimColor", 3: "italic", 4: "underline", 7: "inverse"}
_ENDS = {
    22: ["bold", "dimColor"],
    23: ["italic"],
    24: ["underline"],
    27: ["inverse"],
    39: ["color"],
    49: ["backgroundColor"],
}


def as_spans(row: str) -> list[dict[str, object]]:
    spans = []
    style: dict[str, object] = {}
    for sequence, text in pieces(row):
        if sequence.endswith("m"):
            _apply([int(code or 0) for code in sequence[2:-1].replace(":", ";").split(";")], style)
        if text:
            spans.append({"text": text, **style})
    return spans


def _apply(codes: list[int], style: dict[str, object]) -> None:
    while codes:
        code = codes.pop(0)
        if code == 0:
            style.clear()
        elif code in _ATTRIBUTES:
            style[_ATTRIBUTES[code]] = True
        elif code in _ENDS:
            for name in _ENDS[code]:
                style.pop(name, None)
        elif 30 <= code <= 38 or 90 <= code <= 97:
            style["color"] = _colour(code, codes)
        elif 40 <= code <= 48 or 100 <= code <= 107:
            style["backgroundColor"] = _colour(code - 10, codes)


def _colour(code: int, further: list[int]) -> str:
    """Return a foreground code's colour as #rrggbb. The code 38 takes its own from the front of `further`."""
    if code != 38:
        return _SIXTEEN[code - 30 if code < 90 else code - 82]
    count = 4 if further[:1] == [2] else 2
    taken = [min(value, 255) for value in [*further[:count], 0, 0, 0, 0]]
    del further[:count]
    if count == 4:
        return _hexadecimal(taken[1], taken[2], taken[3])
    return _of_the_256(taken[1])


def _of_the_256(number: int) -> str:
    if number < 16:
        return _SIXTEEN[number]
    if number >= 232:
        grey = 8 + 10 * (number - 232)
        return _hexadecimal(grey, grey, grey)
    place = number - 16
    return _hexadecimal(_CUBE_LEVELS[place // 36], _CUBE_LEVELS[place // 6 % 6], _CUBE_LEVELS[place % 6])


def _hexadecimal(red: int, green: int, blue: int) -> str:
    return f"#{red:02x}{green:02x}{blue:02x}"
