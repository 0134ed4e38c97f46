"""From the responses of one session, whether the index or a transcript has them, to what a replay works on."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from nazar_statusline.core.context.cache import lifetime
from nazar_statusline.core.savings.history import USD, PastCompaction, Request, SessionHistory, rates_of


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
