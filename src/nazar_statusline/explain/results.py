"""The parts of an explanation. These classes are public."""

from dataclasses import dataclass, field
from typing import Any

from nazar_statusline.system.json_keys import json_members


@dataclass(frozen=True, kw_only=True)
class Source:
    name: str
    tokens: int


@dataclass(frozen=True, kw_only=True)
class Result:
    tool: str
    target: str | None
    tokens: int
    turn: int


@dataclass(frozen=True, kw_only=True)
class Reread:
    target: str
    reads: int
    tokens: int


@dataclass(frozen=True, kw_only=True)
class Rebuild:
    """A request that wrote `tokens` to the cache again. `time` is in UTC."""

    time: str | None
    turn: int
    tokens: int
    cause: str
    pause_seconds: float | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class Subagents:
    """The subagents of one type. `tokens` are all that they sent and received, and `share` their part of the use."""

    type: str | None
    count: int
    tokens: int
    share: float


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """What fills a context. `tokens` is exact, and `sources` add up to it. Each share is an estimate.

    The window needs a line or the plugin, and `start_parts` and `memory_files` the plugin. `subagents` and `rebuilds`
    cover the whole session.
    """

    schema_version: int = 1
    session_id: str | None = None
    tokens: int | None = None
    estimated: bool = True
    sources: tuple[Source, ...] = ()
    heaviest: tuple[Result, ...] = ()
    rereads: tuple[Reread, ...] = ()
    start_parts: tuple[Source, ...] = ()
    effective_window: int | None = None
    context_pct: float | None = None
    tokens_left: int | None = None
    memory_files: tuple[Source, ...] = ()
    subagents: tuple[Subagents, ...] = ()
    rebuilds: tuple[Rebuild, ...] = ()
    advice: tuple[str, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        """Return what `explain --json` prints."""
        return json_members(self)
