"""How many cells a terminal gives to a text. Where terminals differ, the larger answer."""

from __future__ import annotations

_OWN_GLYPHS = frozenset("▲▼⟲▁▂▃▄▅▆▇█░✓✗·↑↓…\ue0b0\ue0b1")
_EMOJI_PRESENTATION = "\ufe0f"  # widens the character before it
_JOINER = "\u200d"
# Flag letters, and symbols that became wide after the Unicode version of Python 3.11.
_WIDE_RANGES = ((0x1F1E6, 0x1F1FF), (0x2630, 0x2637), (0x268A, 0x268F), (0x4DC0, 0x4DFF), (0x1D300, 0x1D376))


def width(text: str) -> int:
    if "\x1b" in text:
        from nazar_statusline.line.paint.escapes import visible

        text = visible(text)
    if text.isascii():
        return len(text)
    return sum(1 if char < "\x80" or char in _OWN_GLYPHS else _cells(char) for char in text)


def cut(text: str, most: int, ellipsis: str) -> str:
    """Cut a text to so many cells, make it harmless, and end every colour and link."""
    from nazar_statusline.line.paint.escapes import ended, pieces

    parts = pieces(text)
    is_too_wide = width("".join(shown for _, shown in parts)) > most
    room = most - width(ellipsis) if is_too_wide else most
    kept = ""
    for sequence, shown in parts:
        kept += sequence
        for symbol in _symbols(shown):
            room -= width(symbol)
            if room < 0:
                return ended(kept + ellipsis)
            kept += symbol
    return ended(kept)


def _symbols(text: str) -> list[str]:
    """Split a text into what a terminal draws as one: a flag's two letters, or an emoji with all that joins it."""
    symbols: list[str] = []
    for char in text:
        last = symbols[-1] if symbols else ""
        ends_a_flag = len(last) == 1 and _is_flag_letter(last) and _is_flag_letter(char)
        is_joined = char in (_JOINER, _EMOJI_PRESENTATION) or last.endswith(_JOINER)
        is_modifier = "\U0001f3fb" <= char <= "\U0001f3ff" or "\U000e0020" <= char <= "\U000e007f"  # a tone, or a tag
        if last and (ends_a_flag or is_joined or is_modifier):
            symbols[-1] += char
        else:
            symbols.append(char)
    return symbols


def _is_flag_letter(char: str) -> bool:
    return "\U0001f1e6" <= char <= "\U0001f1ff"


def _cells(char: str) -> int:
    import unicodedata  # a shared library, which most lines never need

    category = unicodedata.category(char)
    if char == _EMOJI_PRESENTATION:
        return 1
    if category in ("Mn", "Me") or "\u200b" <= char <= "\u200f":
        return 0
    if category == "Cn" or unicodedata.east_asian_width(char) in "WF":
        return 2
    if any(first <= ord(char) <= last for first, last in _WIDE_RANGES):
        return 2
    return 1
