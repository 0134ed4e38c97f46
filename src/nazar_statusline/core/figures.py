"""A session's numbers at one moment, as every surface shows them. Unknown is None."""

from __future__ import annotations

from nazar_statusline.core import formats, quota
from nazar_statusline.core.context.bands import band
from nazar_statusline.core.context.turns import COMPACTED, HELD
from nazar_statusline.core.context.window import SMALL_WINDOW, agrees, client_percent
from nazar_statusline.core.quota import logins
from nazar_statusline.core.values import at, whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from nazar_statusline.core.payload import Payload
    from nazar_statusline.core.process import Process
    from nazar_statusline.core.quota.logins import Login
    from nazar_statusline.core.session import SessionState

    class Rules(Protocol):
        """The options that bear on a number."""

        compact_min: int
        window: int | None
        reserve: int
        thresholds: list[float]
        fresh_seconds: int


HEAVY_RESULT = 10_000
_CLOCK_SKEW_SECONDS = 5
_SEEN_TO_PASS_ITS_POINT = "haiku-4-5"


class Figures:
    tokens: int | None = None
    percent: float | None = None
    delta: int | None = None
    compacts_at: int | None = None
    tokens_left: int | None = None

    def __init__(
        self, payload: Payload, state: SessionState, process: Process, known: list[Login], rules: Rules, now: float
    ) -> None:
        self.payload = payload
        self.rules = rules
        self.now = now
        self.process = process
        self.turns = turns = process.turns
        self.compactions = state.compactions
        self.model = process.model
        if process.progress.cost is None:
            self.cost = payload.cost
        else:
            self.cost = process.progress.cost
        own = quota.reported(process.quota.rate_limits)
        if own or process.quota.is_migrated:
            self.quota = logins.shown_by(known, own, now)
        else:
            self.quota = []
        self.window = window_of(process, rules) or payload.size
        self.held = turns.gap == HELD and bool(turns.points)
        if turns.tokens is None:
            self.percent = payload.percent
        elif turns.gap != COMPACTED:
            self._fill(turns.tokens)

    def _fill(self, tokens: int) -> None:
        self.tokens = tokens
        self.delta = self.turns.delta
        self.percent = self.process.percent
        if self.window is None:
            return
        if self.rules.window:
            self.percent = min(100, 100 * tokens / self.window)
        elif self.percent is None:
            self.percent = client_percent(tokens, self.window)
        if tokens > self.window or not agrees(tokens, self.percent, self.window):
            return  # no forecast from a window that cannot be right
        point = compaction_point(self.process, self.rules)
        if point is None or point == self.process.passed_point or (tokens > point and _may_pass(self.process)):
            return
        self.compacts_at = point
        self.tokens_left = max(0, point - tokens)

    @property
    def band(self) -> str:
        return band(self.percent, self.tokens, self.rules.thresholds)

    @property
    def turns_left(self) -> int | None:
        from nazar_statusline.core.context import forecast  # a plain hand-over never needs it

        room = self.tokens_left
        if room is None:
            return None
        return forecast.turns_left(room, forecast.recent_growths(self.turns.points))

    @property
    def compaction_chance(self) -> float | None:
        from nazar_statusline.core.context import forecast

        room = self.tokens_left
        if room is None:
            return None
        return forecast.compaction_chance(room, forecast.recent_growths(self.turns.points))

    @property
    def is_compaction_near(self) -> bool:
        from nazar_statusline.core.context import forecast

        return self.tokens_left is not None and forecast.is_near(self.tokens_left, self.compaction_chance or 0)

    @property
    def cause(self) -> str | None:
        """A large rebuild of the cache, or the one result that was heavy and over half of what the turn added."""
        cache = self.process.cache
        if cache.rebuilt and cache.rebuilt_in_turn == self.process.turn and self.tokens:
            return f"cache rebuilt {formats.count(cache.rebuilt)}"
        weight = self.turns.cause_tokens
        is_most_of_the_turn = self.delta is not None and 0 < self.delta < 2 * weight
        if weight >= HEAVY_RESULT and is_most_of_the_turn and not self.turns.mark:
            return self.turns.cause
        return None

    @property
    def is_cache_warm(self) -> bool | None:
        return self.process.cache.is_warm(self.payload, self.now)

    @property
    def tokens_to_resend(self) -> int | None:
        """What the next prompt would write to the cache again. None unless that is known to be cold."""
        if not self.tokens or self.is_cache_warm is not False:
            return None
        return whole(at(self.payload.raw, "prompt_cache", "recache_tokens_if_cold")) or self.tokens

    def take_count(self, tokens: int) -> None:
        """Show a count that no payload has had. Only the plugin can have told of the real window by then."""
        self.tokens = tokens
        self.cost = self.cost or None
        if self.window and (self.rules.window or _is_stated(self.process) or self.window <= SMALL_WINDOW):
            self.percent = client_percent(tokens, self.window)

    def forget_trend(self) -> None:
        """Drop the delta and the sparkline. If the state could not be saved, the turn before may be any earlier one."""
        self.delta = None
        self.turns = self.turns.copy()
        self.turns.points = self.turns.points[-1:]
        self.turns.mark = None

    def is_fresh(self, age: float | None) -> bool:
        return self.percent is not None and not self.held and is_recent(age, self.rules)


def is_recent(age: float | None, rules: Rules) -> bool:
    return age is not None and -_CLOCK_SKEW_SECONDS <= age <= rules.fresh_seconds


def window_of(process: Process, rules: Rules) -> int | None:
    if rules.window:
        return rules.window
    if _is_stated(process):
        return process.stated.window
    return process.bounds.window()


def compaction_point(process: Process, rules: Rules) -> int | None:
    if _is_stated(process) and not rules.window:
        return process.stated.compacts_at
    window = window_of(process, rules)
    if not window:
        return None
    return process.policy.compacts_at(window, rules.reserve)


def _is_stated(process: Process) -> bool:
    """Return whether what the plugin heard still holds. A later payload of another model or window outranks it."""
    stated = process.stated
    tokens = process.turns.tokens
    if not stated.window or not stated.is_for(process.bounds.model_id):
        return False
    if tokens is None or process.percent is None or process.percent >= 100:
        return True
    return agrees(tokens, process.percent, stated.window)


def _may_pass(process: Process) -> bool:
    """Return whether this client is known to run on past its point. Most compact at the first request past it."""
    if _is_stated(process):
        return not process.stated.is_certain
    return _SEEN_TO_PASS_ITS_POINT in (process.bounds.model_id or "")
