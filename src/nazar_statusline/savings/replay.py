"""One session, gone through request by request with a change in force.

The work stays as it was. What changes is how much of the real context the replayed one lacks, which is `removed`.
"""

import statistics
from dataclasses import dataclass, field, replace

from nazar_statusline.core.context.cache import LARGE_CONTEXT
from nazar_statusline.core.context.compaction import SUMMARY_TOKENS, request_tokens
from nazar_statusline.savings.requests import QUOTA, PastCompaction, Request, SessionHistory

_FEWEST_OWN_COMPACTIONS = 5
_OUTPUT_OF_A_REREAD = 150  # tokens, for the call of the tool
_CHEAPEST_FAMILY = "haiku"


@dataclass(frozen=True)
class Assumptions:
    """What a change itself costs. The defaults are the likely case, measured on 15 compactions in public sessions."""

    summary: int = SUMMARY_TOKENS
    kept: int = 11_000  # what the next context has beyond the session's start
    still_cached: int = 21_000
    reread: int = 9600  # tokens of files that are read again
    rereads: int = 3  # in so many more requests
    subagent_model: str = "claude-haiku-5-5"
    subagent_effort: float = 1.25  # how many times the tokens a smaller model takes
    start_trimmed: float = 0.5  # the part of the MCP servers and memory files that goes

    def harsh(self) -> "Assumptions":
        return replace(
            self,
            summary=2 * self.summary,
            kept=self.kept + self.summary,
            reread=30_000,
            rereads=10,
            subagent_model="claude-haiku-4-5",
            subagent_effort=2,
            start_trimmed=0.25,
        )


