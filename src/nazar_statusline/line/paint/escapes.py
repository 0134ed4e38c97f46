"""Text that carries escape sequences, as a user's command prints it. Only colours and links are ever kept."""

from __future__ import annotations

from nazar_statusline.core.values import clean
from nazar_statusline.line.paint.colours import RESET

LINK_END = "\x1b]8;;\a"


def pieces(text: str) -> list[tuple[str, str]]:
    """Split a text into pairs: a harmless escape sequence, or an empty one, and the clean text that follows it."""
    first, *rest = text.replace("\x1b\\", "\a").replace("\t", " ").split("\x1b")
    return [("", clean(first)), *[(sequence, clean(after)) for sequence, after in map(_split_off, rest)]]


def _split_off(text: str) -> tuple[str, str]:
    """Split what follows an ESC into its sequence, if that is harmless, and the rest."""
    if text.startswith("["):
        body = text[1:]
        after = body.lstrip("0123456789:;<=>? !\"#$%&'()*+,-./")
        parameters = body[: len(body) - len(after)]
        is_colour = after.startswith("m") and not parameters.strip("0123456789:;")
        return f"\x1b[{parameters}m" if is_colour else "", after[1:]
    if text.startswith(("]", "P", "X", "^", "_")):
        body, is_ended, after = text.partition("\a")
        is_link = is_ended and body.startswith("]8;") and body.isascii() and body.isprintable()
        return f"\x1b{body}\a" if is_link else "", after
    return "", text.lstrip(" !\"#$%&'()*+,-./")[1:]


def visible(text: str) -> str:
    return "".join(shown for _, shown in pieces(text))


def ended(text: str) -> str:
    """Return the text with every colour and link ended."""
    is_in_link = "\x1b]8;" in text and bool(text.rpartition("\x1b]8;")[2].partition("\a")[0].partition(";")[2])
    is_coloured = "\x1b[" in text and not text.rpartition("\x1b[")[2].startswith(("0m", "m"))
    if is_in_link:
        text += LINK_END
    if is_coloured:
        text += RESET
    return text
