"""The past boiled down to what the report shows, to a bounded size."""

import heapq
import math
from array import array
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from nazar_statusline.core import formats, quota
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries import turns_taken
from nazar_statusline.history.queries.quota_windows import PastWindow, past_windows
from nazar_statusline.history.queries.scope import Scope, SessionFacts, model_names
from nazar_statusline.history.queries.turns_taken import Compaction, Turn
from nazar_statusline.history.queries.usage import Total, Usage

_POINTS_IN_ALL, _MOST_POINTS, _FEWEST_POINTS = 80_000, 400, 4  # for the sessions' curves
_POINTS_A_QUOTA, _MOST_MARKS, _MOST_NAMES, _HEAVIEST = 1500, 100, 12, 10


class _Session:
    def __init__(self) -> None:
        self.numbers, self.times, self.tokens, self.peaks = array("q"), array("q"), array("q"), array("q")
        self.last: Turn | None = None
        self.compactions: list[Compaction] = []

    def add(self, turn: Turn) -> None:
        self.last = turn
        self.numbers.append(turn.number)
        self.times.append(int(turn.time))
        self.tokens.append(turn.tokens or 0)
        self.peaks.append(max(turn.peak, turn.tokens or 0))

    def curve(self, most: int, marked: list[Turn]) -> dict[str, Any]:
        """Times are seconds after the session's start. The heaviest turns are never thinned away."""
        marked_times = {int(turn.time) for turn in marked}
        kept = set(_thinned(self.peaks, most))
        kept.update(index for index, moment in enumerate(self.times if marked else ()) if moment in marked_times)
        indexes, start = sorted(kept), self.times[0]
        return {
            "points": [[self.numbers[index], self.times[index] - start, self.tokens[index]] for index in indexes],
            "peaks": [
                [place, self.peaks[index]]
                for place, index in enumerate(indexes)
                if self.peaks[index] > self.tokens[index]
            ],
            "marks": [
                [int(one.time) - start, one.trigger, one.tokens_before] for one in self.compactions[-_MOST_MARKS:]
            ],
        }


def _thinned(values: Sequence[float], most: int) -> list[int]:
    """Which points to draw: the ends, and the lowest and highest of each stretch, so that no peak is lost."""
    count = len(values)
    if count <= most:
        return list(range(count))
    step = math.ceil(2 * count / most)
    stretches = (range(start, min(start + step, count)) for start in range(0, count, step))
    return sorted(
        {pick(stretch, key=values.__getitem__) for stretch in stretches for pick in (min, max)} | {0, count - 1}
    )


def report_data(database: Database, scope: Scope, account_names: dict[str, str]) -> dict[str, Any]:
    def account_name(key: str | None) -> str:
        return account_names.get(key or "") or (f"#{key[:4]}" if key else "unknown")

    usage, names = Usage(database, scope), model_names(database)
    sessions, heaviest = _sessions(database, scope)
    by_session, by_day, total = usage.by("session"), usage.by("day"), usage.total()
    by_model: dict[str, list[Total]] = defaultdict(list)
    for model, one in usage.by("model").items():
        by_model[names.get(model) or formats.model_name(model)].append(one)
    most_points = max(_FEWEST_POINTS, min(_MOST_POINTS, _POINTS_IN_ALL // max(1, len(sessions))))
    listed = []
    for identity, session in sessions.items():
        assert session.last
        facts, own = usage.sessions.get(identity, SessionFacts()), by_session.get(identity, Total())
        listed.append(
            {"id": identity, "name": facts.name, "project": facts.project, "branch": facts.branch}
            | {"account": account_name(facts.account), "model": session.last.model, "window": session.last.window}
            | {"start": session.times[0], "turns": len(session.times), "peak": max(session.peaks)}
            | {"cost": None if own.cost is None else round(own.cost, 4)}
            | session.curve(most_points, [turn for turn in heaviest if turn.session == identity])
        )
    quotas = [
        _quota(account_name(key), name, windows) for (key, name), windows in past_windows(database, scope).items()
    ]
    return {
        **scope.times,
        "project": scope.project,
        "totals": {
            "cost": total.cost,
            "sessionsWithoutCost": len(total.sessions_without_cost),
            "tokens": sum(total.counts) if total.has_tokens else None,
            "sessions": len(sessions),
            "turns": sum(len(session.times) for session in sessions.values()),
            "compactions": sum(len(session.compactions) for session in sessions.values()),
            "ranOut": sum(len(one["ranOut"]) for one in quotas),
        },
        "sessions": sorted(listed, key=lambda session: -session["start"]),
        "heaviest": [
            {"session": turn.session, "turn": turn.number, "time": int(turn.time), "growth": turn.growth}
            | {"cause": turn.cause, "cost": turn.cost}
            for turn in heaviest
        ],
        "quotas": quotas,
        "costByDay": [(day, round(one.cost, 6)) for day, one in by_day.items() if one.cost is not None],
        "tokensByDay": [(day, *one.counts) for day, one in by_day.items() if one.has_tokens],
        "costByProject": _largest({name: one.cost or 0 for name, one in usage.by("project").items()}),
        "costByModel": _largest({name: sum(one.cost or 0 for one in ones) for name, ones in by_model.items()}),
        "tokensByModel": _largest({name: sum(sum(one.counts) for one in ones) for name, ones in by_model.items()}),
        "growthBySource": _largest(dict(turns_taken.growth_by_source(database, scope))),
    }


def _sessions(database: Database, scope: Scope) -> tuple[dict[str, _Session], list[Turn]]:
    sessions: dict[str, _Session] = defaultdict(_Session)

    def added(turn: Turn) -> Turn:
        sessions[turn.session].add(turn)
        return turn

    turns = (added(turn) for turn in turns_taken.turns(database, scope) if turn.tokens)
    heaviest = heapq.nlargest(_HEAVIEST, turns, key=lambda turn: turn.growth)
    for compaction in turns_taken.compactions(database, scope):
        if compaction.session in sessions:
            sessions[compaction.session].compactions.append(compaction)
    return sessions, [turn for turn in heaviest if turn.growth]


def _quota(account: str, name: str, windows: list[PastWindow]) -> dict[str, Any]:
    def drawn(window: PastWindow) -> dict[str, Any]:
        kept = _thinned(
            [percent for _, percent in window.readings], max(_FEWEST_POINTS, _POINTS_A_QUOTA // len(windows))
        )
        readings = [(int(window.readings[index][0]), round(window.readings[index][1], 1)) for index in kept]
        return {"resetsAt": window.resets_at, "readings": readings}

    return {
        "account": account,
        "label": quota.label(name),
        "windows": list(map(drawn, windows)),
        "ranOut": [(int(window.ran_out_at), window.resets_at) for window in windows if window.ran_out_at],
    }


def _largest(totals: dict[str, float]) -> list[tuple[str, float]]:
    ranked = sorted((item for item in totals.items() if item[1]), key=lambda item: -item[1])
    rest = ranked[_MOST_NAMES:]
    return ranked[:_MOST_NAMES] + ([(f"{len(rest)} more", sum(amount for _, amount in rest))] if rest else [])
