"""The options as `options.model` declares them, for checking, listing and the JSON Schema."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any, get_args, get_type_hints

from nazar_statusline.options import entries, kinds, model
from nazar_statusline.options.model import TABLES, Options


@dataclass(frozen=True)
class Option:
    attribute: str
    kind: kinds.Kind
    description: str

    @property
    def key(self) -> str:
        table, _, name = self.attribute.partition("_")
        return f"{table}.{name}" if table in TABLES else self.attribute

    @property
    def default(self) -> object:
        return getattr(Options, self.attribute)


_NAMES = {"Annotated": Annotated, "Written": object, "entries": entries, "kinds": kinds}
_DECLARED = get_type_hints(Options, vars(model) | _NAMES, include_extras=True)
_ALL = [Option(attribute, *get_args(annotation)[1:]) for attribute, annotation in _DECLARED.items()]
OPTIONS = {option.key: option for option in _ALL}


def find(key: str) -> Option:
    if key not in OPTIONS:
        raise ValueError(f"no such option{kinds.suggestion(key, OPTIONS)}; there are {', '.join(OPTIONS)}")
    return OPTIONS[key]


def json_schema() -> dict[str, Any]:
    def table() -> dict[str, Any]:
        return {"type": "object", "additionalProperties": False, "properties": {}}

    root = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "statusline.toml", **table()}
    for option in _ALL:
        section, _, name = option.key.rpartition(".")
        parent = root["properties"].setdefault(section, table()) if section else root
        default = {} if option.default is None else {"default": option.default}
        parent["properties"][name] = {"description": option.description, **option.kind.schema, **default}
    return root
