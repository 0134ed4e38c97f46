"""Each response's cost: its share of what the client stated, or else its price.

The client states only running totals. They go on over a resume or a fork, and fall back after a kill, and nothing says
what total a process began with. So a difference counts only where both ends are surely of one running total:

- two renders of one process,
- two endings of one session, if the tokens between them are those of its responses,
- a new session's first statement, which began at 0.

Elsewhere the price stands, less any discount that an ending's own tokens and dollars show.
"""

import math
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import msgspec

from nazar_statusline.core import models, prices
from nazar_statusline.core.sharing import share_out
from nazar_statusline.core.tokens import Tokens
from nazar_statusline.ledger.rows import ENDING, RENDER, ModelTotal, Response, Statement

CLOCK_SLACK_SECONDS = 5
RENDERS_REMEMBERED = 8
ROUNDING_DOLLARS = 1e-7
_STARTING_SECONDS = 1  # a client takes at least this long to start
_ONE_GO_SECONDS = 0.015  # less than a render takes
_SAME_AMOUNT = 1e-4  # as a fraction
_SMALLEST_DISCOUNT = 0.005

totals_by_model = msgspec.json.Decoder(dict[str, ModelTotal]).decode


@dataclass
class Earlier:
    """What came before the part of a session that is being worked out. `renders` are the last few."""

    is_fork: bool = False
    first_response_at: float | None = None
    reaches: float | None = None
    renders: list[Statement] = field(default_factory=list)
    ending: Statement | None = None


def work_out_costs(responses: list[Response], statements: list[Statement], earlier: Earlier) -> None:
    """Set the derived fields of one session's responses and statements. Both lists are in the order of time."""
    for response in responses:
        response.late_output = 0
        response.work_out_price()
    for statement in statements:
        statement.has_unshared = statement.is_in_doubt = 0
        statement.unshared = statement.unshared_model = statement.turn = None
    walk = _Walk(responses, statements, earlier)
    for statement in _in_order(responses, statements):
        if statement.kind == ENDING:
            walk.take_ending(statement)
        else:
            walk.take_render(statement)


def _in_order(responses: list[Response], statements: list[Statement]) -> list[Statement]:
    """Return the renders and the endings in the order in which they were made."""
    renders = renders_among(statements)
    endings = [one for one in statements if one.kind == ENDING and one.total is not None]
    if not endings:
        return renders
    main_times = [one.time for one in responses if one.context]
    placed = [(one.time, 0.0, 0.0, one) for one in renders]
    for ending in endings:
        ending.reaches = end_of(ending, main_times, renders)
        placed.append((ending.reaches, ending.time, ending.total or 0, ending))
    return [one[-1] for one in sorted(placed, key=lambda one: one[:-1])]


def renders_among(statements: list[Statement]) -> list[Statement]:
    """Return the renders, less any opening that was written in one go with the work after it.

    Up to 0.4.0 the plugin logged a process's opening only with its first measurement, so that time says nothing.
    """
    renders = [one for one in statements if one.kind == RENDER]
    kept = [render for render, following in pairwise(renders) if not _is_a_late_opening(render, following)]
    return kept + renders[-1:]


def _is_a_late_opening(render: Statement, following: Statement) -> bool:
    is_an_opening = render.is_first and not (render.added or render.context)
    return bool(is_an_opening and following.added and following.time - render.time < _ONE_GO_SECONDS)


def end_of(ending: Statement, main_times: list[float], renders: list[Statement]) -> float:
    """Return a time just before the next process's work.

    An ending has only the time of the last record before it. Subagents and a last render can come after that.
    """
    place = bisect_right(main_times, ending.time)
    next_work = main_times[place] if place < len(main_times) else math.inf
    for place in range(bisect_right(renders, ending.time, key=lambda render: render.time), len(renders)):
        render = renders[place]
        if render.time >= next_work or _is_of_a_later_process(render, ending):
            next_work = min(next_work, render.time)
            break
    return math.nextafter(next_work, 0)


def _is_of_a_later_process(render: Statement, ending: Statement) -> bool:
    is_higher = (render.total or 0) > (ending.total or 0) + ROUNDING_DOLLARS
    if render.added is None:  # a record of version 1 does not say whether it is a first
        return is_higher
    return bool(render.is_first) and (is_higher or not render.added)


