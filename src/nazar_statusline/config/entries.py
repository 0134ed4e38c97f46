"""What may stand in a row: a segment's name with its words, or a table that also styles it."""

from __future__ import annotations

import re

from nazar_statusline.config import kinds
from nazar_statusline.config.kinds import Kind
from nazar_statusline.core.values import number
from nazar_statusline.line import registry
from nazar_statusline.line.paint import colours

_SEGMENTS = {segment.name: segment for segment in registry.everything()}
_HEX = "^#([0-9a-fA-F]{3}){1,2}$"
_ASKING = ("status", "changes", "command")
MOST_IN_A_ROW = 64
MOST_ROWS = 8


def _segment(value: object) -> str:
    name, _, argument = str(value).partition(":")
    if not isinstance(value, str) or name not in _SEGMENTS:
        raise ValueError(
            f"{value!r} is no segment{kinds.suggestion(name, _SEGMENTS)}; there are {', '.join(_SEGMENTS)}"
        )
    segment = _SEGMENTS[name]
    if segment.placeholder and not argument.strip():
        raise ValueError(f'{value!r} needs more, such as "{name}:{segment.placeholder}"')
    if not segment.placeholder and not set(argument.split()) <= set(segment.words):
        raise ValueError(f"{value!r}: after the colon {name} takes {', '.join(segment.words) or 'nothing'}")
    return value.rstrip()


def _pattern(segment: registry.Segment) -> str:
    if segment.placeholder:
        return f"{segment.name}:[\\s\\S]+"
    if segment.words:
        return f"{segment.name}(:( *({'|'.join(segment.words)}))+)?"
    return segment.name


def _colour(value: object) -> object:
    if isinstance(value, str) and re.fullmatch(_HEX, value):
        if len(value) == 7:
            return value.lower()
        return "#" + "".join(2 * digit for digit in value[1:].lower())
    if isinstance(value, str) and re.fullmatch("[0-9]{1,3}", value):
        value = int(value)
    if isinstance(value, str):
        name = re.sub("^bright[ _-]?", "bright_", value.lower())
        if name in ("grey", "gray"):
            value = "bright_black"
        else:
            value = name if name in colours.NAMES else value
    if value in colours.NAMES or (type(value) is int and 0 <= value <= 255):
        return value
    raise ValueError(
        f'{value!r} is no colour: give a number from 0 to 255, "#ff8800", or one of {", ".join(colours.NAMES)}'
    )


def _seconds(least: float, most: float) -> Kind:
    def convert(value: object) -> object:
        length = None
        if isinstance(value, str):
            length = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]{1,6})?)(ms|s|m|h)", value)
        seconds = value
        if length:
            seconds = float(length[1]) * {"ms": 0.001, "s": 1, "m": 60, "h": 3600}[length[2]]
        if (found := number(seconds, most)) is None or found < least:
            raise ValueError(f"{value!r} is not a number of seconds from {least} to {most}")
        return found

    return Kind(convert, {"type": ["number", "string"], "minimum": least, "maximum": most})


_PATTERNS = "|".join(map(_pattern, _SEGMENTS.values()))
_COLOUR_SCHEMAS = [{"enum": list(colours.NAMES)}, kinds.integer(255).schema, {"type": "string", "pattern": _HEX}]
SEGMENT = Kind(_segment, {"type": "string", "pattern": f"^({_PATTERNS})$", "examples": list(_SEGMENTS)})
COLOUR = Kind(_colour, {"anyOf": _COLOUR_SCHEMAS})
COLOURS_IN_TURN = kinds.list_of(COLOUR, 1, 16, '["blue", 240]')
KEYS = {
    "segment": SEGMENT,
    "color": COLOUR,
    "background": COLOUR,
    "bold": kinds.FLAG,
    "label": kinds.short_text(40),
    "max_width": kinds.integer(1000),
    "priority": kinds.integer(1000),
    "join": kinds.FLAG,
    "separator": kinds.SEPARATOR,
    "every": _seconds(0, 86_400),
    "timeout": _seconds(0.01, 30),
}


def is_asked(name: str) -> bool:
    """Return whether this segment starts a process, and so has `every` and `timeout`."""
    return name in _SEGMENTS and _SEGMENTS[name].needs in _ASKING


def joins_by_itself(written: str) -> bool:
    return _SEGMENTS[written.partition(":")[0]].joins


def checked(value: object) -> object:
    if not isinstance(value, dict):
        return _segment(value)
    if "segment" not in value:
        raise ValueError(f'{value!r} names no segment, as in {{ segment = "model", color = "blue" }}')
    entry = {}
    for key, member in value.items():
        if key not in KEYS:
            raise ValueError(f"an entry has no key {key!r}{kinds.suggestion(key, KEYS)}; there are {', '.join(KEYS)}")
        try:
            entry[key] = KEYS[key].convert(member)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None
    return entry


_TABLE_SCHEMA = {
    "type": "object",
    "additionalProperties": False,
    "required": ["segment"],
    "properties": {key: kind.schema for key, kind in KEYS.items()},
}
_ENTRY = Kind(checked, {"anyOf": [SEGMENT.schema, _TABLE_SCHEMA]})
_ROW = kinds.list_of(_ENTRY, 1, MOST_IN_A_ROW, '["model", "context"] for each row')
ROWS = kinds.list_of(_ROW, 1, MOST_ROWS, '[["model", "context"]]')
