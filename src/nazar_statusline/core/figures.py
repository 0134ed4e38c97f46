"""A session's numbers at one moment, as every surface shows them. Unknown is None."""

from __future__ import annotations

from nazar_statusline.core import forecast, quota
from nazar_statusline.core.turns import COMPACTED, HELD
from nazar_statusline.core.window import agrees

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.reading import Reading
    from nazar_statusline.core.session import SessionState
    from nazar_statusline.options.model import Options

_CLOCK_SKEW_SECONDS = 5


class Figures:
    __slots__ = (
        "compacts_at",
        "delta",
        "held",
        "now",
        "percent",
        "quota",
        "reading",
        "tokens",
        "tokens_left",
        "turns",
        "turns_left",
        "window",
    )

    def __init__(
        self, reading: Reading, state: SessionState, shared: list[quota.QuotaWindow], options: Options, now: float
    ) -> None:
        self.reading = reading
        self.now = now
        self.turns = turns = state.turns
        self.quota = quota.current(shared, now) if state.responses.carried_quota else []
        self.window = options.window or state.bounds.window() or reading.size
        self.held = turns.gap == HELD and bool(turns.points)
        self.tokens: int | None = None
        self.percent: float | None = None
        self.delta: int | None = None
        self.compacts_at: int | None = None
        self.tokens_left: int | None = None
        self.turns_left: int | None = None
        if not turns.points:
            self.percent = reading.percent
        elif turns.gap != COMPACTED:
            self._fill(turns.points[-1], state, options)

    def _fill(self, tokens: int, state: SessionState, options: Options) -> None:
        self.tokens, self.delta, self.percent = tokens, self.turns.delta, state.bounds.percent
        if self.window is None:
            return
        if options.window or self.percent is None:
            self.percent = min(100, 100 * tokens / self.window)
        if tokens > self.window or not agrees(tokens, self.percent, self.window):
            return  # no forecast from a window that cannot be right
        self.compacts_at = state.policy.compacts_at(self.window, options.reserve)
        if self.compacts_at is not None:
            self.tokens_left = max(0, self.compacts_at - tokens)
            self.turns_left = forecast.turns_left(self.tokens_left, self.turns.points)

    def is_fresh(self, age: float | None, options: Options) -> bool:
        return self.percent is not None and not self.held and is_recent(age, options)


def is_recent(age: float | None, options: Options) -> bool:
    return age is not None and -_CLOCK_SKEW_SECONDS <= age <= options.fresh_seconds
