"""What a response costs at list prices, and what it weighs against the quota. These are two different measures."""

from functools import cache
from typing import Protocol

from nazar_statusline.core import models
from nazar_statusline.core.price_table import FAST_MODE_FACTORS, RATES, US_ONLY_FACTOR, WEB_SEARCH_DOLLARS, Rate
from nazar_statusline.core.tokens import Tokens

# The quota's formula is not published. These were fitted on readings of the real meter: see docs/quota.md.
# Input, and a write of either lifetime, weigh 1.
READ_WEIGHT = 0.01
OUTPUT_WEIGHT = 5

_MILLION = 1_000_000
_FAMILY_BELOW = {"fable": "opus", "mythos": "opus", "opus": "sonnet", "sonnet": "haiku"}


class Charged(Protocol):
    """All that the price of a response depends on."""

    time: float
    model: str | None
    input: int
    output: int
    written: int
    written_for_an_hour: int
    read: int
    web_searches: int
    is_fast: int
    is_us_only: int


def price(response: Charged) -> float | None:
    """Return the dollars that the response costs by the table, or None for a model that it lacks."""
    rates = rates_of(response.model)
    if not rates:
        return None
    sent = response.input + response.written + response.read
    rate = rates[0]
    for later in rates[1:]:
        if response.time >= later.since and sent > later.above:
            rate = later
    dollars = (
        response.input * rate.input
        + response.output * rate.output
        + (response.written - response.written_for_an_hour) * rate.written
        + response.written_for_an_hour * rate.written_for_an_hour
        + response.read * rate.read
    ) / _MILLION
    if response.is_fast:
        dollars *= FAST_MODE_FACTORS.get(models.plain_name(response.model or ""), 1)
    if response.is_us_only:
        dollars *= US_ONLY_FACTOR
    return dollars + response.web_searches * WEB_SEARCH_DOLLARS


def rough_price(model: str | None, tokens: Tokens) -> float:
    """Return a price to share a stated amount by, for a model that the table lacks. It is never shown as a cost."""
    rate = usual_rate(model)
    fresh = tokens.input * rate.input + tokens.written * rate.written
    return (fresh + tokens.output * rate.output + tokens.read * rate.read) / _MILLION


def weight(model: str | None, fresh: float, read: float = 0, output: float = 0) -> float:
    """Return what tokens weigh against the quota. `fresh` are those that were sent and not read from the cache."""
    return (fresh + READ_WEIGHT * read + OUTPUT_WEIGHT * output) * usual_rate(model).input / _MILLION


def rate_for(model: str | None, sent: int) -> Rate:
    """Return today's rate for a prompt of so many tokens."""
    longer = [rate for rate in rates_of(model) if 0 < rate.above < sent]
    return longer[-1] if longer else usual_rate(model)


def next_cheaper(model: str | None) -> str | None:
    """Return the newest model of the family below, or None if there is none."""
    family = next((name for name in _FAMILY_BELOW if name in (model or "").lower()), None)
    return _newest_of(_FAMILY_BELOW[family]) if family else None


@cache
def _newest_of(family: str) -> str:
    return max(name for name in RATES if name.startswith(f"claude-{family}"))


@cache
def rates_of(model: str | None) -> list[Rate]:
    return RATES.get(models.plain_name(model or ""), [])


@cache
def usual_rate(model: str | None) -> Rate:
    """Return today's rate for a short prompt. A model that the table lacks gets that of its family's newest."""
    rates = rates_of(model)
    if not rates:
        family = next((name for name in models.FAMILIES if name in (model or "").lower()), "sonnet")
        rates = RATES[_newest_of(family)]
    return [rate for rate in rates if not rate.above][-1]
