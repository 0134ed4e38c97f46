"""What the context guard has to say, and whether it has said so already."""

from __future__ import annotations

from nazar_statusline.core import formats, quota
from nazar_statusline.core.values import at, digest, number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.figures import Figures

CONTEXT_PLACEHOLDERS = ("share", "percent", "tokens", "window", "left")
QUOTA_PLACEHOLDERS = ("name", "percent", "reset")
_CONTEXT = "context"


class Notice:
    """The highest threshold crossed in one cycle: a compaction count, or a quota window's reset time."""

    __slots__ = ("cycle", "sentence", "subject", "threshold")

    def __init__(self, subject: str, cycle: float, threshold: float, sentence: str) -> None:
        self.subject = subject
        self.cycle = cycle
        self.threshold = threshold
        self.sentence = sentence

    def is_among(self, said: object) -> bool:
        cycle = number(at(said, self.subject, "cycle"))
        threshold = number(at(said, self.subject, "threshold"))
        if cycle is None or threshold is None or threshold < self.threshold:
            return False
        if self.subject == _CONTEXT:
            return cycle == self.cycle
        return quota.same_reset(cycle, self.cycle)

    def dump(self) -> dict[str, object]:
        return {"cycle": self.cycle, "threshold": self.threshold}


def context_notices(figures: Figures, thresholds: list[float], message: str) -> list[Notice]:
    if figures.held or not (figures.tokens and figures.window and figures.compacts_at):
        return []
    share = min(100, 100 * figures.tokens / figures.compacts_at)
    threshold = _highest_crossed(share, thresholds)
    if threshold is None:
        return []
    sentence = message.format(
        share=formats.whole_percent(share),
        percent=formats.whole_percent(figures.percent or 0),
        tokens=formats.count(figures.tokens),
        window=formats.count(figures.window),
        left=formats.count(figures.tokens_left or 0),
    )
    return [Notice(_CONTEXT, figures.compactions, threshold, sentence)]


def quota_notices(figures: Figures, thresholds: list[float], message: str, agent: str | None) -> list[Notice]:
    """Return what to tell the model of the quota.

    Each subagent is told by itself, so that what it hears is still news to the main conversation.
    """
    audience = f"@{digest(agent)}" if agent else ""
    notices = []
    for window in figures.quota:
        threshold = _highest_crossed(window.percent, thresholds)
        if threshold is not None:
            sentence = message.format(
                name=quota.label(window.name),
                percent=formats.whole_percent(window.percent),
                reset=formats.countdown(window.resets_at - figures.now) if window.resets_at else "an unknown time",
            )
            notices.append(Notice(f"quota.{window.name}{audience}", window.resets_at or 0, threshold, sentence))
    return notices


def _highest_crossed(percent: float, thresholds: list[float]) -> float | None:
    return max((threshold for threshold in thresholds if round(percent, 6) >= threshold), default=None)
