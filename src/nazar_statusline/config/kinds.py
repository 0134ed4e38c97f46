"""The kinds of value an option can have. Each can check a value and describe itself as JSON Schema."""

from __future__ import annotations

import difflib
import re
import string
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from nazar_statusline.core import guard
from nazar_statusline.core.context.turns import MOST_POINTS
from nazar_statusline.core.quota.pause import ALLOWANCE
from nazar_statusline.core.quota.work_days import EVERY_DAY
from nazar_statusline.core.values import MOST_TOKENS, clean, number
from nazar_statusline.line.paint.themes import GLYPHS, THEMES
from nazar_statusline.line.presets import PRESETS

_TOKENS_PATTERN = r"^[0-9]{1,9}((\.[0-9]{1,9})?[kKmM])?$"
_PERCENT_PATTERN = r"^[0-9]{1,3}(\.[0-9]{1,9})?%?$"


@dataclass(frozen=True)
class Kind:
    """A type of option.

    `convert` gives the value in the form the program uses, or raises ValueError with what would be valid.
    """

    convert: Callable[[object], object]
    schema: dict[str, object]


def suggestion(word: object, valid: Iterable[str]) -> str:
    close = difflib.get_close_matches(str(word)[:80], list(valid), n=1)
    if not close:
        return ""
    return f" (did you mean {close[0]}?)"


def accepting(test: Callable[[object], bool], expected: str, schema: dict[str, object]) -> Kind:
    def convert(value: object) -> object:
        if not test(value):
            raise ValueError(f"{value!r} is not {expected}")
        return value

    return Kind(convert, schema)


def _read_first(kind: Kind, read: Callable[[str], object]) -> Kind:
    """Return the kind, made to take a text that plainly means one of its values."""

    def convert(value: object) -> object:
        meant = read(value.strip().lower()) if isinstance(value, str) else None
        return kind.convert(value if meant is None else meant)

    return Kind(convert, kind.schema)


def choice(names: Iterable[str]) -> Kind:
    valid = list(names)
    kind = accepting(lambda value: value in valid, "one of " + ", ".join(valid), {"enum": valid})
    return _read_first(kind, {name.lower(): name for name in valid}.get)


def integer(highest: int) -> Kind:
    kind = accepting(
        lambda value: isinstance(value, int) and number(value, highest) is not None,
        f"a whole number from 0 to {highest}",
        {"type": "integer", "minimum": 0, "maximum": highest},
    )
    return _read_first(kind, lambda text: int(text) if re.fullmatch(r"[0-9]{1,12}", text) else None)


_FLAG_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
FLAG = _read_first(
    accepting(lambda value: isinstance(value, bool), "true or false", {"type": "boolean"}), _FLAG_WORDS.get
)
PRESET = choice(PRESETS)
THEME = choice(THEMES)
GLYPH_SET = choice(GLYPHS)
TREND_WIDTH = integer(MOST_POINTS)
VERSION = Kind(integer(1).convert, {"const": 1})


def short_text(most: int) -> Kind:
    return accepting(
        lambda value: isinstance(value, str) and len(value) <= most and clean(value) == value,
        f"a text of up to {most} printable characters",
        {"type": "string", "maxLength": most},
    )


