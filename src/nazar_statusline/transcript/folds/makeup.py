"""What the tokens of each request were made of: the start of the context, tools' results, or prompts."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from nazar_statusline.transcript.folds.attribution import Step


class Makeup(NamedTuple):
    """What a request's tokens were: those that it read from the cache, and the fresh ones that were no rebuild.

    The rest of each is the model's own earlier output.
    """

    read_start: int
    read_results: int
    read_prompts: int
    fresh_start: int
    fresh_results: int
    fresh_prompts: int


class MakeupFinder:
    """Follows what a context holds. Each request sends all of it again, so a result counts for as long as it stays."""

    def __init__(self) -> None:
        self._start = 0.0
        self._results = 0.0
        self._prompts = 0.0

    def add(self, step: Step, lost: int) -> Makeup:
        """Return the makeup of the step's request, of which `lost` tokens were a rebuild of the cache."""
        growth = self._resize(step)
        new_results = new_prompts = 0
        if growth:
            new_results = sum([item.tokens for item in step.results])
            new_prompts = growth - step.output - new_results
        tokens = step.response.tokens
        fresh = max(0, tokens.input + tokens.written - lost)
        # What is new cannot have been in the cache. Whatever else missed it is old.
        new = min(growth, fresh)
        old = step.tokens - growth
        share_read = tokens.read / old
        share_fresh = (fresh - new) / old
        share_new = new / (growth or 1)
        makeup = Makeup(
            round(share_read * self._start),
            round(share_read * self._results),
            round(share_read * self._prompts),
            round(share_fresh * self._start),
            round(share_fresh * self._results + share_new * new_results),
            round(share_fresh * self._prompts + share_new * new_prompts),
        )
        self._results += new_results
        self._prompts += new_prompts
        return makeup

    def _resize(self, step: Step) -> int:
        """Start anew or shrink, if the context has. Returns its growth otherwise."""
        if step.before is None:
            self._start = step.tokens
            self._results = self._prompts = 0
            return 0
        if step.tokens > step.before:
            return step.tokens - step.before
        # The client has dropped some of it, and does not say which.
        start = min(self._start, step.tokens)
        kept = 0.0
        if step.before > self._start:
            kept = (step.tokens - start) / (step.before - self._start)
        self._start = start
        self._results *= kept
        self._prompts *= kept
        return 0