def likely_assumptions(sessions: list[SessionHistory]) -> Assumptions:
    """Return the likely case, with the sizes of the user's own compactions where there are enough."""
    usual = Assumptions()
    firsts = [(session.start, one) for session in sessions for one in session.main if one.after_compaction]
    if len(firsts) < _FEWEST_OWN_COMPACTIONS:
        return usual
    kept = max(usual.kept // 4, int(statistics.median(one.context - start for start, one in firsts)))
    still_cached = int(statistics.median(one.read for _, one in firsts))
    return replace(usual, kept=kept, summary=usual.summary * kept // usual.kept, still_cached=still_cached)


@dataclass(frozen=True)
class Change:
    compact_at: int | None = None
    starts_afresh: bool = False
    has_smaller_subagents: bool = False
    has_smaller_start: bool = False

    def joined_with(self, other: "Change") -> "Change":
        return replace(self, **{name: value for name, value in vars(other).items() if value})


@dataclass
class Replayed:
    """The result of one replay. `uses` has the time and the use of each request, with what had to be done before it."""

    uses: list[tuple[float, float]] = field(default_factory=list)
    compactions: int = 0
    fresh_starts: int = 0

    @property
    def use(self) -> float:
        return sum(use for _, use in self.uses)


def replay(session: SessionHistory, change: Change, assumed: Assumptions, basis: str) -> Replayed:
    conversation = Conversation(session, change, assumed)
    result = conversation.result
    result.uses = [(request.time, session.main_scale * conversation.use_of(request)) for request in session.main]
    for request in session.of_subagents:
        is_moved = change.has_smaller_subagents and can_be_cheaper(request)
        use = _on_a_smaller_model(request, assumed, basis) if is_moved else request.use
        result.uses.append((request.time, session.subagent_scale * use))
    return result


def as_measured(session: SessionHistory, share: float, subagents_share: float) -> SessionHistory:
    """Return the session, scaled to its `share` of a window by the meter, of which its subagents had a part.

    Single requests are not scaled: the meter moves by whole points, which makes some look far dearer than they were.
    """
    main_use = replay(replace(session, of_subagents=[]), Change(), Assumptions(), QUOTA).use + session.other_use
    subagents_use = sum(request.use for request in session.of_subagents)
    main_scale = (share - subagents_share) / (main_use or 1)
    return replace(
        session,
        main_scale=main_scale,
        subagent_scale=subagents_share / (subagents_use or 1),
        other_use=main_scale * session.other_use,
    )


def can_be_cheaper(request: Request) -> bool:
    name = (request.model or "").lower()
    return "claude" in name and _CHEAPEST_FAMILY not in name and not request.is_a_forks


def _on_a_smaller_model(request: Request, assumed: Assumptions, basis: str) -> float:
    return assumed.subagent_effort * request.use_on(assumed.subagent_model, basis)


class Conversation:
    """The main conversation of one replay. Give it each request in turn."""

    def __init__(self, session: SessionHistory, change: Change, assumed: Assumptions) -> None:
        self.result = Replayed()
        self._change = change
        self._assumed = assumed
        self._trimmed = 0
        if change.has_smaller_start:
            self._trimmed = int(assumed.start_trimmed * min(session.optional_start, session.start))
        self._start = session.start - self._trimmed
        self._limit = change.compact_at or float("inf")
        self._removed = 0
        self._context = 0  # as replayed, at the request before

    def use_of(self, request: Request) -> float:
        """Return what the request takes in the replay, with any compaction or new start before it."""
        if request.after_compaction:
            return self._at_real_compaction(request, request.after_compaction)
        context = max(
            min(request.context - self._trimmed, self._start), request.context - self._trimmed - self._removed
        )
        if self._change.starts_afresh and request.is_cold_prompt and context >= LARGE_CONTEXT:
            self.result.fresh_starts += 1
            return self.begin_anew(request, kept=0, still_cached=0)
        if self._context > self._limit and context > self._limit:
            return self._compact(request)
        return self._with_context(request, context)

    def _with_context(self, request: Request, context: int) -> float:
        """Return a request's use in a smaller context.

        What is removed lies behind the start, so a rebuild would have written it, and else it was read.
        """
        self._removed = request.context - self._trimmed - context
        self._context = context
        rates = request.rates
        unwritten = min(self._removed, request.lost) if request.lost else 0
        unread = min(self._removed - unwritten, request.read)
        if request.read >= self._trimmed + unread:
            start_rate = rates.read
        else:
            start_rate = rates.fresh
        return request.use - unwritten * rates.fresh - unread * rates.read - self._trimmed * start_rate

    def _at_real_compaction(self, request: Request, real: PastCompaction) -> float:
        """Return the use of a request after a real compaction.

        A context that is smaller in the replay is not yet compacted by itself. Any other is, as it really was.
        """
        if real.is_automatic and self._removed > 0 and self._context < min(self._limit, real.tokens_before):
            self._limit = min(self._limit, real.tokens_before)
            self._removed = request.context - self._trimmed - self._context
            return self._context * request.rates.read + request.output * request.rates.output
        size = max(0, real.tokens_before - self._removed - self._trimmed)
        self.result.compactions += 1
        use = self._summary(request, size, real.is_cold, SUMMARY_TOKENS)
        return use + self._with_context(request, request.context - self._trimmed)

    def _compact(self, request: Request) -> float:
        is_cold = request.lost > request.context / 2
        self.result.compactions += 1
        use = self._summary(request, self._context, is_cold, self._assumed.summary)
        still_cached = 0 if is_cold else self._assumed.still_cached
        return use + self.begin_anew(request, self._assumed.kept, still_cached)

    @staticmethod
    def _summary(request: Request, size: int, is_cold: bool, output: int) -> float:
        """Return the use of a compaction's own request."""
        tokens = request_tokens(size, is_cold, output)
        return request.rates.use_of(tokens.input, tokens.read, tokens.output)

    def begin_anew(self, request: Request, kept: int, still_cached: int) -> float:
        """Return the use of writing a new context, of reading files again, and of the request itself in it."""
        assumed = self._assumed
        rates = request.rates
        begun = self._start + kept
        cached = min(still_cached, self._start)
        use = (begun - cached) * rates.fresh + cached * rates.read
        use += assumed.reread * rates.fresh
        use += assumed.rereads * ((begun + assumed.reread / 2) * rates.read + _OUTPUT_OF_A_REREAD * rates.output)
        new = max(0, request.fresh - request.lost)
        self._context = begun + assumed.reread + new
        self._removed = request.context - self._trimmed - self._context
        return use + new * rates.fresh + request.output * rates.output