def _is_whole_path(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value and (value.startswith(("~", "/", "\\\\")) or value[1:2] == ":")


FOLDER = accepting(_is_whole_path, 'a whole path, such as "~/Dropbox/nazar"', {"type": "string"})


def _account_names(value: object) -> object:
    if not isinstance(value, dict) or not all(map(_is_whole_path, value)):
        raise ValueError(f'{value!r} is not a table of whole paths and names, such as {{ "~/.claude-work" = "work" }}')
    return {folder: short_text(40).convert(name) for folder, name in value.items()}


ACCOUNT_NAMES = Kind(_account_names, {"type": "object", "additionalProperties": short_text(40).schema})


def _tokens(value: object) -> int:
    count = value
    if isinstance(value, str) and re.match(_TOKENS_PATTERN, value):
        count = round(float(value.lower().replace("k", "e3").replace("m", "e6")))
    if not isinstance(count, int) or number(count, MOST_TOKENS) is None:
        raise ValueError(f'{value!r} is not a number of tokens, such as 150000 or "150k"')
    return count


def _percent(value: object) -> float:
    share = value
    if isinstance(value, str) and re.match(_PERCENT_PATTERN, value):
        digits = value.removesuffix("%")
        share = float(digits) if "." in digits else int(digits)
    if (found := number(share, 100)) is None:
        raise ValueError(f'{value!r} is not a percentage from 0 to 100, such as 75 or "75%"')
    return found


def _threshold(value: object) -> float:
    for convert in (_percent, _tokens):
        try:
            return convert(value)
        except ValueError:
            continue
    raise ValueError(f'{value!r} is neither a percentage, such as 70, nor tokens, such as "150k"')


TOKENS = Kind(_tokens, {"type": ["integer", "string"], "minimum": 0, "pattern": _TOKENS_PATTERN})
PERCENT = Kind(_percent, {"type": ["number", "string"], "minimum": 0, "maximum": 100, "pattern": _PERCENT_PATTERN})
THRESHOLD = Kind(_threshold, {"anyOf": [PERCENT.schema, TOKENS.schema]})


_DOLLARS_PATTERN = r"\$[0-9]{1,6}(\.[0-9]{1,4})?"
_QUOTE_IT = "In a shell, put single quotes around dollars"


def _dollars(value: object) -> str | None:
    """Return an amount as `$5`. It may be written `5$` or `$ 1,000`."""
    typed = re.sub(r"\s|,(?=[0-9]{3}\b)", "", value) if isinstance(value, str) else ""
    if typed.endswith("$"):
        typed = "$" + typed.removesuffix("$")
    return typed if re.fullmatch(_DOLLARS_PATTERN, typed) and float(typed[1:]) else None


def _prompt_limit(value: object) -> str:
    typed = value.replace(" ", "") if isinstance(value, str) else ""
    if typed.endswith("%") and re.match(_PERCENT_PATTERN, typed) and 0 < float(typed[:-1]) <= 100:
        return typed
    if dollars := _dollars(value):
        return dollars
    raise ValueError(
        f"{value!r} is neither a part of the 5h quota, such as '15%', nor dollars, such as '$5'. {_QUOTE_IT}"
    )


def _day_limit(value: object) -> str:
    if isinstance(value, str) and value.strip().lower() == ALLOWANCE:
        return ALLOWANCE
    if dollars := _dollars(value):
        return dollars
    hint = suggestion(value, [ALLOWANCE])
    raise ValueError(f"{value!r} is neither 'allowance' nor dollars, such as '$40'{hint}. {_QUOTE_IT}")


_DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_EXAMPLE = 'such as "mon-fri" or ["mon", "wed"]'


def _day_number(word: str) -> int:
    for place, name in enumerate(_DAY_NAMES):
        if len(word) >= 3 and name.startswith(word):
            return place
    raise ValueError(
        f"{word!r} is no day of the week{suggestion(word, [*EVERY_DAY, *_DAY_NAMES])}; give days {_DAYS_EXAMPLE}"
    )


def _work_days(value: object) -> list[str]:
    """Return the days in the week's order. A range may run over the weekend, as `sun-thu` does."""
    listed = value if isinstance(value, list) else [value]
    typed = re.sub(r"\s*(-|\u2013|\bto\b)\s*", "-", ",".join(map(str, listed)).lower())
    chosen = set()
    for word in re.findall(r"[^\s,]+", typed):
        first, is_range, last = word.partition("-")
        start = _day_number(first)
        more = (_day_number(last) - start) % 7 if is_range else 0
        chosen |= {(start + step) % 7 for step in range(more + 1)}
    if not chosen:
        raise ValueError(f"{value!r} names no day; give days {_DAYS_EXAMPLE}")
    return [EVERY_DAY[place] for place in sorted(chosen)]


PROMPT_LIMIT = Kind(_prompt_limit, {"type": "string", "pattern": rf"^([0-9.]+%|{_DOLLARS_PATTERN})$"})
DAY_LIMIT = Kind(_day_limit, {"type": "string", "pattern": rf"^({ALLOWANCE}|{_DOLLARS_PATTERN})$"})
WORK_DAYS = Kind(_work_days, {"type": ["array", "string"], "items": {"type": "string"}, "minItems": 1})


def list_of(item: Kind, fewest: int, most: int, example: str) -> Kind:
    def convert(value: object) -> object:
        if not isinstance(value, list) or not fewest <= len(value) <= most:
            count = most if fewest == most else f"{fewest} to {most}"
            raise ValueError(f"{value!r} is not a list of {count}, such as {example}")
        return [item.convert(entry) for entry in value]

    return Kind(convert, {"type": "array", "items": item.schema, "minItems": fewest, "maxItems": most})


def sentence(placeholders: tuple[str, ...]) -> Kind:
    def is_sentence(value: object) -> bool:
        if not isinstance(value, str) or not 0 < len(value) <= 1000:
            return False
        try:
            fields = [field for field in string.Formatter().parse(value) if field[1] is not None]
        except ValueError:
            return False
        return all(name in placeholders and not spec and not conversion for _, name, spec, conversion in fields)

    expected = "a sentence that uses no other placeholders than " + ", ".join(f"{{{name}}}" for name in placeholders)
    return accepting(is_sentence, expected, {"type": "string", "minLength": 1, "maxLength": 1000})


THRESHOLDS = list_of(THRESHOLD, 3, 3, '[50, 70, "300k"]')
LONGEST_SEPARATOR = 16
SEPARATOR = short_text(LONGEST_SEPARATOR)
GLYPHS_IN_TURN = list_of(SEPARATOR, 1, 16, '["\\ue0b4"]')
SHARES = list_of(PERCENT, 0, 10, "[75, 90]")
CONTEXT_SENTENCE = sentence(guard.CONTEXT_PLACEHOLDERS)
QUOTA_SENTENCE = sentence(guard.QUOTA_PLACEHOLDERS)
