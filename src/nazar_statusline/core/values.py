"""Take values out of JSON that nobody vouches for. Whatever is odd comes back as None."""

from __future__ import annotations

MOST_TOKENS = 1_000_000_000
LATEST_TIME = 32_000_000_000  # in the year 2984; a time in milliseconds lies beyond it
LONGEST_TEXT = 256
LONGEST_PATH = 4096
_DIGEST_MODULUS = 0xB5AD4ECEDA1D  # the remainder by a large odd number depends on every character

# C0 and C1 controls, line separators, text direction controls, and surrogates, which UTF-8 cannot carry.
_UNSAFE = (("\x00", "\x1f"), ("\x7f", "\x9f"), ("\u2028", "\u202e"), ("\u2066", "\u2069"), ("\ud800", "\udfff"))


def at(document: object, *path: str) -> object:
    for key in path:
        if not isinstance(document, dict):
            return None
        document = document.get(key)
    return document


def items(value: object) -> list[object]:
    """Return a list as it is. Anything else has no items."""
    if isinstance(value, list):
        return value
    return []


def number(value: object, highest: float = 1e15) -> float | None:
    """Return a number from zero to `highest`. NaN fails the comparison."""
    if isinstance(value, (int, float)) and not isinstance(value, bool) and 0 <= value <= highest:
        return value
    return None


def whole(value: object, highest: float = MOST_TOKENS) -> int | None:
    if type(value) is int:  # nearly always, and a year of transcripts has millions
        if 0 <= value <= highest:
            return value
        return None
    found = number(value, highest)
    return None if found is None else int(found)


def string(value: object) -> str | None:
    """Return a string as it is, for ids and paths. Use `text` for anything that will be shown."""
    if isinstance(value, str) and value:
        return value
    return None


def text(value: object) -> str | None:
    if not isinstance(value, str):
        return None
    return clean(value[:LONGEST_TEXT]).strip() or None


def clean(value: str) -> str:
    """Return the string without the characters that could steer a terminal."""
    if value.isprintable():
        return value
    return "".join(char for char in value if not any(first <= char <= last for first, last in _UNSAFE))


def typed_number(value: str | None, highest: float = MOST_TOKENS) -> float | None:
    """Return a number as typed into an environment variable."""
    try:
        if not value:
            return None
        return number(float(value), highest)
    except ValueError:
        return None


def last_part(path: str) -> str:
    """Return a folder's own name, with either kind of slash."""
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2] or path


def digest(value: str) -> str:
    """Return twelve characters that stand for a text of any length, so that what is stored stays small."""
    return f"{int.from_bytes(value.encode('utf-8', 'surrogatepass')) % _DIGEST_MODULUS:012x}"
