"""Each session's own cost as its transcript states it, without what it began with."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from nazar_statusline.history.database import Database
from nazar_statusline.history.queries import counted_tokens


class _State(NamedTuple):
    session: str
    total: float
    after: float
    by_model: dict[str, float]
    first_own_response: float


class StatedCost(NamedTuple):
    by_model: dict[str, float]
    time: float

    @property
    def total(self) -> float:
        return sum(self.by_model.values())


def stated_costs(database: Database, sessions: Collection[str]) -> dict[str, StatedCost]:
    """A total runs on over a resume or a fork, and so does its start time. A second terminal starts another."""
    families: dict[float, list[_State]] = defaultdict(list)
    rows = database.execute(
        """SELECT * FROM cost_states WHERE started IN (
        SELECT started FROM cost_states WHERE session IN (SELECT value FROM json_each(?)))""",
        [json.dumps(list(sessions))],
    ).fetchall()
    members = Counter(started for _, started in {row[:2] for row in rows})
    first = counted_tokens.first_responses(database, list({row[0] for row in rows if members[row[1]] > 1}))
    for session, started, total, after, by_model in rows:
        state = _State(session, total, after, json.loads(by_model), first.get(session, math.inf))
        families[started or hash(session)].append(state)
    costs: dict[str, Counter[str]] = defaultdict(Counter)
    times: dict[str, float] = {}
    for family in families.values():
        for session in {state.session for state in family}:
            last = max((state for state in family if state.session == session), key=lambda state: state.total)
            costs[session].update(_less(last, _inherited(last, family)))
            times[session] = max(last.after, times.get(session, 0))
    return {session: StatedCost(dict(costs[session]), times[session]) for session in costs if session in sessions}


def _inherited(state: _State, family: list[_State]) -> _State | None:
    """The last total that an older session of the family had written before this one's first own response."""
    older = [
        other
        for other in family
        if (other.first_own_response, other.session) < (state.first_own_response, state.session)
        and other.after < state.first_own_response
        and other.total <= state.total
    ]
    return max(older, key=lambda other: other.total, default=None)


def _less(state: _State, inherited: _State | None) -> dict[str, float]:
    """By model, scaled so that the parts add up to the total. With no model named, it is all under ""."""
    total = state.total - (inherited.total if inherited else 0)
    before = inherited.by_model if inherited else {}
    parts = {
        model: cost - before.get(model, 0) for model, cost in state.by_model.items() if cost > before.get(model, 0)
    }
    return {model: total * cost / sum(parts.values()) for model, cost in parts.items()} or {"": total}
