"""What the plugin forwards from the client, in the terms of a payload, so that the same rules apply to it."""

from __future__ import annotations

from nazar_statusline.core.context.policy import StatedWindow
from nazar_statusline.core.context.window import client_percent
from nazar_statusline.core.values import at, items, last_part, number, string, text, whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_MOST_MEMORY_FILES = 8
_START_KINDS = {
    "system_prompt": "system prompt",
    "system_tools": "tools",
    "custom_agents": "tools",
    "mcp_tools": "MCP servers",
    "mcp_instructions": "MCP servers",
    "memory_files": "memory files",
    "skills": "skills",
}


def stated_window(message: object) -> StatedWindow | None:
    breakdown = at(message, "usage", "context", "breakdown")
    stated = StatedWindow()
    stated.model_id = text(at(breakdown, "model"))
    stated.window = whole(at(breakdown, "maxTokens"))
    if at(breakdown, "isAutoCompactEnabled") is not False:
        stated.compacts_at = whole(at(breakdown, "autoCompactThreshold")) or None
    stated.is_certain = at(breakdown, "autocompactSource") != "auto"
    start: dict[str, int] = {}
    for category in items(at(breakdown, "categories")):
        kind = _START_KINDS.get(string(at(category, "id")) or "")
        if kind and at(category, "kind") == "used":
            start[kind] = start.get(kind, 0) + (whole(at(category, "tokens")) or 0)
    stated.start = dict(start)
    stated.memory_files = dict(_memory_files(at(breakdown, "memoryFiles")))
    return stated if stated.window else None


def _memory_files(listed: object) -> list[tuple[str, int]]:
    """Return the largest, each as its own name and where it is from, such as `CLAUDE.md (Project)`."""
    sizes: dict[str, int] = {}
    for file in items(listed):
        name = f"{text(last_part(string(at(file, 'path')) or '?'))} ({text(at(file, 'type')) or '?'})"
        sizes[name] = sizes.get(name, 0) + (whole(at(file, "tokens")) or 0)
    return sorted(sizes.items(), key=lambda pair: -pair[1])[:_MOST_MEMORY_FILES]


def as_payload(message: object, read_time: Callable[[object], float | None]) -> dict[str, object]:
    usage = at(message, "usage")
    breakdown = at(usage, "context", "breakdown")
    cache = at(usage, "promptCache")
    tokens = whole(at(usage, "context", "tokens"))
    window = whole(at(breakdown, "maxTokens"))
    expires_at = number(at(cache, "expiresAt"))
    return {
        "session_id": at(message, "sessionId"),
        "prompt_id": f"{at(message, 'pid')} {at(message, 'turns')}",
        "transcript_path": at(message, "transcriptPath"),
        "cwd": at(message, "projectDir"),
        "is_interactive": at(message, "isInteractive"),
        "model": {"id": at(breakdown, "model"), "display_name": at(breakdown, "modelLabel")},
        "cost": {"total_cost_usd": at(usage, "cost", "usd")},
        "context_window": {
            "total_input_tokens": tokens,
            "context_window_size": at(usage, "context", "window"),
            "used_percentage": client_percent(tokens, window) if tokens and window else None,
        },
        "prompt_cache": {"warm": at(cache, "isWarm"), "expires_at": expires_at and expires_at / 1000},
        "rate_limits": {
            str(at(limit, "kind")): {
                "used_percentage": at(limit, "percentUsed"),
                "resets_at": read_time(at(limit, "resetsAt")),
            }
            for limit in items(at(usage, "rateLimits"))
        },
    }


def opening_of(payload: dict[str, object], message: object) -> dict[str, object]:
    """Return the payload that this process would have begun with: the totals that it brought along, and no prompt."""
    opening = at(message, "opening")
    context = {
        "total_input_tokens": at(opening, "tokens"),
        "context_window_size": at(message, "usage", "context", "window"),
    }
    totals = {"context_window": context, "cost": {"total_cost_usd": at(opening, "cost")}}
    return payload | totals | {"prompt_id": None, "rate_limits": None}
