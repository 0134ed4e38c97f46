"""Which changes would have saved something, and how much: each from a harsh case to a likely one."""

from dataclasses import dataclass, field
from typing import NamedTuple

from nazar_statusline.core import formats
from nazar_statusline.core.context.cache import LARGE_CONTEXT
from nazar_statusline.core.savings.history import SessionHistory
from nazar_statusline.core.savings.replay import Change, Replayed, can_be_cheaper, likely_assumptions, replay

COMPACT_EARLIER = "compact-earlier"
FRESH_START = "fresh-start"
SUBAGENT_MODEL = "subagent-model"
SMALLER_START = "smaller-start"
NOT_COUNTED = {
    COMPACT_EARLIER: "what a summary loses",
    FRESH_START: "the prompts that needed their context",
    SUBAGENT_MODEL: "a smaller model's mistakes",
    SMALLER_START: "the tools and notes that you would miss",
}
USUAL_POINT = 200_000
_POINTS = (500_000, 400_000, 300_000, 250_000, USUAL_POINT, 150_000)  # any lower costs more than it saves
_WORTH_SAYING = 0.03
_WORTH_A_LOWER_POINT = 0.01


class Setup(NamedTuple):
    """What is so already. `compacts_at` is None where no setting says."""

    compacts_at: int | None = None
    has_cold_check: bool = False
    has_small_subagents: bool = False


@dataclass(frozen=True)
class Saving:
    """One option, and what it saves. `low` and `high` are fractions of the real use."""

    name: str
    low: float
    high: float
    how: str
    change: Change = field(default_factory=Change)

    @property
    def span(self) -> str:
        low = round(100 * self.low)
        high = round(100 * self.high)
        if low == high:
            return f"~{high}%"
        return f"~{low} to {high}%"


class Estimate(NamedTuple):
    low: float
    high: float
    harsh: list[Replayed]
    likely: list[Replayed]

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2


class Combination(NamedTuple):
    """Several options in force at once. `left_out` names those that would add nothing to the rest."""

    estimate: Estimate
    left_out: tuple[str, ...]


