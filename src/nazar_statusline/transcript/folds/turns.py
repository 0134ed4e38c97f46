"""A conversation's turns: how each ended, what it added, and from which sources."""

from __future__ import annotations

from nazar_statusline.transcript.folds.attribution import OTHER, OUTPUT, PROMPTS, START

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.transcript.folds.attribution import Item, Step


class Turn:
    """One prompt and its responses. It is known by its first response, which a fork's copy of it shares."""

    def __init__(self, first: Step) -> None:
        self.first = self.last = first
        self.peak = 0
        self.compaction: str | None = None
        self.sources: dict[str, int] = {}
        self.tokens_before: int | None = None
        self._heaviest: Item | None = None

    def holds(self, step: Step) -> bool:
        return step.turn == self.first.turn and step.response.session == self.first.response.session

    def add(self, step: Step) -> None:
        self.last = step
        self.peak = max(self.peak, step.tokens)
        if step.compaction:
            self.compaction = step.compaction.trigger
        elif step.before is None:
            self._count(START, step.tokens)
        elif step.tokens > step.before:
            unexplained = step.tokens - step.before - step.output
            self._count(OUTPUT, step.output)
            for item in step.items:
                self._count(item.source, item.tokens)
                unexplained -= item.tokens
                if item.source != PROMPTS and (self._heaviest is None or item.tokens > self._heaviest.tokens):
                    self._heaviest = item
            self._count(OTHER, unexplained)

    def _count(self, source: str, tokens: int) -> None:
        if tokens > 0:
            self.sources[source] = self.sources.get(source, 0) + tokens

    @property
    def delta(self) -> int | None:
        if self.tokens_before is None:
            return None
        return self.last.tokens - self.tokens_before

    @property
    def growth(self) -> int:
        """The sum of its rises, which a compaction within it does not lessen."""
        return sum(self.sources.values())

    @property
    def cause(self) -> str | None:
        """The one result that was over half of its growth, else its largest source."""
        if self._heaviest and 2 * self._heaviest.tokens > self.growth:
            return self._heaviest.cause
        return max(self.sources, key=self.sources.__getitem__, default=None)
