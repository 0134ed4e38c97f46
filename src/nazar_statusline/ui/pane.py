"""`/nazar`: the figures of `explain` and `explain --quota`, on one screen inside the client."""

from rich.console import Console, Group, RenderableType
from rich.segment import Segment
from rich.text import Text

from nazar_statusline.api import Explanation
from nazar_statusline.api.quota import advice_on
from nazar_statusline.client.session_registry import WAITING
from nazar_statusline.core import advice, formats
from nazar_statusline.core.figures import Figures
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.history.queries.quota_use import QuotaUse
from nazar_statusline.line.segments.quota import clock_time
from nazar_statusline.sessions.snapshots import Snapshot
from nazar_statusline.ui.tables import explanation, live
from nazar_statusline.ui.tables import quota as quota_table

_SOURCES, _SESSIONS, _CAUSES = 4, 2, 3
_WIDE_COLUMNS = 72


def context(found: Explanation, figures: Figures | None, columns: int) -> list[RenderableType]:
    if not found.tokens:
        return [Text(explanation.NOTHING)]
    sources = explanation.sources(found, 12, _SOURCES, with_meanings=columns >= _WIDE_COLUMNS, with_parts=False)
    heaviest = [Text("Heaviest result: ") + line for line in explanation.heaviest(found, 1, columns - 42)]
    return [Text(explanation.fill(found), "bold"), sources, *heaviest, Text(f"Cache: {_cache(figures)}")]


def _cache(figures: Figures | None) -> str:
    if figures is None or figures.is_cache_warm is None:
        return "unknown until the next response"
    if not figures.is_cache_warm:
        return f"cold: ~{formats.count(figures.tokens_to_resend)} to resend" if figures.tokens_to_resend else "cold"
    expires_at = figures.payload.cache_expires_at or figures.process.cache.expires_at
    return f"warm until {clock_time(expires_at, figures.now)}" if expires_at else "warm"


def quota(windows: list[QuotaWindow], use: QuotaUse | None, now: float) -> list[RenderableType]:
    parts: list[RenderableType] = [live.quota_table([("", windows)], now)]
    if use:
        parts += [Text.assemble((quota_table.heading(use), "bold"), " Shares are estimates.")]
        parts += [Text(sentence) for sentence in [quota_table.elsewhere(use)] if sentence]
    if use and use.sessions:
        shares = quota_table.session_shares(use, _SESSIONS)
        causes = ", ".join(f"{name} {formats.share(share)}" for name, share in quota_table.cause_shares(use)[:_CAUSES])
        parts += [quota_table.shares_table(shares), Text(f"Mostly: {causes}")]
    return parts


def waiting(others: list[Snapshot]) -> list[RenderableType]:
    names = [f"{live.name(one)} ({live.status(one).plain})" for one in others if one.activity.status == WAITING]
    return [Text(f"Other sessions: {', '.join(names)}", live.STYLES["warning"])] if names else []


def tips(found: Explanation, use: QuotaUse | None) -> list[RenderableType]:
    return [Text(sentence) for sentence in advice.chosen(*((advice_on(use) if use else ()) or found.advice))]


def as_spans(sections: list[list[RenderableType]], columns: int) -> list[list[dict[str, object]]]:
    """Each line as the pieces of text that the plugin draws, in the client's own names for their styles."""
    parts = [part for section in filter(None, sections) for part in ("", *section)][1:]
    lines = Console(width=columns, markup=False, emoji=False, highlight=False).render_lines(Group(*parts), pad=False)
    return [list(map(_span, Segment.simplify(line))) for line in lines]


def _span(segment: Segment) -> dict[str, object]:
    span: dict[str, object] = {"text": segment.text}
    if style := segment.style:
        span |= {"bold": bool(style.bold), "dimColor": bool(style.dim)}
        span |= {"color": style.color.get_truecolor().hex} if style.color else {}
    return span
