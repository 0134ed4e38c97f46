"""`/nazar`: the figures of `explain` and `explain --quota`, on one screen inside the client."""

from rich.console import Console, Group, RenderableType
from rich.segment import Segment
from rich.text import Text

from nazar_statusline.api import Explanation
from nazar_statusline.client.session_registry import WAITING
from nazar_statusline.core import formats
from nazar_statusline.core.figures import Figures
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.explain.quota import WindowAnswer
from nazar_statusline.line.clock import clock_time
from nazar_statusline.sessions.snapshots import Snapshot
from nazar_statusline.ui.tables import explanation, live
from nazar_statusline.ui.tables import quota as quota_table

_SOURCES = 4
_SESSIONS = 2
_CAUSES = 3
_WIDE_COLUMNS = 72


def context(found: Explanation, figures: Figures | None, columns: int) -> list[RenderableType]:
    if not found.tokens:
        return [Text(explanation.NOTHING)]
    sources = explanation.sources(found, 12, _SOURCES, with_meanings=columns >= _WIDE_COLUMNS, with_parts=False)
    heaviest = [Text("Heaviest result: ") + line for line in explanation.heaviest(found, 1, columns - 42)]
    return [
        Text(explanation.fill(found), "bold"),
        Text("Shares of this context:", "dim"),
        sources,
        *heaviest,
        Text(f"Cache: {_cache(figures)}"),
    ]


def _cache(figures: Figures | None) -> str:
    if figures is None or figures.is_cache_warm is None:
        return "unknown until the next response"
    if not figures.is_cache_warm:
        if figures.tokens_to_resend:
            return f"cold, so your next prompt sends ~{formats.count(figures.tokens_to_resend)} again"
        return "cold, so your next prompt sends everything again"
    expires_at = figures.payload.cache_expires_at or figures.process.cache.expires_at
    if expires_at:
        return f"warm until {clock_time(expires_at, figures.now)}"
    return "warm"


def quota(
    windows: list[QuotaWindow], limits: list[QuotaWindow], answer: WindowAnswer | None, work_days: list[str], now: float
) -> list[RenderableType]:
    parts: list[RenderableType] = [live.quota_table([("", windows)], work_days, now)]
    parts += live.budgets([("", windows)], work_days, now)
    parts += live.model_limit_lines(limits, now)
    if answer is None:
        return parts
    use = answer.use
    parts += [Text(quota_table.heading(use), "bold"), *map(Text, quota_table.notes(answer))]
    if use.sessions:
        causes = ", ".join(f"{name} {formats.share(share)}" for name, share in quota_table.cause_shares(use)[:_CAUSES])
        parts.append(Text(quota_table.SHARES_OF, "dim"))
        parts += [quota_table.shares_table(quota_table.session_shares(use, _SESSIONS)), Text(f"Mostly: {causes}")]
    if len(use.sessions) > 1 and (sentence := quota_table.using_now(use, now)):
        parts.append(Text(sentence))
    return parts


def waiting(others: list[Snapshot]) -> list[RenderableType]:
    names = [f"{live.name(one)} ({live.status(one).plain})" for one in others if one.activity.status == WAITING]
    if not names:
        return []
    return [Text(f"Other sessions: {', '.join(names)}", live.STYLES["warning"])]


def tips(found: Explanation, answer: WindowAnswer | None) -> list[RenderableType]:
    """Return the one that saves most, as a small terminal has no room for more."""
    sentences = (answer and answer.advice) or found.advice
    return [Text(sentence) for sentence in sentences[:1]]


def as_spans(sections: list[list[RenderableType]], columns: int) -> list[list[dict[str, object]]]:
    """Return each line as the pieces of text that the plugin draws, in the client's own names for their styles."""
    parts = [part for section in filter(None, sections) for part in ("", *section)][1:]
    lines = Console(width=columns, markup=False, emoji=False, highlight=False).render_lines(Group(*parts), pad=False)
    return [list(map(_span, Segment.simplify(line))) for line in lines]


def _span(segment: Segment) -> dict[str, object]:
    span: dict[str, object] = {"text": segment.text}
    if style := segment.style:
        span |= {"bold": bool(style.bold), "dimColor": bool(style.dim)}
        span |= {"color": style.color.get_truecolor().hex} if style.color else {}
    return span
