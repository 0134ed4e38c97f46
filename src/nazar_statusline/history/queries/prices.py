"""What a unit of weight costs on each model, worked out from the client's own costs. We keep no price table."""

import json
from collections import defaultdict
from statistics import fmean

from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.costs import stated_costs

_NEAREST_SESSIONS = 100


class Prices:
    """In dollars. If no cost is known at all, every model's price is 1 and `are_known` is false."""

    def __init__(self, database: Database, since: float, until: float) -> None:
        self._by_model = _logged(database, since, until) | _stated(database, until)
        self.are_known = bool(self._by_model)
        self._usual = fmean(self._by_model.values()) if self._by_model else 1

    def of(self, model: str | None) -> float:
        return self._by_model.get(model or "", self._usual)


def _stated(database: Database, moment: float) -> dict[str, float]:
    """From what the sessions nearest in time wrote down as they ended."""
    query = "SELECT session FROM cost_states ORDER BY abs(after - ?) LIMIT ?"
    nearest = {session for (session,) in database.execute(query, [moment, _NEAREST_SESSIONS])}
    dollars, weights = _sums(), _sums()
    for session, cost in stated_costs(database, nearest).items():
        query = "SELECT model, sum(weight) FROM responses WHERE session = ? AND time <= ? GROUP BY model"
        weighed = dict(database.execute(query, [session, cost.time]))
        for model in weighed:
            # A cost may name the model with its window, as in `claude-opus-5[1m]`.
            if amount := sum(amount for name, amount in cost.by_model.items() if name.partition("[")[0] == model):
                dollars[model] += amount
                weights[model] += weighed[model]
    return _ratios(dollars, weights)


def _logged(database: Database, since: float, until: float) -> dict[str, float]:
    """From running sessions. Our log has only their total, so it tells only of those that used one model."""
    times = [since, until]
    query = "SELECT session, sum(dollars) FROM spending WHERE time >= ? AND time < ? GROUP BY session"
    spent = dict(database.execute(query, times))
    rows = database.execute(
        """SELECT session, min(model), sum(weight) FROM responses
        WHERE time >= ? AND time < ? AND session IN (SELECT value FROM json_each(?))
        GROUP BY session HAVING min(model) = max(model)""",
        [*times, json.dumps(list(spent))],
    )
    dollars, weights = _sums(), _sums()
    for session, model, weight in rows:
        dollars[model] += spent[session]
        weights[model] += weight
    return _ratios(dollars, weights)


def _ratios(dollars: dict[str, float], weights: dict[str, float]) -> dict[str, float]:
    return {model: dollars[model] / weight for model, weight in weights.items() if weight and dollars[model]}


def _sums() -> dict[str, float]:
    return defaultdict(float)
