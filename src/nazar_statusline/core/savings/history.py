"""What a replay works on: each session's requests, and what a token of each kind is charged at."""

from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from nazar_statusline.core import prices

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
    if basis == QUOTA:
        return Rates(prices.weight(model, 1), prices.weight(model, 0, read=1), prices.weight(model, 0, output=1))
    rate = prices.usual_rate(model)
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
    after_compaction: PastCompaction | None = None


@dataclass
class SessionHistory:
    """The requests of one session.

    `start` is the tokens that each of its contexts begins with, and `optional_start` those that could go. A replay
    multiplies what the two kinds of request use by their scales, which are 1 unless the meter has measured them.
    """

    main: list[Request] = field(default_factory=list)
    of_subagents: list[Request] = field(default_factory=list)
    other_use: float = 0  # what no option changes, such as the advisor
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