class _Walk:
    """Goes through a session's statements. Each is about the responses that no statement before it has reached."""

    def __init__(self, responses: list[Response], statements: list[Statement], earlier: Earlier) -> None:
        self._responses = responses
        self._times = [response.time for response in responses]
        self._earlier = earlier
        self._renders = deque(earlier.renders, RENDERS_REMEMBERED)
        self._highest_spent = {one.series: one.spent or 0 for one in sorted(earlier.renders, key=_spent)}
        self._ending = earlier.ending
        self._guesses = _Guesses([one for one in (earlier.ending, *statements) if one and one.kind == ENDING])
        self._reached = 0  # how many of the responses
        self._passed_over: list[Response] = []  # by the last render
        # Since the last ending.
        self._ended_at = 0
        self._stated_for: set[int] = set()
        self._stated = 0.0

    def take_render(self, render: Statement) -> None:
        waiting = self._reach_with(render)
        dollars = self._added_by(render, waiting)
        self._renders.append(render)
        if dollars is None:
            return
        if not dollars:
            if self._earlier.first_response_at is None:
                self._state(0, [], render, render.model)
            elif not render.is_first:  # it says nothing of them, and the next one will
                self._reached -= len(waiting)
                render.reaches = self._time_reached()
            return
        waiting = waiting or self._passed_over
        own = _last_turns_costing(dollars, waiting)
        self._passed_over = waiting[: len(waiting) - len(own)]
        self._state(dollars, own, render, render.model)

    def _reach_with(self, render: Statement) -> list[Response]:
        """Return the responses that wait for this render, and note the turn of the one that it came with.

        That one is known by its size, and settles the order where two times lie close together.
        """
        render.reaches = self._earlier.reaches
        if not self._responses:
            return []
        start = self._reached
        if render.is_first and not (render.added or render.context):  # what came before a process had begun
            self._reached = max(start, bisect_right(self._times, render.time - _STARTING_SECONDS))
            render.reaches = self._time_reached()
            return []
        end = max(start, bisect_right(self._times, render.time))
        nearby = range(start, bisect_right(self._times, render.time + CLOCK_SLACK_SECONDS))
        alike = [place for place in nearby if render.context and self._responses[place].context == render.context]
        if alike:
            own = min(alike, key=lambda place: abs(self._times[place] - render.time))
            ahead = (place for place in range(own + 1, end) if _came_meanwhile(self._responses[place], render))
            end = bisect_right(self._times, self._times[next(ahead, max(end, own + 1)) - 1])
            render.turn = self._responses[own].turn
        elif render.context:
            render.turn = self._turn_of_size(render.context, end)
        self._reached = end
        render.reaches = self._time_reached()
        return self._responses[start:end]

    def _time_reached(self) -> float | None:
        return self._times[self._reached - 1] if self._reached else self._earlier.reaches

    def _turn_of_size(self, context: int, end: int) -> int | None:
        """Return the turn of a response that another statement has reached already, as a second terminal's does."""
        recent = self._responses[max(0, end - RENDERS_REMEMBERED) : end]
        return next((response.turn for response in reversed(recent) if response.context == context), None)

    def _added_by(self, render: Statement, waiting: list[Response]) -> float | None:
        """Return the dollars that a render surely adds, or None if there is no telling."""
        if render.added is None:
            return _rise_of_a_bare_total(render, self._renders)
        added = self._not_yet_counted(render)
        if not render.is_first or not added or render.total is None:
            return added
        totals = [one.total for one in (*self._renders, self._ending) if one and one.total]
        if self._earlier.first_response_at is None:  # with no price to stand, it has added at least this
            return render.total - max((total for total in totals if total <= render.total), default=0)
        if not totals and self._began_at_zero(render):
            return render.total
        return None

    def _not_yet_counted(self, render: Statement) -> float:
        """Return what a render adds. A kill can keep the state from being saved, and then the next says it again."""
        added = render.added or 0
        if render.spent is None:
            return added
        start = render.spent - added
        highest = self._highest_spent.get(render.series, 0)
        self._highest_spent[render.series] = max(highest, render.spent)
        if start > highest - ROUNDING_DOLLARS:
            return added
        for other in self._renders:  # a clock that was set back also puts a lower total after a higher one
            begins_before = _spent(other) - (other.added or 0) < render.spent - ROUNDING_DOLLARS
            if other.series == render.series and begins_before:
                start = max(start, min(_spent(other), render.spent))
        return round(render.spent - start, 9)

    def _began_at_zero(self, statement: Statement) -> bool:
        """Return whether this is a total of a new session's first process."""
        first = self._earlier.first_response_at
        has_a_past = first is not None and first < (statement.began or 0) - CLOCK_SLACK_SECONDS
        return not (self._earlier.is_fork or self._ending or has_a_past)

    def _state(self, dollars: float, responses: list[Response], statement: Statement, model: str | None) -> None:
        """Share an amount among its responses. Without any it stays with the statement."""
        self._stated += dollars
        if not responses:
            statement.has_unshared = 1
            if dollars >= (statement.unshared or 0):
                statement.unshared_model = model
            is_vouched_for = statement.kind == RENDER and statement.has_unknown_model == 0
            if is_vouched_for or not self._guesses.is_guessed(model):
                statement.unshared = (statement.unshared or 0) + dollars
            return
        self._stated_for.update(response.key for response in responses)
        if not any(self._guesses.is_guessed(response.model) for response in responses):
            for response, share in zip(responses, share_out(dollars, list(map(_size, responses))), strict=True):
                response.cost = share

    def take_ending(self, ending: Statement) -> None:
        self._reached = max(self._reached, bisect_right(self._times, ending.reaches or 0))
        ending.reaches = self._time_reached()
        between = self._responses[self._ended_at : self._reached]
        unstated = [response for response in between if response.key not in self._stated_for]
        if self._is_sure(ending, between):
            _add_late_output(between, _since(self._ending, ending))
            self._share_the_rest(ending, unstated)
        else:
            _apply_discounts(unstated, totals_by_model(ending.by_model or "{}"), self._guesses)
        self._ending = ending
        self._ended_at = self._reached
        self._passed_over = []
        self._stated_for = set()
        self._stated = 0

    def _is_sure(self, ending: Statement, between: list[Response]) -> bool:
        """Return whether the rise to this ending is what was spent since the last, and note any doubt for the next."""
        previous = self._ending
        if previous is None and not self._began_at_zero(ending):
            return False
        before = previous or Statement("", 0, "", 0, ENDING, total=0, began=ending.began, tokens=0)
        rise = (ending.total or 0) - (before.total or 0)
        is_one_total = before.began == ending.began and rise >= self._stated - ROUNDING_DOLLARS
        has_every_token = True  # it lacks those of a process that was killed, or that still runs beside it
        if ending.tokens and before.tokens is not None:
            has_every_token = ending.tokens - before.tokens >= sum(response.tokens for response in between)
        ending.is_in_doubt = int(before.is_in_doubt or not (is_one_total and has_every_token))
        return not ending.is_in_doubt

    def _share_the_rest(self, ending: Statement, unstated: list[Response]) -> None:
        """Share what an ending has and no render had. If that is all of it, each model gets its own part."""
        rest = (ending.total or 0) - (self._ending.total or 0 if self._ending else 0) - self._stated
        added = _since(self._ending, ending)
        if rest <= ROUNDING_DOLLARS:
            return
        by_model = defaultdict(list)
        for response in unstated:
            by_model[models.plain_name(response.model or "")].append(response)
        # A gateway can answer with another model than was asked for. Then the names say nothing.
        if added and not self._stated and by_model.keys() <= added.keys():
            parts = share_out(rest, [total.dollars for total in added.values()])
            for name, dollars in zip(added, parts, strict=True):
                self._state(dollars, by_model[name], ending, name)
        elif not any(map(self._guesses.is_guessed, added)):
            self._state(rest, unstated, ending, ending.model)


