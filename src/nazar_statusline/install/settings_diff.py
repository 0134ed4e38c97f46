"""What an edit changes in the settings, and nothing beside it: a neighbouring key may hold a secret."""

import json
from typing import Any

from nazar_statusline.install import splice


def only_in(document: Any, other: Any) -> Any:
    """Return the document without all that the other one has too."""
    if isinstance(document, dict) and isinstance(other, dict):
        return _members_only_in(document, other)
    if isinstance(document, list) and isinstance(other, list):
        return _items_only_in(document, other)
    return document


def as_lines(members: dict[str, Any]) -> list[str]:
    """Return one line of JSON for each top-level member."""
    return [f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in members.items()]


def _members_only_in(members: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    found = {}
    for key, value in members.items():
        if key not in other:
            found[key] = value
        elif not splice.same(value, other[key]):
            rest = only_in(value, other[key])
            if rest not in ({}, []):
                found[key] = rest
    return found


def _items_only_in(items: list[Any], other: list[Any]) -> list[Any]:
    """Return the items that the other list lacks.

    An item that was edited is compared with the one that is most like it, since places in a list can shift.
    """
    edited_there = _without(other, items)
    found = []
    for item in _without(items, other):
        rests = [only_in(item, candidate) for candidate in edited_there]
        rest = min(rests, key=lambda one: len(json.dumps(one)), default=item)
        if rest not in ({}, []):
            found.append(rest)
    return found


def _without(items: list[Any], other: list[Any]) -> list[Any]:
    return [item for item in items if not any(splice.same(item, one) for one in other)]
