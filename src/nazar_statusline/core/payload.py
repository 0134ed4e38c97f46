"""What one payload says, checked field by field."""

from __future__ import annotations

from nazar_statusline.core import models, quota
from nazar_statusline.core.values import LATEST_TIME, at, digest, last_part, number, string, text, whole

_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_FIRST_VERSION_WITH_A_CURRENT_TOTAL = (2, 1, 132)


class Payload:
    def __init__(self, raw: dict[str, object]) -> None:
        context = raw.get("context_window")
        model = raw.get("model")
        cost = raw.get("cost")
        prompt_id = string(raw.get("prompt_id"))
        self.raw = raw
        self.session_id = string(raw.get("session_id"))
        self.prompt = digest(prompt_id) if prompt_id else None
        self.transcript_path = string(raw.get("transcript_path"))
        self.current_dir = string(at(raw, "workspace", "current_dir")) or string(raw.get("cwd"))
        self.project_dir = string(at(raw, "workspace", "project_dir")) or self.current_dir
        self.model_id = text(at(model, "id"))
        name = text(at(model, "display_name")) or self.model_id or text(model)
        self.model = name and models.shown_name(name)
        # The client writes 0 where it means "unknown".
        self.tokens = input_tokens(at(context, "current_usage")) or _total(context, raw.get("version")) or None
        self.size = whole(at(context, "context_window_size")) or None
        self.percent = number(at(context, "used_percentage"), 100) or None
        self.cost = number(at(cost, "total_cost_usd"), 1e7)
        self.api_duration_ms = number(at(cost, "total_api_duration_ms"))  # it grows only with a successful response
        self.uptime_ms = number(at(cost, "total_duration_ms"))
        self.quota = quota.reported(raw.get("rate_limits"))

    @property
    def project(self) -> str | None:
        """The project folder's own name."""
        if not self.project_dir:
            return None
        return text(last_part(self.project_dir))

    @property
    def name(self) -> str | None:
        return text(self.raw.get("session_name"))

    @property
    def worktree(self) -> str | None:
        return text(at(self.raw, "worktree", "name")) or text(at(self.raw, "workspace", "git_worktree"))

    @property
    def cache_expires_at(self) -> float | None:
        return number(at(self.raw, "prompt_cache", "expires_at"), LATEST_TIME)

    @property
    def cache_counts(self) -> tuple[int, int]:
        """What the last request wrote to the cache, and read from it."""
        usage = at(self.raw, "context_window", "current_usage")
        return whole(at(usage, "cache_creation_input_tokens")) or 0, whole(at(usage, "cache_read_input_tokens")) or 0

    def is_cache_warm(self, now: float) -> bool | None:
        warm = at(self.raw, "prompt_cache", "warm")
        expires_at = self.cache_expires_at
        if not isinstance(warm, bool):
            return None
        return warm and (expires_at is None or expires_at > now)


def input_tokens(usage: object) -> int | None:
    """Return all that a request sent, which is the size of the context."""
    total = 0
    for name in _INPUT_COUNTS:
        value = at(usage, name)
        tokens = 0 if value is None else whole(value)
        if tokens is None:
            return None  # the sum of the others would look like a real count
        total += tokens
    return whole(total)


def _total(context: object, version: object) -> int | None:
    """Return `total_input_tokens`, unless the client is so old that it adds up the whole session there."""
    parts = (text(version) or "").split(".")[:3]
    is_numbered = len(parts) == 3 and all(map(str.isdecimal, parts))
    if is_numbered and tuple(map(int, parts)) < _FIRST_VERSION_WITH_A_CURRENT_TOTAL:
        return None
    return whole(at(context, "total_input_tokens"))
