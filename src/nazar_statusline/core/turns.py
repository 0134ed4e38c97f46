"""Turns, what each added, and compactions."""

from __future__ import annotations

from nazar_statusline.core.stored import Stored, is_string, is_whole, list_of, one_of, optional

MOST_POINTS = 64
_BOUNDARIES_REMEMBERED = 32

# Why the latest frame had no count.
HELD, COMPACTED = "held", "compacted"
# What is known of a compaction: its trigger, only that it was recorded, or only that the count dropped.
MANUAL, AUTO, RECORDED, INFERRED = "manual", "auto", "recorded", "inferred"
TRIGGER_LETTERS = {MANUAL: "M", AUTO: "A"}


class Boundary:
    """A transcript's record of a compaction."""

    __slots__ = ("identity", "trigger")

    def __init__(self, identity: str, trigger: object) -> None:
        self.identity = identity
        self.trigger = MANUAL if trigger == MANUAL else AUTO if trigger == AUTO else RECORDED


class Turns(Stored):
    FIELDS = {
        "prompt_id": optional(is_string),
        "turn": is_whole,
        "counted_turn": is_whole,
        "points": list_of(is_whole),
        "gap": one_of(None, HELD, COMPACTED),
        "mark": one_of(None, MANUAL, AUTO, RECORDED, INFERRED),
        "drop": optional(is_whole),
        "compacted_to": optional(is_whole),
        "compactions": is_whole,
        "boundaries": list_of(is_string),
    }

    def __init__(self) -> None:
        self.prompt_id: str | None = None
        self.turn = 0
        self.counted_turn = 0  # the turn that the last point belongs to
        self.points: list[int] = []  # the tokens at the end of each turn
        self.gap: str | None = None
        self.mark: str | None = None
        self.drop: int | None = None
        self.compacted_to: int | None = None
        self.compactions = 0
        self.boundaries: list[str] = []

    @property
    def delta(self) -> int | None:
        return self.points[-1] - self.points[-2] if len(self.points) > 1 else None

    @property
    def just_compacted(self) -> bool:
        """One long turn can fill the context again while its mark still shows. Half of the drop ends "just"."""
        if not self.mark or not self.points:
            return False
        return self.points[-1] <= (self.compacted_to or 0) + (self.drop or 0) / 2

    def may_be_compaction(self, tokens: int | None) -> bool:
        """Whether this frame is worth a look into the transcript."""
        if not self.points:
            return False
        return self.gap != COMPACTED if tokens is None else tokens < self.points[-1]

    def advance(self, prompt_id: str | None, tokens: int | None, boundaries: list[Boundary], compact_min: int) -> None:
        before = self.points[-1] if self.points else None
        changed = tokens is not None and tokens != before
        if prompt_id != self.prompt_id if prompt_id else changed:
            self.turn += 1
            self.prompt_id = prompt_id
        self._count(boundaries)
        if tokens is None:
            self.gap = self.gap or HELD
            return
        self._mark(tokens, (before or 0) - tokens, compact_min)
        self.gap = None
        kept = self.points[:-1] if self.turn == self.counted_turn else self.points
        self.points = [*kept, tokens][-MOST_POINTS:]
        self.counted_turn = self.turn

    def _count(self, boundaries: list[Boundary]) -> None:
        for boundary in boundaries[-_BOUNDARIES_REMEMBERED:]:
            if boundary.identity not in self.boundaries:
                self.boundaries = [*self.boundaries, boundary.identity][-_BOUNDARIES_REMEMBERED:]
                self.compactions += 1
                self.gap, self.mark, self.drop = COMPACTED, boundary.trigger, None

    def _mark(self, tokens: int, drop: int, compact_min: int) -> None:
        if self.gap == COMPACTED:
            self.drop, self.compacted_to = drop if drop > 0 else None, tokens
        elif drop >= max(compact_min, 1):
            self.compactions += 1
            self.mark, self.drop, self.compacted_to = INFERRED, drop, tokens
        elif self.turn != self.counted_turn:
            self.mark = self.drop = self.compacted_to = None