def _came_meanwhile(response: Response, render: Statement) -> bool:
    """Return whether this later response of the main conversation came while the payload was being drawn."""
    return bool(response.context) and response.time > render.time - CLOCK_SLACK_SECONDS


def _spent(render: Statement) -> float:
    return render.spent or 0


def _rise_of_a_bare_total(render: Statement, earlier: Iterable[Statement]) -> float | None:
    """Return what a record of version 1 adds. It has only the client's total, whichever process sent it."""
    if render.total is None:
        return None
    totals = [one.total for one in earlier if one.total is not None]
    if not totals:  # before a first response, or with the earlier turns deleted, it was spent some other time
        return render.total if render.context is not None and render.turn_number <= 1 else 0
    highest = totals[0]
    for total in totals[1:]:
        highest = total if total < highest / 2 else max(total, highest)
    if render.total < highest / 2:  # it counts from 0 again; a smaller dip is a late render
        return render.total
    return max(0, render.total - highest)


def _last_turns_costing(dollars: float, waiting: list[Response]) -> list[Response]:
    """Return the responses that a render paid for.

    That is all that wait, unless the amount is exactly the price of their last turns: then another process made the
    rest.
    """
    price = 0.0
    for place in range(len(waiting) - 1, 0, -1):
        price += waiting[place].price or 0
        if waiting[place].turn != waiting[place - 1].turn and math.isclose(price, dollars, rel_tol=_SAME_AMOUNT):
            return waiting[place:]
    return waiting


