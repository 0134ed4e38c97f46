"""Change one value in a JSON text and leave every other character alone."""

import json
import re
from dataclasses import dataclass
from typing import Any, NoReturn

from nazar_statusline.core.refusal import Refusal

Key = str | int
_SPACE = re.compile(r"[ \t\r\n]*")
_STRING_OR_CONSTANT = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|-?Infinity)')
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Entry:
    key: Key
    start: int
    value_start: int
    end: int


@dataclass(frozen=True)
class _Container:
    text: str
    opening: int
    entries: list[_Entry]
    closing: int

    def find(self, key: Key) -> _Entry | None:
        found = [entry for entry in self.entries if entry.key == key]
        if len(found) > 1:
            first, second = (self.text.count("\n", 0, entry.start) + 1 for entry in found[:2])
            raise Refusal(f'the settings have two "{key}" keys, on lines {first} and {second}. Remove one.')
        return found[0] if found else None


def parse(text: str) -> Any:
    def refuse(name: str) -> NoReturn:
        position = next(found.start() for found in _STRING_OR_CONSTANT.finditer(text) if found[1])
        raise json.JSONDecodeError(f"{name}, which JSON does not allow", text, position)

    return json.loads(text, parse_constant=refuse)


def same(first: object, second: object) -> bool:
    """Compare two JSON values more strictly than `==`, for which 1, 1.0 and true are equal."""
    return json.dumps(first, sort_keys=True) == json.dumps(second, sort_keys=True)


def check_unique(text: str, *path: Key) -> None:
    _container(text, path[:-1]).find(path[-1])


def put(text: str, *path: Key, value: object) -> str:
    """Replace the value at the path, or add it at the end of its object or array."""
    expected = parse(text)
    holder = _descend(expected, path[:-1])
    key = path[-1]
    container = _container(text, path[:-1])
    entry = container.find(key)
    if entry and same(holder[key], value):
        return text
    if isinstance(holder, list) and not entry:
        holder.append(value)
    else:
        holder[key] = value
    if not entry:
        return _proven(_appended(container, key, value), expected)
    lead = _lead(text, entry.start)
    return _proven(text[: entry.value_start] + _formatted(value, lead, text) + text[entry.end :], expected)


def drop(text: str, *path: Key) -> str:
    """Remove the entry at the path. For the last of several, this is the exact inverse of adding it."""
    container = _container(text, path[:-1])
    entry = container.find(path[-1])
    entries = container.entries
    if entry is None:
        return text
    expected = parse(text)
    del _descend(expected, path[:-1])[path[-1]]
    if len(entries) == 1:
        start = container.opening + 1
        end = container.closing
    elif entry is entries[-1]:
        start = entries[-2].end
        end = entry.end
    else:
        start = entry.start
        end = entries[entries.index(entry) + 1].start
    return _proven(text[:start] + text[end:], expected)


def _proven(text: str, expected: object) -> str:
    if json.dumps(parse(text)) != json.dumps(expected):
        raise Refusal("the edit would have changed other settings too. Please report this, and edit the file by hand.")
    return text


def _descend(document: Any, path: tuple[Key, ...]) -> Any:
    for key in path:
        document = document[key]
    return document


def _container(text: str, path: tuple[Key, ...]) -> _Container:
    container = _scan(text, _skip(text, 0))
    for key in path:
        entry = container.find(key)
        assert entry is not None
        container = _scan(text, entry.value_start)
    return container


def _scan(text: str, opening: int) -> _Container:
    entries: list[_Entry] = []
    position = _skip(text, opening + 1)
    while text[position] not in "}]":
        start = position
        key = len(entries)
        if text[opening] == "{":
            key, position = _DECODER.raw_decode(text, position)
            position = _skip(text, _skip(text, position) + 1)
        entries.append(_Entry(key, start, position, _DECODER.raw_decode(text, position)[1]))
        position = _skip(text, entries[-1].end)
        if text[position] == ",":
            position = _skip(text, position + 1)
    return _Container(text, opening, entries, position)


def _skip(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _appended(container: _Container, key: Key, value: object) -> str:
    text = container.text
    name = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    if container.entries:
        last = container.entries[-1]
        lead = _lead(text, last.start)
        return f"{text[: last.end]},{lead}{name}{_formatted(value, lead, text)}{text[last.end :]}"
    line = text[text.rfind("\n", 0, container.opening) + 1 :]
    outer = _line_end(text) + line[: len(line) - len(line.lstrip(" \t"))]
    lead = outer + _indent(text)
    inside = f"{lead}{name}{_formatted(value, lead, text)}{outer}"
    return text[: container.opening + 1] + inside + text[container.closing :]


def _lead(text: str, start: int) -> str:
    """Return what comes before an entry: a line end and its indentation, or on a shared line the spaces alone."""
    space = text[len(text[:start].rstrip()) : start]
    if "\n" in space:
        return _line_end(space) + space.rpartition("\n")[2]
    return space


def _formatted(value: object, lead: str, text: str) -> str:
    if "\n" not in lead:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=_indent(text)).replace("\n", lead)


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _indent(text: str) -> str:
    first = re.search(r'\n([ \t]+)"', text)
    return first[1] if first else "  "
