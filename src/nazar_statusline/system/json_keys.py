"""An attribute is its JSON key in snake case."""

from dataclasses import fields, is_dataclass
from typing import Any


def json_key(attribute: str) -> str:
    first, *rest = attribute.split("_")
    return first + "".join(word.capitalize() for word in rest)


def json_members(instance: Any) -> dict[str, Any]:
    """Return a dataclass's fields by their JSON keys, less those that its repr leaves out."""
    return {json_key(field.name): _plain(getattr(instance, field.name)) for field in fields(instance) if field.repr}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [json_members(member) if is_dataclass(member) else member for member in value]
    return value