class Adviser:
    """Replays some sessions. With `weeks`, the length of their period, counts are given for a week."""

    def __init__(self, sessions: list[SessionHistory], basis: str, setup: Setup, weeks: float | None = None) -> None:
        self._sessions = sessions
        self._basis = basis
        self._setup = setup
        self._weeks = weeks
        self._likely = likely_assumptions(sessions)
        self._peaks = [session.peak for session in sessions]
        self.real = [self._as_it_was(session) for session in sessions]
        self.real_use = sum(one.use for one in self.real) + sum(session.other_use for session in sessions)

    def _as_it_was(self, session: SessionHistory) -> Replayed:
        return replay(session, Change(), self._likely, self._basis)

    def savings(self) -> list[Saving]:
        """Return what is worth changing, the largest first."""
        if not self.real_use:
            return []
        found = [self._compact_earlier(), self._fresh_start(), self._subagent_model(), self._smaller_start()]
        worthwhile = [one for one in found if one and one.high >= _WORTH_SAYING and one.low >= 0]
        return sorted(worthwhile, key=lambda saving: -saving.high)

    def together(self, savings: list[Saving]) -> Combination:
        """Replay them at once, so that nothing counts twice, and leave out any that adds nothing to those before it.

        One can undercut another: a compaction is wasted on a context that is then cleared.
        """
        largest, *others = savings
        change = largest.change
        best = self.estimate(change)
        left_out = []
        for saving in others:
            wider_change = change.joined_with(saving.change)
            estimate = self.estimate(wider_change)
            if estimate.middle > best.middle:
                change, best = wider_change, estimate
            else:
                left_out.append(saving.name)
        return Combination(best, tuple(left_out))

    def estimate(self, change: Change) -> Estimate:
        harsh, likely = (
            [
                replay(session, change, assumed, self._basis) if _bears_on(change, session, peak) else real
                for session, peak, real in zip(self._sessions, self._peaks, self.real, strict=True)
            ]
            for assumed in (self._likely.harsh(), self._likely)
        )
        low, high = sorted(self._saved(case) for case in (harsh, likely))
        return Estimate(low, high, harsh, likely)

    def _saved(self, replays: list[Replayed]) -> float:
        pairs = zip(self.real, replays, strict=True)
        return sum(real.use - replayed.use for real, replayed in pairs if replayed is not real) / self.real_use

    def _compact_earlier(self) -> Saving | None:
        peak = max(self._peaks, default=0)
        reached = min(peak, self._setup.compacts_at or peak)
        best: tuple[int, Estimate] | None = None
        for point in (point for point in _POINTS if point < reached):
            estimate = self.estimate(Change(compact_at=point))
            to_beat = 0.0
            if best:
                to_beat = best[1].middle + _WORTH_A_LOWER_POINT
            if estimate.low >= 0 and estimate.middle > to_beat:
                best = point, estimate
        if best is None:
            return None
        point, estimate = best
        if reached < peak and estimate.high - self.estimate(Change(compact_at=reached)).high < _WORTH_SAYING:
            return None  # the point that is set by now would have saved about as much
        more = sum(one.compactions for one in estimate.likely) - sum(one.compactions for one in self.real)
        how = f"Compact at {formats.count(point)}{self._point_today(point, peak)}: {self._more_compactions(more)}"
        return Saving(COMPACT_EARLIER, estimate.low, estimate.high, how, Change(compact_at=point))

    def _point_today(self, advised: int, peak: int) -> str:
        real = (request.after_compaction for session in self._sessions for request in session.main)
        automatic = [one.tokens_before for one in real if one and one.is_automatic and one.tokens_before > advised]
        point = self._setup.compacts_at or min(automatic, default=None)
        if point:
            return f" in place of {formats.count(point)}"
        return f", where a context has reached {formats.count(peak)}"

    def _more_compactions(self, count: int) -> str:
        if self._weeks and count >= self._weeks >= 1:
            return f"{formats.plural(round(count / self._weeks), 'more compaction')} a week"
        return formats.plural(max(0, count), "more compaction")

    def _fresh_start(self) -> Saving | None:
        if self._setup.has_cold_check:
            return None
        change = Change(starts_afresh=True)
        estimate = self.estimate(change)
        prompts = formats.plural(sum(one.fresh_starts for one in estimate.likely), "prompt")
        how = f"/clear in place of {prompts} into a cold context of {formats.count(LARGE_CONTEXT)} or more"
        return Saving(FRESH_START, estimate.low, estimate.high, how, change)

    def _subagent_model(self) -> Saving | None:
        if self._setup.has_small_subagents:
            return None
        change = Change(has_smaller_subagents=True)
        estimate = self.estimate(change)
        dear = 0.0
        for session in self._sessions:
            dear += session.subagent_scale * sum(one.use for one in session.of_subagents if can_be_cheaper(one))
        how = f"Run subagents on Haiku: those on larger models took {formats.share(dear / self.real_use)}"
        return Saving(SUBAGENT_MODEL, estimate.low, estimate.high, how, change)

    def _smaller_start(self) -> Saving | None:
        change = Change(has_smaller_start=True)
        estimate = self.estimate(change)
        largest = formats.count(max((session.optional_start for session in self._sessions), default=0))
        how = f"Halve your MCP servers (/mcp) and memory files (/memory), which add up to {largest} to every request"
        return Saving(SMALLER_START, estimate.low, estimate.high, how, change)


def _bears_on(change: Change, session: SessionHistory, peak: int) -> bool:
    """Return False if the replay would only repeat what happened."""
    return bool(
        (change.compact_at and peak > change.compact_at)
        or (change.starts_afresh and peak >= LARGE_CONTEXT and any(one.is_cold_prompt for one in session.main))
        or (change.has_smaller_subagents and any(map(can_be_cheaper, session.of_subagents)))
        or (change.has_smaller_start and session.optional_start)
    )


def as_advice(savings: list[Saving], whole: str) -> tuple[str, ...]:
    """Return a sentence for each, with its figure as a part of `whole`, such as "this window"."""
    return tuple(
        f"{saving.how}. That would have saved {saving.span} of {whole} ({saving.name})." for saving in savings[:3]
    )
