"""Which changes would have saved something, and how much: each from a harsh case to a likely one."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from nazar_statusline.core import formats, models, prices
from nazar_statusline.core.context.cache import LARGE_CONTEXT
from nazar_statusline.savings.replay import Change, Replayed, can_be_cheaper, likely_assumptions, replay
from nazar_statusline.savings.requests import SessionHistory

COMPACT_EARLIER = "compact-earlier"
FRESH_START = "fresh-start"
SUBAGENT_MODEL = "subagent-model"
SMALLER_START = "smaller-start"
MAIN_MODEL = "main-model"
ADVISOR = "advisor"
APPLICABLE = COMPACT_EARLIER, FRESH_START, SUBAGENT_MODEL
TRADE_OFFS = MAIN_MODEL, ADVISOR  # they give up quality, which we cannot measure
BY_HAND = {SMALLER_START: "/mcp and /memory", MAIN_MODEL: "/model", ADVISOR: "/advisor"}
NOT_COUNTED = {
    COMPACT_EARLIER: "what a summary loses",
    FRESH_START: "the prompts that needed the earlier conversation",
    SUBAGENT_MODEL: "a smaller model's mistakes",
    SMALLER_START: "the tools and notes that you would miss",
}
USUAL_POINT = 200_000
_POINTS = (500_000, 400_000, 300_000, 250_000, USUAL_POINT, 150_000)  # any lower costs more than it saves
_WORTH_SAYING = 0.03
_WORTH_A_LOWER_POINT = 0.01
_MORE_TOKENS_ON_A_CHEAPER_MODEL = 1.25  # in the harsh case
_ADVISORS_WORK_REDONE = 0.5  # by the main model, in the harsh case


class Setup(NamedTuple):
    """What is so already. `compacts_at` is None where no setting says.

    `obstacles` pairs an option with why it cannot be applied, and `flags` is what a command needs to reach this
    account.
    """

    compacts_at: int | None = None
    has_cold_check: bool = False
    has_small_subagents: bool = False
    obstacles: tuple[tuple[str, str], ...] = ()
    flags: str = ""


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


def command_for(saving: Saving, setup: Setup) -> str | None:
    """Return the command that makes just this change, whatever period it was found in, or None if none would."""
    if saving.name not in APPLICABLE or saving.name in dict(setup.obstacles):
        return None
    point = f" --point {formats.count(saving.change.compact_at)}" if saving.change.compact_at else ""
    return f"nazar-statusline savings --apply {saving.name}{point}{setup.flags}"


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

    def trade_offs(self) -> list[Saving]:
        """Return what would save by giving up quality, the largest first."""
        found = [self._main_model(), self._advisor()] if self.real_use else []
        return sorted((one for one in found if one.high >= _WORTH_SAYING), key=lambda saving: -saving.high)

    def _main_model(self) -> Saving:
        real = moved = 0.0
        by_move: Counter[str] = Counter()
        for session in self._sessions:
            for request in (*session.main, *(one for one in session.of_subagents if one.is_a_forks)):
                if cheaper := prices.next_cheaper(request.model):
                    real += request.use
                    moved += min(request.use, request.use_on(cheaper, self._basis))
                    by_move[f"{models.family(cheaper)} in place of {models.family(request.model)}"] += 1
        harsh = max(0, real - _MORE_TOKENS_ON_A_CHEAPER_MODEL * moved)
        moves = ", and on ".join(move for move, _ in by_move.most_common())
        return Saving(MAIN_MODEL, harsh / self.real_use, (real - moved) / self.real_use, f"Work on {moves} (/model)")

    def _advisor(self) -> Saving:
        share = sum(session.advisor_use for session in self._sessions) / self.real_use
        how = f"Turn off /advisor, the second model that Claude consults: it took {formats.share(share)}"
        return Saving(ADVISOR, (1 - _ADVISORS_WORK_REDONE) * share, share, how)

    def aimed_at(self, name: str, compact_at: int) -> float | None:
        """Return the fraction of the use that an option is meant to do away with, or None without any use."""
        use = 0.0
        for session in self._sessions:
            if name == SUBAGENT_MODEL:
                requests = [one for one in session.of_subagents if can_be_cheaper(one)]
            elif name == FRESH_START:
                requests = [one for one in session.main if one.is_cold_prompt and one.context >= LARGE_CONTEXT]
            else:  # the client compacts only after the request that passes the point
                pairs = pairwise(session.main)
                requests = [one for earlier, one in pairs if min(earlier.context, one.context) > compact_at]
            use += sum(request.use for request in requests)
        return use / self.real_use if self.real_use else None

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
        count = sum(one.fresh_starts for one in estimate.likely)
        times = {1: "Once", 2: "Twice"}.get(count, f"{count} times")
        how = f"Start anew (/clear) after a long break. {times}, a large conversation was sent again in full"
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


def as_advice(savings: list[Saving], whole: str, setup: Setup) -> tuple[str, ...]:
    """Return a sentence for each, with its figure as a part of `whole`, such as "this window", and what to do."""
    return tuple(
        f"{saving.how}. That would have saved {saving.span} of {whole} ({saving.name}).{_next_step(saving, setup)}"
        for saving in savings[:3]
    )


def _next_step(saving: Saving, setup: Setup) -> str:
    if command := command_for(saving, setup):
        return f" Run `{command}`."
    obstacle = dict(setup.obstacles).get(saving.name)
    return f" But {obstacle}" if obstacle else ""
