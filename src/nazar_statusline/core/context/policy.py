"""Where the client will compact on its own, from its settings and variables or from its own word."""

from __future__ import annotations

from nazar_statusline.core.models import without_window
from nazar_statusline.core.stored import Stored, is_flag, is_table, maybe_number, maybe_string, maybe_whole
from nazar_statusline.core.values import at, typed_number, whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

USUAL_RESERVE = 33_000  # 13k, and room for the summary
_SUMMARY_TOKENS = 20_000  # at 60% of 1M the client compacts after 590k, and not after 585k
_SMALLEST_WINDOW = 100_000


class CompactionPolicy(Stored):
    """The client's settings and variables. They are stored because a reader does not run in its environment."""

    FIELDS = {"enabled": is_flag, "window": maybe_whole, "percent": maybe_number, "most_output": maybe_whole}

    enabled = True
    window: int | None = None
    percent: float | None = None
    most_output: int | None = None

    def compacts_at(self, window: int, reserve: int) -> int | None:
        window = min(window, self.window or window)
        summary = min(self.most_output or _SUMMARY_TOKENS, _SUMMARY_TOKENS)
        if reserve == USUAL_RESERVE:  # one that the user chose is taken as it is
            reserve -= _SUMMARY_TOKENS - summary
        limit = window - reserve
        if self.percent:  # it can only bring compaction forward
            limit = min(limit, int((window - summary) * self.percent / 100))
        if self.enabled and limit > 0:
            return limit
        return None


def policy_of(settings: object, getenv: Callable[[str], str | None], model_id: str | None) -> CompactionPolicy:
    policy = CompactionPolicy()
    disabled = is_on(getenv("DISABLE_AUTO_COMPACT")) or is_on(getenv("DISABLE_COMPACT"))
    policy.enabled = not disabled and at(settings, "autoCompactEnabled") is not False
    policy.percent = typed_number(getenv("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"), 100) or None
    policy.most_output = whole(typed_number(getenv("CLAUDE_CODE_MAX_OUTPUT_TOKENS"))) or None
    # The client raises a variable that is too small, and ignores such a setting.
    if from_variable := whole(typed_number(getenv("CLAUDE_CODE_AUTO_COMPACT_WINDOW"))):
        policy.window = max(from_variable, _SMALLEST_WINDOW)
        return policy
    model = without_window(model_id or "")
    for holder in (at(settings, "modelSettings", model_id or ""), at(settings, "modelSettings", model), settings):
        chosen = at(holder, "autoCompactWindow")
        if chosen == "auto":
            break
        if (whole(chosen) or 0) >= _SMALLEST_WINDOW:
            policy.window = whole(chosen)
            break
    return policy


class StatedWindow(Stored):
    """What the client told the plugin. `start` is what a context begins with, in tokens by kind."""

    FIELDS = {
        "model_id": maybe_string,
        "window": maybe_whole,
        "compacts_at": maybe_whole,
        "is_certain": is_flag,
        "start": is_table,
        "memory_files": is_table,
    }

    model_id: str | None = None
    window: int | None = None
    compacts_at: int | None = None
    is_certain = False  # with the source `auto` the client states a point, and has been seen to pass it
    start: dict[str, object] = {}
    memory_files: dict[str, object] = {}  # the largest, by their names

    @property
    def optional_start(self) -> int:
        """The tokens at the start of each context that the user could do without."""
        return sum(whole(self.start.get(kind)) or 0 for kind in ("MCP servers", "memory files"))

    def is_for(self, model_id: str | None) -> bool:
        return bool(self.window) and without_window(self.model_id or "") == without_window(model_id or "")


def is_on(value: str | None) -> bool:
    return (value or "").strip().lower() in ("1", "true", "yes", "on")
