"""Parse and check `statusline.toml`. A mistaken key costs only itself."""

from __future__ import annotations

import difflib
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from nazar_statusline.config import spec
from nazar_statusline.core.values import clean

_MOST_MISTAKES = 10
_MOST_DOTS = 100
_LONGEST_REASON = 600


@dataclass(frozen=True)
class Mistake:
    reason: str
    key: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = f"line {self.line}" if self.line else None
        return clean(": ".join(filter(None, (place, self.key, self.reason))))


def parse(source: bytes) -> tuple[dict[str, object], list[Mistake]]:
    """Return the valid values by their attribute of `Options`, and what is wrong with the rest."""
    try:
        text = source.decode("utf-8-sig")
        _check_depth(text)
        document = tomllib.loads(text)
    except UnicodeDecodeError:
        return {}, [Mistake("not UTF-8 text (UTF-16, perhaps); save it as UTF-8")]
    except (ValueError, RecursionError) as error:
        return {}, [Mistake(f"not valid TOML: {str(error)[:_LONGEST_REASON]}{_quoted_line(str(error), text)}")]
    values: dict[str, object] = {}
    mistakes: list[Mistake] = []
    for key, value in _flattened(document):
        if len(mistakes) >= _MOST_MISTAKES and key not in spec.OPTIONS:
            continue
        try:
            option = spec.find(key)
            values[option.attribute] = option.kind.convert(value)
        except (ValueError, RecursionError) as error:
            mistakes.append(Mistake(str(error)[:_LONGEST_REASON], key[:80], _line_of(key, text)))
    return values, mistakes


def hidden_by(mistakes: list[Mistake], earlier: dict[str, object]) -> dict[str, object]:
    """Return the earlier values that the mistakes may hide: all, or those of the keys that seem to be meant."""
    if any(mistake.key is None for mistake in mistakes):
        return earlier
    meant = set()
    for key in (str(mistake.key).lower().replace(".", "_") for mistake in mistakes):
        is_an_option = any(option.attribute == key for option in spec.OPTIONS.values())
        meant.update([key] if is_an_option else difflib.get_close_matches(key, earlier))
    return {attribute: value for attribute, value in earlier.items() if attribute in meant}


def still_valid(saved: object) -> dict[str, object]:
    """Return those of the saved values, by their attribute, that this release takes."""
    values = {}
    for option in spec.OPTIONS.values():
        if isinstance(saved, dict) and option.attribute in saved:
            with suppress(ValueError):
                values[option.attribute] = option.kind.convert(saved[option.attribute])
    return values


def may_hide_history_days(source: bytes, values: dict[str, object], mistakes: list[Mistake]) -> bool:
    """Return whether the user may have turned the history off in the part that could not be read."""
    lines = source.replace(b"\0", b"").lower().splitlines()
    is_mentioned = any(re.search(rb"hist|days", line.partition(b"#")[0]) for line in lines)
    return bool(mistakes) and "history_days" not in values and is_mentioned


def _check_depth(text: str) -> None:
    """Return the parser's time and memory grow with the square of a dotted key's length."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.count(".") > _MOST_DOTS and not line.lstrip().startswith("#"):
            raise ValueError(f"more than {_MOST_DOTS} dots (at line {number})")


def _quoted_line(message: str, text: str) -> str:
    """Quote the line that an error names, with escapes: the cause is often a character that cannot be seen."""
    place = re.search(r"at line (\d+)", message)
    if not place:
        return ""
    return ": " + ascii(text.split("\n")[int(place[1]) - 1][:80])


def _flattened(document: dict[str, object]) -> Iterator[tuple[str, object]]:
    for key, value in document.items():
        if isinstance(value, dict) and key not in spec.OPTIONS:
            yield from ((f"{key}.{name}", inner) for name, inner in value.items())
        else:
            yield key, value


def _line_of(key: str, text: str) -> int | None:
    """Return the line of a key.

    tomllib keeps no positions, so look for the assignment, or else for the table that holds it.
    """
    table = ""
    holder = None
    for number, line in enumerate(text.split("\n"), 1):
        bare = re.sub(r"""["'\s]""", "", line)
        header = re.fullmatch(r"\[+([\w.-]+)\]+(#.*)?", bare)
        if header and '"' not in line:
            table = header[1] + "."
            found = header[1]
        else:
            found = table + bare.partition("=")[0]
        if found == key:
            return number
        if key.startswith(found + ".") and found:
            holder = number
    return holder
