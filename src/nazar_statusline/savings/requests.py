"""What a replay works on: each session's requests, and what a token of each kind is charged at."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from nazar_statusline.core import prices
from nazar_statusline.core.context.cache import lifetime
from nazar_statusline.core.price_table import Rate

QUOTA = "quota"
USD = "usd"
_MILLION = 1_000_000
_LARGEST_USUAL_START = 50_000  # a larger first request has brought a conversation along, as after a fork


class Rates(NamedTuple):
    """What one token is charged: one that is sent fresh, one that is read from the cache, and one of output."""

    fresh: float
    read: float
    output: float

    def use_of(self, fresh: int, read: int, output: int) -> float:
        return fresh * self.fresh + read * self.read + output * self.output


@cache
def rates_of(basis: str, model: str | None, is_for_an_hour: bool) -> Rates:
    return rates_at(basis, prices.usual_rate(model), is_for_an_hour)


@cache
def rates_at(basis: str, rate: Rate, is_for_an_hour: bool) -> Rates:
    if basis == QUOTA:
        fresh = rate.input / _MILLION
        return Rates(fresh, prices.READ_WEIGHT * fresh, prices.OUTPUT_WEIGHT * fresh)
    written = rate.written_for_an_hour if is_for_an_hour else rate.written
    return Rates(written / _MILLION, rate.read / _MILLION, rate.output / _MILLION)


class PastCompaction(NamedTuple):
    is_automatic: bool
    tokens_before: int
    is_cold: bool


@dataclass(slots=True)
class Request:
    """One past request.

    `use` is what it really took. `context` is 0 outside the main conversation, and `lost` is a rebuild's tokens.
    """

    time: float
    model: str | None
    rates: Rates
    use: float
    fresh: int
    read: int
    output: int
    context: int
    lost: int = 0
    is_cold_prompt: bool = False  # the first of a turn, after the cache had expired
    is_for_an_hour: bool = False
    is_a_forks: bool = False  # a fork stays on its parent's model
    after_compaction: PastCompaction | None = None

    def use_on(self, model: str, basis: str) -> float:
        """Return what the same tokens take on another model, at its price for a prompt of this size."""
        rates = rates_at(basis, prices.rate_for(model, self.fresh + self.read), self.is_for_an_hour)
        return rates.use_of(self.fresh, self.read, self.output)


@dataclass
class SessionHistory:
    """The requests of one session.

    `start` is the tokens that each of its contexts begins with, and `optional_start` those that could go. A replay
    multiplies what the two kinds of request use by their scales, which are 1 unless the meter has measured them.
    """

    main: list[Request] = field(default_factory=list)
    of_subagents: list[Request] = field(default_factory=list)
    other_use: float = 0  # what no replay changes
    advisor_use: float = 0  # a part of that
    optional_start: int = 0
    main_scale: float = 1
    subagent_scale: float = 1

    @property
    def start(self) -> int:
        first = self.main[0].context if self.main else 0
        return min(first, _LARGEST_USUAL_START + self.optional_start)

    @property
    def peak(self) -> int:
        return max((request.context for request in self.main), default=0)


class PastResponse(NamedTuple):
    time: float
    model: str | None
    is_subagents: bool
    context: int | None
    input: int
    written: int
    written_for_an_hour: int
    read: int
    output: int
    lost: int | None
    is_cold_prompt: bool
    price: float | None
    agent_type: str | None
    is_advisors: bool


class CompactionRecord(NamedTuple):
    time: float
    is_automatic: bool
    tokens_before: int | None


def session_history(
    responses: Iterable[PastResponse], compactions: list[CompactionRecord], basis: str, optional_start: int = 0
) -> SessionHistory:
    """Build what a replay works on. Both lists are in the order of time."""
    session = SessionHistory(optional_start=optional_start)
    cache_lifetime = lifetime(is_for_an_hour=False)
    expiries = []  # of the cache, after each request of the main conversation
    for response in responses:
        fresh = response.input + response.written
        rates = rates_of(basis, response.model, response.written_for_an_hour > 0)
        use = rates.use_of(fresh, response.read, response.output)
        if basis == USD and response.price is not None:
            use = response.price
        request = Request(
            response.time,
            response.model,
            rates,
            use,
            fresh,
            response.read,
            response.output,
            response.context or 0,
            min(response.lost or 0, fresh),
            bool(response.is_cold_prompt),
            is_for_an_hour=response.written_for_an_hour > 0,
            is_a_forks=response.agent_type == "fork",
        )
        if response.is_subagents:
            session.of_subagents.append(request)
        elif response.context:
            session.main.append(request)
            if response.written:
                cache_lifetime = lifetime(response.written_for_an_hour > 0)
            expiries.append(response.time + cache_lifetime)
        else:
            session.other_use += use
            session.advisor_use += use if response.is_advisors else 0
    _mark_compactions(session.main, expiries, compactions)
    return session


def _mark_compactions(main: list[Request], expiries: list[float], compactions: list[CompactionRecord]) -> None:
    for record in compactions:
        place = bisect_right(main, record.time, key=lambda request: request.time)
        if place and main[place - 1].time == record.time and _has_shrunk(main, place - 1):
            place -= 1  # times that are equal say nothing of the order
        if 0 < place < len(main):
            previous = main[place - 1]
            is_cold = record.time > expiries[place - 1]
            size = record.tokens_before or previous.context
            main[place].after_compaction = PastCompaction(record.is_automatic, size, is_cold)


def _has_shrunk(main: list[Request], place: int) -> bool:
    return place > 0 and main[place].context < main[place - 1].context
