"""The work that drew on one window of the quota, and apart from it the work that something else paid for."""

import math
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

from nazar_statusline.core import prices, quota
from nazar_statusline.core.context import cache as prompt_cache
from nazar_statusline.core.context import compaction
from nazar_statusline.core.quota.meter import Meter
from nazar_statusline.core.quota.payer import CREDITS, FAST_MODE, LOGIN, paid_otherwise
from nazar_statusline.core.quota.stretches import Reading
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.quota_windows import TIMED_WINDOWS, PastWindow, windows_in
from nazar_statusline.history.queries.scope import IN_THE_PERIOD, OF_THE_ACCOUNT, Scope, outside_the_plans

_CLOCK_SLACK_SECONDS = 1
_RENDER_DELAY_SECONDS = 2  # a quick tool can end before the reading of the response that called it is logged


@dataclass(slots=True)
class Work:
    """A response. With no `key` it is a compaction's own request, or a cost of a session that has no transcript."""

    time: float
    session: str
    machine: str
    turn: int | None
    key: int | None
    model: str | None
    weight: float
    cost: float | None
    credential: str | None
    is_fast: bool
    requested_at: float | None = None
    is_compaction: bool = False

    def began_after(self, moment: float) -> bool:
        """Return whether its request went out after that moment. One that was under way by then has drawn before."""
        if self.time <= moment + _CLOCK_SLACK_SECONDS:
            return False
        if self.requested_at is None or self.time - self.requested_at > quota.LONGEST_RESPONSE_SECONDS:
            return True  # as when it was held, or sent again
        return self.requested_at > moment - _RENDER_DELAY_SECONDS


