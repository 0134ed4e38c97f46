"""The context of one process: its size at the end of each turn, and the mark of a compaction.

Five things can happen to it, and each is one method:

    event           before                      after
    --------------  --------------------------  ---------------------------------------------
    no_count        any                         gap HELD, unless it is COMPACTED
    same_count      gap HELD                    no gap
                    gap COMPACTED               unchanged: older clients repeat the old count
    new_count       gap COMPACTED               no gap; the mark gets the size of the drop
                    a fall, with a transcript   a plain drop, which a record may yet explain
                    a fall, with no transcript  mark INFERRED, if it is large enough
                    a new turn                  the mark and the cause go
    compacted       any                         gap COMPACTED, with the record's mark
    drop_explained  an unexplained drop         the record's mark, and the count stays
"""

from __future__ import annotations

from nazar_statusline.core.stored import Stored, is_whole, list_of, maybe_string, maybe_whole, one_of

MOST_POINTS = 64

# Why the latest frame had no count.
HELD = "held"
COMPACTED = "compacted"
# What is known of a compaction: its trigger, only that it was recorded, or only that the count dropped.
MANUAL = "manual"
AUTO = "auto"
RECORDED = "recorded"
INFERRED = "inferred"
TRIGGER_LETTERS = {MANUAL: "M", AUTO: "A"}


def trigger_of(value: object) -> str:
    if value in (MANUAL, AUTO):
        return str(value)
    return RECORDED


class Boundary:
    """A transcript's record of a compaction, `offset` bytes into the file."""

    __slots__ = ("identity", "offset", "trigger")

    def __init__(self, identity: str, trigger: object, offset: int) -> None:
        self.identity = identity
        self.trigger = trigger_of(trigger)
        self.offset = offset


class Turns(Stored):
    FIELDS = {
        "points": list_of(is_whole),
        "gap": one_of(None, HELD, COMPACTED),
        "mark": one_of(None, MANUAL, AUTO, RECORDED, INFERRED),
        "drop": maybe_whole,
        "compacted_to": maybe_whole,
        "unexplained_drop": maybe_whole,
        "cause": maybe_string,
        "cause_tokens": is_whole,
    }

    points: list[int] = []  # the tokens at the end of each turn
    gap: str | None = None
    mark: str | None = None
    drop: int | None = None
    compacted_to: int | None = None
    unexplained_drop: int | None = None  # in this turn, with no record so far
    cause: str | None = None  # the heaviest result of this turn, such as "Read schema.sql"
    cause_tokens = 0

    @property
    def tokens(self) -> int | None:
        if not self.points:
            return None
        return self.points[-1]

    @property
    def delta(self) -> int | None:
        if len(self.points) > 1:
            return self.points[-1] - self.points[-2]
        return None

    @property
    def just_compacted(self) -> bool:
        """One long turn can fill the context again while its mark shows. After 370k to 40k, until it passes 205k."""
        if not self.mark or not self.points:
            return False
        return self.points[-1] <= (self.compacted_to or 0) + (self.drop or 0) / 2

    def no_count(self) -> None:
        self.gap = self.gap or HELD

    def same_count(self) -> None:
        if self.gap == HELD:
            self.gap = None

    def new_count(self, tokens: int, adds_point: bool, infer_from: int | None) -> bool:
        """Take a new count. Returns whether it is taken for a compaction, which a drop of `infer_from` or more is."""
        before = self.tokens
        fall = (before or 0) - tokens
        is_inferred = False
        if adds_point:
            self.cause = None
            self.cause_tokens = 0
            self.unexplained_drop = None
            if self.gap != COMPACTED:
                self.mark = self.drop = self.compacted_to = None
        if self.gap == COMPACTED:
            self.drop = fall if fall > 0 else None
            self.compacted_to = tokens
        elif fall > 0 and self.mark and before == self.compacted_to:  # one compaction, shown in two steps
            self.drop = (self.drop or 0) + fall
            self.compacted_to = tokens
        elif fall > 0:
            self.unexplained_drop = (self.unexplained_drop or 0) + fall
            is_inferred = infer_from is not None and fall >= infer_from
            if is_inferred:
                self.mark = INFERRED
                self.drop = fall
                self.compacted_to = tokens
        self.gap = None
        kept = self.points if adds_point else self.points[:-1]
        self.points = [*kept, tokens][-MOST_POINTS:]
        return is_inferred

    def compacted(self, trigger: str) -> None:
        self.gap = COMPACTED
        self.mark = trigger
        self.drop = None
        self.unexplained_drop = None

    def drop_explained(self, trigger: str) -> None:
        self.mark = trigger
        self.drop = self.unexplained_drop
        self.compacted_to = self.tokens
        self.unexplained_drop = None

    def result_added(self, cause: str, tokens: int) -> None:
        if tokens > self.cause_tokens:
            self.cause = cause
            self.cause_tokens = tokens
