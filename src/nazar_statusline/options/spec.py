"""Every option, described once. The checks, `config show`, the docs and the JSON Schema come from here."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from nazar_statusline.core import guard
from nazar_statusline.core.turns import MOST_POINTS
from nazar_statusline.line.presets import PRESETS
from nazar_statusline.line.themes import GLYPHS, THEMES
from nazar_statusline.options import kinds
from nazar_statusline.options.model import SHOW_MODES, Options


@dataclass(frozen=True)
class Option:
    key: str
    kind: kinds.Kind
    description: str

    @property
    def attribute(self) -> str:
        return self.key.replace(".", "_")

    @property
    def default(self) -> object:
        return getattr(Options, self.attribute)


_ROW = kinds.list_of(kinds.segment_entry(), 1, 40, '["model", "context"] for each row')
_SHARES = kinds.list_of(kinds.PERCENT, 0, 10, "[75, 90]")
_ALL = (
    Option("show", kinds.choice(SHOW_MODES), "Whose line appears"),
    Option("preset", kinds.choice(PRESETS), "A ready-made layout"),
    Option("rows", kinds.list_of(_ROW, 1, 8, '[["model", "context"]]'), "Rows of segments, in place of the preset's"),
    Option("separator", kinds.SHORT_TEXT, "What goes between segments, in place of the preset's"),
    Option("theme", kinds.choice(THEMES), "The colours"),
    Option("glyphs", kinds.choice(GLYPHS), "The characters for arrows, bars and the trend"),
    Option("color", kinds.FLAG, "Whether to use colours and links"),
    Option(
        "thresholds",
        kinds.list_of(kinds.THRESHOLD, 3, 3, '[50, 70, "300k"]'),
        "Where the fill turns yellow, orange and red, each in percent or tokens",
    ),
    Option("spark_width", kinds.integer(MOST_POINTS), "Turns in the trend; 0 hides it"),
    Option("compact_min", kinds.TOKENS, "The smallest drop taken for a compaction when the transcript has no record"),
    Option("window", kinds.TOKENS, "The context window, in place of the one found"),
    Option("reserve", kinds.TOKENS, "How far below the window the client compacts"),
    Option("fresh_seconds", kinds.integer(1_000_000_000), "How long a capture counts as fresh"),
    Option("history_days", kinds.integer(3650), "Days of history to keep; 0 records none"),
    Option("guard.context", _SHARES, "Shares of the way to compaction at which the guard speaks"),
    Option("guard.quota", _SHARES, "Quota percentages at which the guard speaks"),
    Option("guard.context_message", kinds.sentence(guard.CONTEXT_PLACEHOLDERS), "What the guard says about context"),
    Option("guard.quota_message", kinds.sentence(guard.QUOTA_PLACEHOLDERS), "What the guard says about quota"),
    Option("version", kinds.Kind(kinds.integer(1).convert, {"const": 1}), "The version of this file's format"),
)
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
