"""The history boiled down to what the report draws, in one pass and to a bounded size."""

import heapq
import math
import time
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from nazar_statusline.core import quota
from nazar_statusline.history import records
from nazar_statusline.history.records import Record

MOST_SESSIONS, _POINTS_A_SESSION = 150, 400
_MOST_ACCOUNTS, _POINTS_A_WINDOW = 6, 1200
_MOST_MARKS, _MOST_NAMES, _HEAVIEST = 100, 12, 10
_QUARTER_HOUR = 900  # no time zone has its midnight within one


class _Curve:
    def __init__(self) -> None:
        self.times, self.values = array("d"), array("d")

    def add(self, moment: float, value: float) -> None:
        # A clock that was set back must not make the curve run backwards.
        self.times.append(max(moment, self.times[-1]) if self.times else moment)
        self.values.append(value)

    def kept(self, most: int) -> list[int]:
        """Which points to draw: the ends, and the lowest and highest of each stretch, so that no peak is lost."""
        count, value_at = len(self.values), self.values.__getitem__
        step = math.ceil(2 * count / most) or 1
        stretches = (range(start, min(start + step, count)) for start in range(0, count, step))
        extremes = {pick(stretch, key=value_at) for stretch in stretches for pick in (min, max)}
        return sorted(extremes | {0, count - 1}) if count else []


class _Session:
    def __init__(self, first: Record) -> None:
        self.last = first
        self.curve = _Curve()
        self.windows = array("d")
        self.compactions: list[tuple[int, str]] = []
        self.cost: float | None = None
        self.turns = 0

    def add(self, record: Record, spent: float | None) -> None:
        self.last = record
        if record.tokens is not None:
            self.curve.add(record.time, record.tokens)
            self.windows.append(record.window or 0)
        if record.compaction:
            self.compactions.append((int(record.time), record.compaction))
        if spent is not None:
            self.cost = (self.cost or 0) + spent

    def drawn(self) -> dict[str, Any]:
        kept = self.curve.kept(_POINTS_A_SESSION)
        return {
            "id": self.last.session[:8],
            "project": self.last.project,
            "model": self.last.model,
            "turns": self.turns,
            "cost": self.cost,
            "times": [int(self.curve.times[index]) for index in kept],
            "tokens": [int(self.curve.values[index]) for index in kept],
            "windows": [int(self.windows[index]) or None for index in kept],
            "compactions": self.compactions[-_MOST_MARKS:],
        }


class _Quota:
    def __init__(self) -> None:
        self.curve = _Curve()
        self.reading: tuple[float, float | None] | None = None
        self.resets: list[int] = []
        self.ran_out: list[tuple[int, float | None]] = []

    def add(self, moment: float, reading: tuple[float, float | None]) -> None:
        (percent, resets_at), (percent_before, reset_before) = reading, self.reading or (0, None)
        if reset_before and resets_at and not quota.same_reset(resets_at, reset_before):
            if resets_at < reset_before:
                return  # a late record of the window before
            self.resets.append(int(min(reset_before, moment)))
            percent_before = 0
        if percent >= 100 > percent_before:
            self.ran_out.append((int(moment), resets_at))
        self.reading = reading
        self.curve.add(moment, percent)

    def drawn(self, name: str, now: float) -> dict[str, Any]:
        kept, last_reset = self.curve.kept(_POINTS_A_WINDOW), self.reading and self.reading[1]
        return {
            "label": quota.label(name),
            "times": [int(self.curve.times[index]) for index in kept],
            "percents": [round(self.curve.values[index], 1) for index in kept],
            "resets": [*self.resets, *([last_reset] if last_reset and last_reset <= now else [])][-_POINTS_A_WINDOW:],
            "ranOut": self.ran_out[-_MOST_MARKS:],
        }


class Summary:
    def __init__(self, history: Iterable[Record], since: float, now: float) -> None:
        self.since, self.now = since, now
        self.sessions: dict[str, _Session] = {}
        self.quotas: dict[str, dict[str, _Quota]] = defaultdict(lambda: defaultdict(_Quota))
        self.costs: dict[tuple[str, str | None, str | None], float] = defaultdict(float)
        grown = (turn for turn in self._turns(history) if (turn.delta or 0) > 0)
        self.heaviest = heapq.nlargest(_HEAVIEST, grown, key=lambda turn: turn.delta or 0)

    def _turns(self, history: Iterable[Record]) -> Iterator[records.Turn]:
        for turn in records.turns(map(self._add, records.with_spending(history, self.since))):
            self.sessions[turn.last.session].turns += 1
            yield turn

    def _add(self, spending: tuple[Record, float | None]) -> tuple[Record, float | None]:
        record, spent = spending
        if record.session not in self.sessions:
            self.sessions[record.session] = _Session(record)
        self.sessions[record.session].add(record, spent)
        for name, reading in record.quota.items():
            self.quotas[record.account][name].add(record.time, reading)
        if spent is not None:
            self.costs[_local_day(record.time // _QUARTER_HOUR), record.project, record.model] += spent
        return spending

    def document(self) -> dict[str, Any]:
        sessions = [session for session in self.sessions.values() if session.curve.times]
        latest = heapq.nlargest(MOST_SESSIONS, sessions, key=lambda session: session.last.time)
        return {
            "since": self.since,
            "now": self.now,
            "totals": {
                "sessions": len(sessions),
                "turns": sum(session.turns for session in self.sessions.values()),
                "compactions": sum(len(session.compactions) for session in self.sessions.values()),
                "cost": sum(self.costs.values()) if self.costs else None,
                "ranOut": sum(len(window.ran_out) for windows in self.quotas.values() for window in windows.values()),
            },
            "sessions": [session.drawn() for session in latest],
            "accounts": [
                [window.drawn(name, self.now) for name, window in list(windows.items())[:4]]
                for windows in list(self.quotas.values())[:_MOST_ACCOUNTS]
            ],
            "costByDay": sorted(self._cost_by(0).items()),
            "costByProject": _largest(self._cost_by(1)),
            "costByModel": _largest(self._cost_by(2)),
        }

    def _cost_by(self, position: int) -> dict[str, float]:
        totals: dict[str, float] = defaultdict(float)
        for key, cost in self.costs.items():
            totals[key[position] or "unknown"] += cost
        return totals


@lru_cache(maxsize=16)
def _local_day(quarter_hour: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(quarter_hour * _QUARTER_HOUR))


def _largest(totals: dict[str, float]) -> list[tuple[str, float]]:
    ranked = sorted(totals.items(), key=lambda item: -item[1])
    rest = ranked[_MOST_NAMES:]
    return ranked[:_MOST_NAMES] + ([(f"{len(rest)} more", sum(cost for _, cost in rest))] if rest else [])
