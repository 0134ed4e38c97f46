"""What the client said that a session had cost, and which responses each of those statements is about.

Our log has a statement for each render, and a transcript one for each ending. Both are running totals of a process,
which go on over a resume and a fork, and start again from an earlier total after a kill.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_ROUNDING_DOLLARS = 1e-7
_CLOCK_SLACK_SECONDS = 5


class Entry(NamedTuple):
    """A response, as far as its cost goes. `size` is its price, or a rough one if the table lacks its model."""

    row_id: int
    time: float
    model: str | None
    context: int | None
    tokens: int
    price: float | None
    size: float
    cost: float | None


class Logged(NamedTuple):
    """A statement of our log. `began` is the earliest that its process can have started."""

    time: float
    model: str | None
    added: float
    total: float | None
    context: int | None
    is_first: bool
    began: float | None


class Ending(NamedTuple):
    """A transcript's statement. `started` is the same in all whose total runs on from one to the next."""

    after: float
    started: float
    total: float
    by_model: dict[str, float]
    tokens: int | None
    has_unknown_model: bool | None


@dataclass
class Past:
    """What a fork may have begun with: its relatives' endings, and what its parent had cost by then."""

    endings: list[Ending] = field(default_factory=list)
    totals: list[float] = field(default_factory=list)


class Addition(NamedTuple):
    """What was added between two statements, and the responses between them."""

    time: float
    dollars: float
    model: str | None
    by_model: dict[str, float]
    entries: list[Entry]


class Chain:
    """One session's responses and statements, walked through together in the order of time."""

    def __init__(self, entries: list[Entry], logged: list[Logged], endings: list[Ending], past: Past) -> None:
        self._entries = entries
        self._times = [entry.time for entry in entries]
        self._main_times = [entry.time for entry in entries if entry.context]
        self._logged = logged
        self._endings = endings
        self._past = past
        self._taken = 0
        self._logged_totals: list[float] = []
        self._earlier_endings: list[Ending] = []
        self._resumed_at = 0.0

    def additions(self) -> Iterator[Addition]:
        timed: list[tuple[float, Logged | Ending]] = [(one.time, one) for one in self._logged]
        timed += [(self._end_of(one), one) for one in self._endings]
        for until, statement in sorted(timed, key=lambda pair: pair[0]):
            if isinstance(statement, Ending):
                yield from self._add_ending(statement, until)
                self._earlier_endings.append(statement)
            else:
                yield from self._add_logged(statement)
                if statement.total is not None:
                    self._logged_totals.append(statement.total)

    def _end_of(self, ending: Ending) -> float:
        """Return a time just before the next process's work. An ending has none, and subagents can outlast `after`."""
        place = bisect_right(self._main_times, ending.after)
        later_work = self._main_times[place : place + 1]
        for one in self._logged:
            if one.time > ending.after and (one.total or 0) > ending.total + _ROUNDING_DOLLARS:
                later_work.append(one.time)
                break
        return math.nextafter(min(later_work, default=math.inf), 0)

    def _waiting(self, until: float) -> list[Entry]:
        return self._entries[self._taken : bisect_right(self._times, until)]

    def _add_logged(self, statement: Logged) -> Iterator[Addition]:
        if not statement.added:
            if statement.is_first:
                self._resumed_at = math.floor(statement.time)
            if not self._entries:
                yield Addition(statement.time, 0, statement.model, {}, [])
            return
        waiting, its_response = self._up_to_its_response(statement)
        self._taken += len(waiting)
        dollars = statement.added
        moment = statement.time
        begin = self._resumed_at
        if statement.is_first and statement.total is not None:
            begin = statement.began or 0
            dollars = statement.total - self._total_before_first(statement.total, waiting)
            if not self._entries and not self._logged_totals:  # all that is known is that it was spent since then
                moment = statement.began or moment
        self._resumed_at = 0
        if its_response:
            begin = min(begin, its_response.time)
        yield Addition(moment, dollars, statement.model, {}, _paid_for(waiting, _since(waiting, begin), dollars))

    def _up_to_its_response(self, statement: Logged) -> tuple[list[Entry], Entry | None]:
        """Return the responses that a statement can be about, and among them the one that its payload came with.

        That one is known by its size, and settles the order where two times lie close together.
        """
        nearby = self._waiting(statement.time + _CLOCK_SLACK_SECONDS)
        alike = [entry for entry in nearby if statement.context and entry.context == statement.context]
        if not alike:
            return self._waiting(statement.time), None
        its_response = min(alike, key=lambda entry: abs(entry.time - statement.time))
        until = max(statement.time, its_response.time)
        end = nearby.index(its_response) + 1
        while end < len(nearby) and nearby[end].time <= until and not self._is_ahead(nearby[end], statement):
            end += 1
        return nearby[:end], its_response

    @staticmethod
    def _is_ahead(entry: Entry, statement: Logged) -> bool:
        """Return whether a later response of the main conversation came while the payload was being drawn."""
        return bool(entry.context) and entry.time > statement.time - _CLOCK_SLACK_SECONDS

    def _total_before_first(self, total: float, waiting: list[Entry]) -> float:
        """Return what had been counted of a process's total before we first saw that process."""
        ended = [one.total for one in self._earlier_endings]
        candidates = [_highest(self._logged_totals, total), _highest(ended, total), 0]
        candidates += [*self._past.totals, _highest([one.total for one in self._past.endings], total)]
        return _most_likely(candidates, total, waiting)

    def _add_ending(self, ending: Ending, until: float) -> Iterator[Addition]:
        waiting = self._waiting(until)
        previous = self._ending_before(ending)
        logged = _highest(self._logged_totals, ending.total)
        if previous:
            candidates = [previous.total, max(previous.total, logged)]
        else:
            candidates = [0, logged, *self._past.totals]
        before = _most_likely(candidates, ending.total, waiting)
        dollars = ending.total - before
        if dollars <= _ROUNDING_DOLLARS:
            return
        self._taken += len(waiting)
        own = _since(waiting, ending.started - _CLOCK_SLACK_SECONDS)
        by_model = {}
        if before == (previous.total if previous else 0):
            by_model = _added_by_model(ending, previous)
            own = _within_tokens(own, (ending.tokens or 0) - ((previous and previous.tokens) or 0))
        dearest = max(ending.by_model, key=ending.by_model.__getitem__, default=None)
        yield Addition(ending.after, dollars, dearest, by_model, _paid_for(waiting, own, dollars))

    def _ending_before(self, ending: Ending) -> Ending | None:
        """Return the ending whose total this one ran on from: the session's own, or else a relative's."""
        for endings in (self._earlier_endings, self._past.endings):
            chain = [one for one in endings if one.started == ending.started and one.total <= ending.total]
            if chain:
                return max(chain, key=lambda one: one.total)
        return None


