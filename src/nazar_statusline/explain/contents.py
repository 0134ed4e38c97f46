"""What is in a context now: the steps since its last compaction, added up by source."""

from __future__ import annotations

from collections.abc import Iterable

from nazar_statusline.core.context.growth import OTHER, OUTPUT, PROMPTS, START
from nazar_statusline.transcript.conversation import Item, Step


class Contents:
    def __init__(self, steps: Iterable[Step]) -> None:
        self.steps: list[Step] = []
        for step in steps:
            self._add(step)

    def _add(self, step: Step) -> None:
        if step.before is None:
            self.steps = []
        elif step.tokens < step.before:
            self._undo_rewind(step.tokens)
        self.steps.append(step)

    def _undo_rewind(self, tokens: int) -> None:
        """Drop the steps that a rewind has undone.

        A context that is back at exactly an earlier size has lost all that came since.
        """
        for index, earlier in enumerate(self.steps):
            if earlier.tokens == tokens:
                del self.steps[index + 1 :]
                return

    @property
    def tokens(self) -> int | None:
        if not self.steps:
            return None
        return self.steps[-1].tokens

    def results(self) -> list[tuple[Item, int]]:
        """Return the results in the context, each with its turn."""
        return [(item, step.turn_number) for step in self.steps for item in step.results if item.tokens]

    def sources(self) -> dict[str, int]:
        """Return the tokens of each source. They are never negative, and add up to `tokens`."""
        if not self.steps:
            return {}
        tokens = self.steps[-1].tokens
        start = min(self.steps[0].tokens, self.steps[-1].tokens)
        grown = {OUTPUT: 0, PROMPTS: 0}
        for step in self.steps[1:]:
            grown[OUTPUT] += step.output
            for item in step.items:
                grown[item.source] = grown.get(item.source, 0) + item.tokens
        grown.pop(OTHER, None)
        added = sum(grown.values())
        if added > tokens - start:  # the client has dropped some of it, and does not say which
            grown = {name: share * (tokens - start) // added for name, share in grown.items()}
        sources = grown | {START: start + grown.get(START, 0), OTHER: tokens - start - sum(grown.values())}
        return {name: share for name, share in sorted(sources.items(), key=lambda pair: -pair[1]) if share}
