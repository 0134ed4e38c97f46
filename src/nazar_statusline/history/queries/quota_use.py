"""What used one window of the quota: which sessions, and on what. Every share is an estimate."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from nazar_statusline.core import quota
from nazar_statusline.core.formats import MINUTE
from nazar_statusline.core.quota.elsewhere import Use, points_elsewhere
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.counted_tokens import ACTIVE
from nazar_statusline.history.queries.prices import Prices
from nazar_statusline.history.queries.quota_windows import PastWindow
from nazar_statusline.history.queries.scope import Scope, SessionFacts
from nazar_statusline.transcript.folds.weights import OUTPUT

_WITHIN = f"{ACTIVE} AND time >= :since AND time < :until"


class Rebuild(NamedTuple):
    time: float
    session: str
    tokens: int
    cause: str
    pause_seconds: float | None
    share: float


class Subagents(NamedTuple):
    """Those of one type in one session. `time` is their first response."""

    time: float
    session: str
    type: str | None
    agents: int
    share: float


@dataclass(frozen=True)
class QuotaUse:
    """Shares are of what ran on this machine, the largest first. `elsewhere` is in points of the window."""

    name: str
    start: float
    end: float
    percent: float
    ran_out_at: float | None
    elsewhere: float | None
    sessions: dict[str, float]
    causes: dict[str, float]
    rebuilds: list[Rebuild]
    subagents: list[Subagents]
    facts: dict[str, SessionFacts]

    def points_of(self, session: str) -> float:
        return self.sessions.get(session, 0) * max(0, self.percent - (self.elsewhere or 0))


def use_of(database: Database, account: str, name: str, window: PastWindow) -> QuotaUse:
    end = window.resets_at or 0
    start = end - (quota.length(name) or 0)
    # What ran after the window was used up was paid for with credits.
    scope = Scope(start, min(end, window.ran_out_at + MINUTE) if window.ran_out_at else end, account)
    ledger = _Ledger(database, scope)
    return QuotaUse(
        name,
        start,
        end,
        max(percent for _, percent in window.readings),
        window.ran_out_at,
        points_elsewhere(start, window.readings, sorted(ledger.uses)),
        _shares(ledger.by_session),
        _shares(ledger.by_cause),
        ledger.rebuilds(),
        ledger.subagents(),
        {session: ledger.facts[session] for session in ledger.by_session},
    )


class _Ledger:
    """Amounts are weights times their model's price."""

    def __init__(self, database: Database, scope: Scope) -> None:
        self.database = database
        self.scope = scope
        self.facts = scope.sessions(database)
        self.prices = Prices(database, scope.since, scope.until)
        self.by_session: dict[str, float] = defaultdict(float)
        self.by_cause: dict[str, float] = defaultdict(float)
        self.uses: list[Use] = []
        self._add_responses()
        self._add_sessions_without_a_transcript()
        self.total = sum(self.by_session.values()) or 1

    def _add_responses(self) -> None:
        rows = self.database.execute(
            f"""SELECT session, time, model, agent IS NOT NULL, weight, output,
                on_rebuild, on_start, on_results, on_prompts
            FROM responses WHERE {_WITHIN}""",
            self.scope.times,
        )
        for session, moment, model, is_subagents, weight, output, *parts in rows:
            if session not in self.facts:
                continue
            price = self.prices.of(model)
            self.by_session[session] += price * weight
            self.uses.append(Use(moment, price * weight))
            if is_subagents:
                self.by_cause["subagents"] += price * weight
            elif parts[0] is None:  # a call of the advisor, or a response that only version 1 of the index saw
                self.by_cause["output"] += price * OUTPUT * output
            else:
                for cause, part in zip(("rebuilds", "start", "results", "prompts"), parts, strict=True):
                    self.by_cause[cause] += price * part
                self.by_cause["output"] += price * max(0, weight - sum(parts))

    def _add_sessions_without_a_transcript(self) -> None:
        """Our log has their cost, which can only be set beside the others if those have a price."""
        query = "SELECT session, time, dollars FROM spending WHERE time >= :since AND time < :until"
        counted = set(self.by_session)
        for session, moment, dollars in self.database.execute(query, self.scope.times):
            if session in self.facts and session not in counted:
                amount = dollars if self.prices.are_known or not counted else 0
                self.uses.append(Use(moment, amount, is_timed=session in self.by_session))
                self.by_session[session] += amount

    def rebuilds(self) -> list[Rebuild]:
        query = f"SELECT time, session, lost, cause, pause, model, on_rebuild FROM responses WHERE {_WITHIN} AND lost"
        return [
            Rebuild(moment, session, tokens, cause, pause, self.prices.of(model) * weight / self.total)
            for moment, session, tokens, cause, pause, model, weight in sorted(
                self.database.execute(query, self.scope.times), key=lambda row: row[0]
            )
            if session in self.facts
        ]

    def subagents(self) -> list[Subagents]:
        rows = self.database.execute(
            f"""SELECT session, type, agent, model, min(time), sum(weight)
            FROM responses LEFT JOIN agent_types USING (session, agent)
            WHERE {_WITHIN} AND agent IS NOT NULL GROUP BY session, agent, model""",
            self.scope.times,
        )
        groups = defaultdict(list)
        for session, kind, agent, model, moment, weight in rows:
            if session in self.facts:
                groups[session, kind].append((agent, moment, self.prices.of(model) * weight / self.total))
        found = []
        for (session, kind), members in groups.items():
            agents, times, shares = zip(*members, strict=True)
            found.append(Subagents(min(times), session, kind, len(set(agents)), sum(shares)))
        return found


def _shares(amounts: dict[str, float]) -> dict[str, float]:
    total = sum(amounts.values())
    ranked = sorted(amounts.items(), key=lambda pair: -pair[1])
    return {name: amount / total for name, amount in ranked if amount > 0}
