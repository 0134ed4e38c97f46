"""What used one window of the quota: which sessions, models and turns, and on what. Every share is an estimate."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from nazar_statusline.core.formats import MINUTE
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries import causes
from nazar_statusline.history.queries.quota_windows import PastWindow
from nazar_statusline.history.queries.scope import (
    AGENT_TYPE,
    UNKNOWN,
    Scope,
    Selection,
    SessionFacts,
    local_day,
    one_id_a_model,
)
from nazar_statusline.history.queries.window_work import WindowWork, Work
from nazar_statusline.history.tables import RESPONSES, TURNS
from nazar_statusline.ledger.rows import Response

_COSTLIEST_TURNS = 5
_RECENT_SECONDS = 10 * MINUTE


class RebuildUse(NamedTuple):
    time: float
    session: str
    tokens: int
    cause: str
    pause_seconds: float | None
    share: float
    is_subagents: bool


class SubagentUse(NamedTuple):
    """The subagents of one type in one session. `time` is their first response."""

    time: float
    session: str
    type: str | None
    agents: int
    share: float


class TurnUse(NamedTuple):
    """A turn with its subagents. `cause` is its largest."""

    time: float
    session: str
    number: int
    cause: str
    share: float


@dataclass(frozen=True)
class QuotaUse:
    """Shares are of the known work in the window, the largest first. `elsewhere` is in points, and `machines` by id."""

    window: PastWindow
    start: float
    elsewhere: float | None
    elsewhere_until: float | None
    prediction_error: float | None
    weight_a_point: float | None
    apart: dict[str, float | None]
    sessions: dict[str, float]
    causes: dict[str, float]
    models: dict[str, float]
    projects: dict[str, float]
    days: dict[str, float]
    machines: dict[str, float]
    turns: list[TurnUse]
    rebuilds: list[RebuildUse]
    subagents: list[SubagentUse]
    facts: dict[str, SessionFacts]
    work: list[Work]

    def points_of(self, session: str) -> float:
        return self.sessions.get(session, 0) * self.own_points

    @property
    def own_points(self) -> float:
        return max(0, (self.window.percent or 0) - (self.elsewhere or 0))

    def using_now(self, now: float) -> dict[str, float]:
        """Return each session's share of the last few minutes."""
        weights: dict[str, float] = defaultdict(float)
        for work in self.work:
            if work.time > now - _RECENT_SECONDS:
                weights[work.session] += work.weight
        return _shares(weights)


class _Part(NamedTuple):
    """One response's share of the window. `row` is None where no transcript has the response."""

    work: Work
    share: float
    by_cause: dict[str, float]
    row: Response | None


def use_of(database: Database, whole_window: PastWindow) -> QuotaUse:
    """Return what used the window, or the part of it since its figure last fell."""
    window = whole_window.since_last_fall()
    found = WindowWork(database, window)
    parts = _parts(database, found)
    by_session: dict[str, float] = defaultdict(float)
    by_cause: dict[str, float] = defaultdict(float)
    by_model: dict[str, float] = defaultdict(float)
    by_project: dict[str, float] = defaultdict(float)
    by_day: dict[str, float] = defaultdict(float)
    by_machine: dict[str, float] = defaultdict(float)
    selection = Selection(database, Scope(), only={work.session for work in found.counted})
    for part in parts:
        by_session[part.work.session] += part.share
        by_project[selection.project_at(part.work.session, part.work.time)] += part.share
        by_day[local_day(part.work.time)] += part.share
        by_machine[part.work.machine] += part.share
        by_model[part.work.model or UNKNOWN] += part.share
        for cause, share in part.by_cause.items():
            by_cause[cause] += share
    return QuotaUse(
        window=window,
        start=found.start,
        elsewhere=found.meter.elsewhere,
        elsewhere_until=found.meter.elsewhere_until,
        prediction_error=found.meter.prediction_error(),
        weight_a_point=found.meter.weight_a_point,
        apart=found.apart,
        sessions=_shares(by_session),
        causes=_shares(by_cause),
        models=_shares(_under_one_id(by_model)),
        projects=_shares(by_project),
        days=_shares(by_day),
        machines=_shares(by_machine),
        turns=_costliest_turns(database, parts),
        rebuilds=_rebuilds(parts),
        subagents=_subagents(database, parts),
        facts=selection.facts,
        work=found.counted,
    )