def _size(response: Response) -> float:
    """Return the price, or for a model that the table lacks a rough one to share by."""
    if response.price is not None:
        return response.price
    return prices.rough_price(response.model, Tokens(response.input, response.output, response.written, response.read))


def _by_plain_name(by_model: dict[str, ModelTotal], sign: int = 1) -> Iterator[tuple[str, float, int]]:
    return ((models.plain_name(name), sign * one.dollars, sign * one.output) for name, one in by_model.items())


def _since(previous: Statement | None, ending: Statement) -> dict[str, ModelTotal]:
    """Return the dollars and the output that each model has gained from one ending to the next."""
    before = totals_by_model((previous and previous.by_model) or "{}")
    gained: dict[str, ModelTotal] = defaultdict(lambda: ModelTotal(0))
    for name, dollars, output in (
        *_by_plain_name(totals_by_model(ending.by_model or "{}")),
        *_by_plain_name(before, -1),
    ):
        gained[name].dollars += dollars
        gained[name].output += output
    return {name: total for name, total in gained.items() if total.dollars > ROUNDING_DOLLARS}


def _add_late_output(responses: list[Response], added: dict[str, ModelTotal]) -> None:
    """Give the output that an ending has, and the records lack, to those that were never finished."""
    for name, total in added.items():
        own = [response for response in responses if models.plain_name(response.model or "") == name]
        unfinished = [response for response in own if not response.is_final]
        missing = total.output - sum(response.output for response in own)
        for place, response in enumerate(unfinished if missing > 0 else ()):
            response.late_output = (missing + place) // len(unfinished)
            response.weight += prices.weight(response.model, 0, output=response.late_output)


def _apply_discounts(responses: list[Response], by_model: dict[str, ModelTotal], guesses: "_Guesses") -> None:
    """Price responses at the rate that an ending's tokens and dollars imply.

    A rate above the table's is not taken: an ending does not say which of its tokens had a surcharge.
    """
    stated: dict[str, float] = defaultdict(float)
    listed: dict[str, float] = defaultdict(float)
    for model, total in by_model.items():
        name = models.plain_name(model)
        rate = prices.usual_rate(model)
        stated[name] += total.dollars
        listed[name] += prices.rough_price(model, Tokens(total.input, total.output, total.written, total.read))
        listed[name] += total.written_for_an_hour * (rate.written_for_an_hour - rate.written) / 1e6
    for response in responses:
        name = models.plain_name(response.model or "")
        if listed.get(name) and not guesses.is_guessed(name):
            implied = stated[name] / listed[name]
            if response.price is None or implied < 1 - _SMALLEST_DISCOUNT:
                response.cost = implied * _size(response)


class _Guesses:
    """Which models the client has priced as another, since it does not know them."""

    def __init__(self, endings: list[Statement]) -> None:
        self._guessed: set[str] = set()
        self._vouched_for: set[str] = set()
        self._answers: dict[str, bool] = {}
        for ending in endings:
            names = set(map(models.plain_name, totals_by_model(ending.by_model or "{}")))
            if ending.has_unknown_model:  # it does not say which, and an old client does not know a new model
                known = {name for name in names if models.is_claude(name) and prices.rates_of(name)}
                self._guessed |= names - known or names
            elif ending.has_unknown_model is not None:
                self._vouched_for |= names

    def is_guessed(self, model: str | None) -> bool:
        if model and model not in self._answers:
            name = models.plain_name(model)
            self._answers[model] = name in self._guessed or not (models.is_claude(name) or name in self._vouched_for)
        return self._answers.get(model or "", False)
