"""The options as `options.model` declares them, for checking, listing and the JSON Schema."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any, get_args, get_type_hints

from nazar_statusline.config import entries, kinds
from nazar_statusline.options import model
from nazar_statusline.options.model import TABLES, Options


@dataclass(frozen=True)
class Option:
    attribute: str
    kind: kinds.Kind
    description: str

    @property
    def key(self) -> str:
        table, _, name = self.attribute.partition("_")
        if table in TABLES:
            return f"{table}.{name}"
        return self.attribute

    @property
    def default(self) -> object:
        return getattr(Options, self.attribute)


_KINDS = {
    "show": kinds.choice(model.SHOW_MODES),
    "preset": kinds.PRESET,
    "rows": entries.ROWS,
    "separator": kinds.SEPARATOR,
    "theme": kinds.THEME,
    "glyphs": kinds.GLYPH_SET,
    "color": kinds.FLAG,
    "thresholds": kinds.THRESHOLDS,
    "spark_width": kinds.TREND_WIDTH,
    "compact_min": kinds.TOKENS,
    "window": kinds.TOKENS,
    "reserve": kinds.TOKENS,
    "fresh_seconds": kinds.integer(1_000_000_000),
    "history_days": kinds.integer(3650),
    "sync_folder": kinds.FOLDER,
    "machine_name": kinds.short_text(40),
    "accounts": kinds.ACCOUNT_NAMES,
    "alerts": kinds.FLAG,
    "confirm_cold_from": kinds.TOKENS,
    "alert_at": kinds.SHARES,
    "pause_at_5h": kinds.PERCENT,
    "pause_at_7d": kinds.PERCENT,
    "pause_at_prompt": kinds.PROMPT_LIMIT,
    "pause_at_day": kinds.DAY_LIMIT,
    "work_days": kinds.WORK_DAYS,
    "guard_context": kinds.SHARES,
    "guard_quota": kinds.SHARES,
    "guard_context_message": kinds.CONTEXT_SENTENCE,
    "guard_quota_message": kinds.QUOTA_SENTENCE,
    "powerline_start": kinds.GLYPHS_IN_TURN,
    "powerline_between": kinds.GLYPHS_IN_TURN,
    "powerline_end": kinds.GLYPHS_IN_TURN,
    "powerline_backgrounds": entries.COLOURS_IN_TURN,
    "powerline_colors": entries.COLOURS_IN_TURN,
    "powerline_continues": kinds.FLAG,
    "version": kinds.VERSION,
}
_FOR_TYPES_ONLY = {"Annotated": Annotated, "Written": object, "Colour": object}
_DECLARED = get_type_hints(Options, vars(model) | _FOR_TYPES_ONLY, include_extras=True)
_ALL = [Option(attribute, _KINDS[attribute], get_args(annotation)[1]) for attribute, annotation in _DECLARED.items()]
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
        parent = root
        if section:
            parent = root["properties"].setdefault(section, table())
        default = {} if option.default is None else {"default": option.default}
        parent["properties"][name] = {"description": option.description, **option.kind.schema, **default}
    return root