def _parts(database: Database, found: WindowWork) -> list[_Part]:
    keys = (work.key for work in found.counted if work.key is not None)
    by_key = {response.key: response for response in RESPONSES.find(database, keys)}
    points = found.meter.points()
    all_points = sum(points) or 1
    parts = []
    for work, own_points in zip(found.counted, points, strict=True):
        share = own_points / all_points
        row = None if work.key is None else by_key[work.key]
        if row and row.weight:
            by_cause = {cause: share * part / row.weight for cause, part in causes.weights_by_cause(row).items()}
        elif work.is_compaction:
            by_cause = {causes.COMPACTIONS: share}
        else:
            by_cause = {causes.UNKNOWN: share}
        parts.append(_Part(work, share, by_cause, row))
    return parts


def _under_one_id(by_model: dict[str, float]) -> dict[str, float]:
    joined: dict[str, float] = defaultdict(float)
    for spelling, model in one_id_a_model(by_model).items():
        joined[model] += by_model[spelling]
    return joined


def _rebuilds(parts: list[_Part]) -> list[RebuildUse]:
    found = []
    for _, share, _, row in parts:
        if row and row.lost and row.weight:
            own_share = share * causes.rebuild_weight(row) / row.weight
            is_subagents = row.agent is not None
            found.append(
                RebuildUse(row.time, row.session, row.lost, row.cause or "", row.pause, own_share, is_subagents)
            )
    return found


def _subagents(database: Database, parts: list[_Part]) -> list[SubagentUse]:
    by_agent: dict[tuple[str, str], list[_Part]] = defaultdict(list)
    for part in parts:
        if part.row and part.row.agent is not None:
            by_agent[part.row.session, part.row.agent].append(part)
    by_type: dict[tuple[str, str | None], list[list[_Part]]] = defaultdict(list)
    for (session, _), own in by_agent.items():
        (kind,) = database.execute(f"SELECT {AGENT_TYPE} FROM responses WHERE key = ?", [own[0].work.key]).fetchone()
        by_type[session, kind].append(own)
    return [
        SubagentUse(
            agents[0][0].work.time, session, kind, len(agents), sum(part.share for own in agents for part in own)
        )
        for (session, kind), agents in by_type.items()
    ]


def _costliest_turns(database: Database, parts: list[_Part]) -> list[TurnUse]:
    by_turn: dict[int, list[_Part]] = defaultdict(list)
    for part in parts:
        if part.work.turn is not None:
            by_turn[part.work.turn].append(part)
    costliest = heapq.nlargest(_COSTLIEST_TURNS, by_turn, key=lambda turn: sum(part.share for part in by_turn[turn]))
    numbers = {turn.response: turn.number for turn in TURNS.find(database, costliest)}
    return [_turn_use(by_turn[turn], numbers[turn]) for turn in costliest if turn in numbers]


def _turn_use(parts: list[_Part], number: int) -> TurnUse:
    by_cause: dict[str, float] = defaultdict(float)
    for part in parts:
        for cause, share in part.by_cause.items():
            by_cause[cause] += share
    first = parts[0].work
    largest = max(by_cause, key=by_cause.__getitem__)
    return TurnUse(first.time, first.session, number, largest, sum(part.share for part in parts))


def _shares(amounts: dict[str, float]) -> dict[str, float]:
    total = sum(amounts.values())
    ranked = sorted(amounts.items(), key=lambda pair: -pair[1])
    return {name: amount / total for name, amount in ranked if amount > 0}
