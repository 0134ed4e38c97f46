"""What one payload says, checked field by field."""

from __future__ import annotations

from nazar_statusline.core import quota
from nazar_statusline.core.values import at, last_part, number, string, text, whole

_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Reading:
    __slots__ = (
        "api_milliseconds",
        "cost",
        "model",
        "model_id",
        "payload",
        "percent",
        "project_dir",
        "prompt_id",
        "quota",
        "session_id",
        "size",
        "tokens",
        "transcript_path",
    )

    def __init__(self, payload: dict[str, object]) -> None:
        context = payload.get("context_window")
        model = payload.get("model")
        self.payload = payload
        self.session_id = string(payload.get("session_id"))
        self.prompt_id = text(payload.get("prompt_id"))
        self.transcript_path = string(payload.get("transcript_path"))
        self.project_dir = (
            string(at(payload, "workspace", "project_dir"))
            or string(at(payload, "workspace", "current_dir"))
            or string(payload.get("cwd"))
        )
        self.model_id = text(at(model, "id"))
        self.model = text(at(model, "display_name")) or self.model_id or text(model)
        # The client writes 0 where it means "unknown".
        self.tokens = _current_usage(at(context, "current_usage")) or whole(at(context, "total_input_tokens")) or None
        self.size = whole(at(context, "context_window_size")) or None
        self.percent = number(at(context, "used_percentage"), 100) or None
        self.cost = number(at(payload, "cost", "total_cost_usd"), 1e7)
        self.api_milliseconds = number(at(payload, "cost", "total_api_duration_ms"))
        self.quota = quota.reported(payload.get("rate_limits"))

    @property
    def project(self) -> str | None:
        """The project folder's own name."""
        return text(last_part(self.project_dir)) if self.project_dir else None


def _current_usage(usage: object) -> int | None:
    total = 0
    for name in _INPUT_COUNTS:
        value = at(usage, name)
        tokens = 0 if value is None else whole(value)
        if tokens is None:
            return None  # the sum of the others would look like a real count
        total += tokens
    return whole(total)