def _highest(totals: list[float], limit: float) -> float:
    return max((total for total in totals if total <= limit + _ROUNDING_DOLLARS), default=0)


def _price(entries: list[Entry]) -> float:
    return sum(entry.price or 0 for entry in entries)


def _most_likely(candidates: list[float], total: float, waiting: list[Entry]) -> float:
    """Return the total that a process most likely started from: the one that leaves about the responses' price."""
    price = _price(waiting)
    possible = [min(before, total) for before in candidates if before <= total + _ROUNDING_DOLLARS]
    return min(possible, key=lambda before: abs(total - before - price))


def _since(entries: list[Entry], begin: float) -> list[Entry]:
    return [entry for entry in entries if entry.time >= begin]


def _within_tokens(entries: list[Entry], tokens: int) -> list[Entry]:
    """Return the latest responses that have no more than so many tokens together, or all if there are none."""
    start = len(entries)
    while start and entries[start - 1].tokens <= tokens:
        start -= 1
        tokens -= entries[start].tokens
    return entries[start:] or entries


def _paid_for(waiting: list[Entry], own: list[Entry], dollars: float) -> list[Entry]:
    """Return the responses that an amount paid for: all that wait, or only those that seem to be the process's `own`.

    A process that is killed states nothing, so its responses keep their price. They are only taken to be another's
    if the amount says so too.
    """
    error_with_all = abs(_price(waiting) - dollars)
    error_with_own = abs(_price(own) - dollars)
    if error_with_own < error_with_all or (own and not _price(waiting)):
        return own
    return waiting


def _added_by_model(ending: Ending, previous: Ending | None) -> dict[str, float]:
    before = previous.by_model if previous else {}
    added = {model: dollars - before.get(model, 0) for model, dollars in ending.by_model.items()}
    return {model: dollars for model, dollars in added.items() if dollars > _ROUNDING_DOLLARS}