class WindowWork:
    """The work in one window, sorted by who paid.

    `counted` is in the order of time. `apart` has dollars by reason, or None where no price is known.
    """

    def __init__(self, database: Database, window: PastWindow) -> None:
        self._database = database
        self.window = window
        self.start = self._start()
        self._period = {"since": self.start, "until": window.end, "account": window.account}
        self._logins = self._logins_by_session()
        self.counted: list[Work] = []
        self.apart: dict[str, float | None] = {}
        self.on_credits: list[Work] = []
        self._sort_out(sorted(self._responses() + self._compactions(), key=lambda work: work.time))
        self.meter = self._meter()

    def _start(self) -> float:
        """Return when the window's work begins.

        After a fall, the window begins with the response that brought the lower figure.
        """
        window = self.window
        if window.fell_after is None:
            return window.start
        period = {"since": window.fell_after + _CLOCK_SLACK_SECONDS, "until": math.nextafter(window.start, math.inf)}
        query = f"SELECT max(time) FROM responses WHERE {IN_THE_PERIOD}"
        return float(self._database.execute(query, period).fetchone()[0] or window.start)

    def _responses(self) -> list[Work]:
        rows = self._database.execute(
            f"""SELECT time, session, machine, turn, key, model, weight, cost, credential, is_fast, requested_at
            FROM responses WHERE {OF_THE_ACCOUNT}
            UNION ALL SELECT time, session, machine, NULL, NULL, unshared_model, 0, unshared, (
                SELECT credential FROM responses WHERE session = statements.session AND time <= statements.time
                ORDER BY time DESC
            ), 0, NULL FROM statements WHERE {OF_THE_ACCOUNT} AND has_unshared""",
            self._period,
        )
        return [Work(*row) for row in rows]

    def _compactions(self) -> list[Work]:
        """Estimate the compactions' own requests, which send the whole context and are in no transcript."""
        query = f"SELECT time, session, before FROM compactions WHERE {OF_THE_ACCOUNT} AND before"
        rows = self._database.execute(query, self._period)
        return list(filter(None, (compaction_request(self._database, *row) for row in rows.fetchall())))

    def _logins_by_session(self) -> dict[str, list[tuple[float, bool]]]:
        """Return the readings of each session that heard of an overlapping window, and whether each is of this one."""
        if self.window.resets_at is None or self.window.name not in TIMED_WINDOWS:
            return {}
        reset = f"{self.window.name}_reset"
        rows = self._database.execute(
            f"""SELECT session, time, {reset} FROM statements
            WHERE {OF_THE_ACCOUNT} AND {reset} > time AND abs({reset} - :reset) > {quota.SAME_RESET_SECONDS}""",
            self._period | {"reset": self.window.resets_at},
        )
        heard: dict[str, list[tuple[float, bool]]] = defaultdict(list)
        for session, moment, _ in rows:
            heard[session].append((moment, False))
        for reading in self.window.readings if heard else ():
            if reading.session in heard:
                heard[reading.session].append((reading.time, True))
        return {session: sorted(readings) for session, readings in heard.items()}

    def _is_of_another_login(self, work: Work) -> bool:
        """Return whether this work drew on another login's window.

        The reading that came with a response, or else the session's last, says whose window it drew on.
        """
        readings = self._logins.get(work.session)
        if not readings:
            return False
        place = min(bisect_left(readings, (work.time, False)), len(readings) - 1)
        _, is_of_this_window = readings[place]
        return not is_of_this_window

    def _times_used_up(self) -> list[tuple[float, float]]:
        """Return from when until when credits paid: while this window, or its login's other one, was used up."""
        window = self.window
        spans = [] if window.full_at is None else [(window.full_at, math.inf)]
        own_sessions = {reading.session for reading in window.readings}
        for name in (name for name in TIMED_WINDOWS if name != window.name):
            period = self._period | {"since": self.start - (quota.length(name) or 0)}
            query = f"SELECT 1 FROM statements INDEXED BY {name}_used_up WHERE {OF_THE_ACCOUNT} AND {name} >= 100"
            if self._database.execute(query, period).fetchone():
                for other in windows_in(self._database, Scope(self.start, window.end, window.account), name):
                    is_its_logins = any(reading.session in own_sessions for reading in other.readings)
                    if other.full_at is not None and (is_its_logins or not self._logins):
                        freed_at = other.since_last_fall().fell_after or 0
                        spans.append((other.full_at, freed_at if freed_at >= other.full_at else other.end))
        return spans

    def _sort_out(self, all_work: list[Work]) -> None:
        used_up = self._times_used_up()
        transcribed = {work.session for work in all_work if work.key is not None}
        only_logged = {reading.session for reading in self.window.readings} - transcribed
        outside_the_plan = outside_the_plans(self._database)[self.window.account]
        for work in all_work:
            reason = paid_otherwise(work.credential, work.model, work.is_fast, outside_the_plan)
            if reason in (None, FAST_MODE) and self._is_of_another_login(work):
                reason = LOGIN
            elif reason is None and used_up and any(work.began_after(at) and work.time < end for at, end in used_up):
                reason = CREDITS
            if reason:
                self._set_apart(reason, work)
            elif work.key is not None or work.is_compaction or work.session in only_logged:
                self.counted.append(work)

    def _set_apart(self, reason: str, work: Work) -> None:
        if reason == CREDITS:
            self.on_credits.append(work)
        if work.cost is not None:
            self.apart[reason] = (self.apart.get(reason) or 0) + work.cost
        elif not work.is_compaction:
            self.apart.setdefault(reason, None)

    def _meter(self) -> Meter:
        untimed = self._weigh_costs_without_a_transcript()
        readings = self.window.readings
        origin = Reading(math.nextafter(self.start, 0), 0)
        if self.window.fell_after is not None:
            origin, *readings = readings
        if (full_at := self.window.full_at) is not None:
            readings = [reading for reading in readings if reading.time <= full_at]
        times = [work.time for work in self.counted]
        return Meter(origin, readings, times, [work.weight for work in self.counted], untimed)

    def _weigh_costs_without_a_transcript(self) -> list[int]:
        """Give them the weight that a dollar has in the others. Returns the place of each session's first."""
        only_costs = [place for place, one in enumerate(self.counted) if one.key is None and not one.is_compaction]
        if not only_costs:
            return []
        priced = [work for work in self.counted if work.key is not None and work.cost]
        weight_a_dollar = 1.0
        if priced:
            weight_a_dollar = sum(work.weight for work in priced) / sum(work.cost or 0 for work in priced)
        first_places: dict[str, int] = {}
        for place in only_costs:
            work = self.counted[place]
            work.weight = weight_a_dollar * (work.cost or 0)
            first_places.setdefault(work.session, place)
        return list(first_places.values())


def compaction_request(database: Database, moment: float, session: str, context: int) -> Work | None:
    """Return the estimated request of a compaction, which is dear if the cache had expired."""
    earlier = "FROM responses WHERE session = ? AND time <= ? AND context"
    query = f"SELECT time, machine, turn, model, credential, is_fast {earlier} ORDER BY time DESC LIMIT 1"
    last = database.execute(query, [session, moment]).fetchone()
    if last is None:
        return None
    last_time, machine, turn, model, credential, is_fast = last
    query = f"SELECT written_for_an_hour > 0 {earlier} AND written ORDER BY time DESC LIMIT 1"
    (is_for_an_hour,) = database.execute(query, [session, moment]).fetchone() or (False,)
    is_cold = moment - last_time > prompt_cache.lifetime(is_for_an_hour)
    tokens = compaction.request_tokens(context, is_cold)
    weight = prices.weight(model, tokens.input, tokens.read, tokens.output)
    return Work(moment, session, machine, turn, None, model, weight, None, credential, is_fast, is_compaction=True)
