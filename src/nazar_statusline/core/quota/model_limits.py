"""One model's own week, and the models that a plan does not include. No payload tells of either."""

from __future__ import annotations

from nazar_statusline.core import formats, quota
from nazar_statusline.core.quota import QuotaWindow

NEAR_PERCENT = 70
_REFUSED_FOR = {"seven_day_overage_included": "Fable", "seven_day_opus": "Opus", "seven_day_sonnet": "Sonnet"}
_MOST_LIMITS = 8


def from_refusals(refusals: list[QuotaWindow]) -> list[QuotaWindow]:
    """Return those that were at a model's limit, under that model's name."""
    of_models = (refusal for refusal in refusals if refusal.name in _REFUSED_FOR)
    return [QuotaWindow(_REFUSED_FOR[one.name], 100, one.resets_at, one.observed_at) for one in of_models]


def latest(limits: list[QuotaWindow], now: float) -> list[QuotaWindow]:
    """Return each model's newest reading of a week that still runs."""
    running = sorted(quota.current(limits, now), key=lambda limit: limit.observed_at)
    by_model = {_family(limit): limit for limit in running}
    return [by_model[name] for name in sorted(by_model)][:_MOST_LIMITS]


def _family(limit: QuotaWindow) -> str:
    return limit.name.lower().removeprefix("claude ").partition(" ")[0]


def is_for(limit: QuotaWindow, model: str | None) -> bool:
    return _family(limit) in (model or "").lower()


def outside_the_plan(organization: str | None, seat: str | None) -> list[str]:
    """Return the families of models for which this plan pays with credits (Anthropic's support article 15424964)."""
    if organization == "claude_pro" or "standard" in (seat or ""):
        return ["fable"]
    return []


def age(limit: QuotaWindow, now: float) -> str:
    seconds = limit.age(now)
    if seconds is None:
        return "age unknown"
    return f"{formats.duration(seconds)} ago"
