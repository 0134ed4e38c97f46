"""What a user could do to spend less. Each sentence comes from a figure on the same screen that stands out."""

from __future__ import annotations

from nazar_statusline.core import formats
from nazar_statusline.core.context.cache import LARGE_CONTEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Protocol

    class Rebuild(Protocol):
        @property
        def tokens(self) -> int: ...
        @property
        def cause(self) -> str: ...
        @property
        def pause_seconds(self) -> float | None: ...


# In public sessions results are 29% of all use, so these are well above the usual.
_MANY_SUBAGENTS, _MANY_RESULTS = 0.4, 0.5
_LARGE_PART, _LARGE_PART_SHARE = 20_000, 0.2
_MOST_SENTENCES = 3
_NUMBERS = ("One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
_TRIMMING = {"MCP servers": "turn off those you do not use, in /mcp", "memory files": "shorten them, in /memory"}


def chosen(*sentences: str | None) -> tuple[str, ...]:
    return tuple(filter(None, sentences))[:_MOST_SENTENCES]


def on_cold_prompts(rebuilds: Iterable[Rebuild]) -> str | None:
    cold = _large(rebuilds, "idle")
    if not cold:
        return None
    count = _NUMBERS[len(cold) - 1] if len(cold) <= len(_NUMBERS) else len(cold)
    largest = formats.count(max(rebuild.tokens for rebuild in cold))
    prompts = (
        f"prompt went into a cold {largest} context"
        if len(cold) == 1
        else f"prompts went into cold contexts of up to {largest}"
    )
    pause = "an hour" if min(rebuild.pause_seconds or 0 for rebuild in cold) > formats.HOUR else "five minutes"
    return f"{count} {prompts}: after a pause of over {pause}, /clear first if the task is new."


def on_switching(rebuilds: Iterable[Rebuild]) -> str | None:
    largest = max(_large(rebuilds, "model", "effort"), key=lambda rebuild: rebuild.tokens, default=None)
    if largest is None:
        return None
    return f"A change of {largest.cause} rewrote {formats.count(largest.tokens)}: choose it at the start of a task."


def on_subagents(share: float) -> str | None:
    if share < _MANY_SUBAGENTS:
        return None
    return f"Subagents took {formats.share(share)}: ask for fewer, or give them a smaller model."


def on_results(share: float) -> str | None:
    if share < _MANY_RESULTS:
        return None
    return f"Tool results took {formats.share(share)}, as every request carries them again: /clear between tasks."


def on_a_result(name: str, tokens: int, context: int) -> str | None:
    if tokens < max(_LARGE_PART, _LARGE_PART_SHARE * context):
        return None
    return f"Every request carries a {name} result of {formats.count(tokens)}: ask for only the part that is needed."


def on_the_start(parts: dict[str, int]) -> str | None:
    name = max(_TRIMMING, key=lambda name: parts.get(name, 0))
    if parts.get(name, 0) < _LARGE_PART:
        return None
    return f"Your {name} add {formats.count(parts[name])} to every request: {_TRIMMING[name]}."


def _large(rebuilds: Iterable[Rebuild], *causes: str) -> Sequence[Rebuild]:
    return [rebuild for rebuild in rebuilds if rebuild.cause in causes and rebuild.tokens >= LARGE_CONTEXT]
