"""When the client will compact on its own. Everything here is an estimate."""

from __future__ import annotations

from nazar_statusline.core.stored import Stored, is_flag, is_number, is_whole, optional
from nazar_statusline.core.values import typed_number, whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_TURNS_AVERAGED = 5
_SUMMARY_TOKENS = 20_000  # at 60% of 1M the client compacts after 590k, and not after 585k


class CompactionPolicy(Stored):
    """The client's settings and variables. They are stored because a reader does not run in its environment."""

    FIELDS = {"enabled": is_flag, "window": optional(is_whole), "percent": optional(is_number)}

    def __init__(self) -> None:
        self.enabled = True
        self.window: int | None = None
        self.percent: float | None = None

    def follow(self, settings: dict[str, object], getenv: Callable[[str], str | None]) -> None:
        disabled = _is_on(getenv("DISABLE_AUTO_COMPACT")) or _is_on(getenv("DISABLE_COMPACT"))
        self.enabled = not disabled and settings.get("autoCompactEnabled") is not False
        from_variable = typed_number(getenv("CLAUDE_CODE_AUTO_COMPACT_WINDOW"))
        self.window = whole(from_variable) or whole(settings.get("autoCompactWindow")) or None
        self.percent = typed_number(getenv("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"), 100) or None

    def compacts_at(self, window: int, reserve: int) -> int | None:
        window = min(window, self.window or window)
        limit = window - reserve
        if self.percent:  # it can only bring compaction forward
            limit = min(limit, int((window - _SUMMARY_TOKENS) * self.percent / 100))
        return limit if self.enabled and limit > 0 else None


def turns_left(room: int, points: list[int]) -> int | None:
    """Whole turns that fit into the room, at the median growth of the last turns that grew."""
    steps = [points[index] - points[index - 1] for index in range(1, len(points))]
    growths = sorted([step for step in steps if step > 0][-_TURNS_AVERAGED:])
    if not growths:
        return None
    median = (growths[(len(growths) - 1) // 2] + growths[len(growths) // 2]) / 2
    return int(room / median)


def _is_on(value: str | None) -> bool:
    return (value or "").strip().lower() in ("1", "true", "yes", "on")
