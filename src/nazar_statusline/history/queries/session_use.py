"""What each turn of a session used, with the subagents that it started, and what those used by type."""

import bisect
from collections import defaultdict
from dataclasses import dataclass, field

from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.scope import Scope


@dataclass(slots=True)
class Use:
    """What some work has used. `amount` is in dollars. For a model without a price, its weight stands in."""

    tokens: int = 0
    amount: float = 0
    by_subagents: float = 0
    agents: set[str] = field(default_factory=set)

    def add(self, tokens: int, amount: float, agent: str | None) -> None:
        self.tokens += tokens
        self.amount += amount
        if agent is not None:
            self.by_subagents += amount
            self.agents.add(agent)


class SessionUse:
    """A turn is known by its start and is counted whole. All else is what fell within the period."""

    def __init__(self, database: Database, session: str, scope: Scope) -> None:
        self.by_turn: dict[float, Use] = defaultdict(Use)
        self.by_agent_type: dict[str | None, Use] = defaultdict(Use)
        self.total = Use()
        self.first_time: float | None = None
        starts = sorted(start for (start,) in database.execute("SELECT start FROM turns WHERE session = ?", [session]))
        types = dict(database.execute("SELECT agent, type FROM agent_types WHERE session = ?", [session]))
        rows = database.execute(
            """SELECT time, agent, input + output + written + read, coalesce(cost, weight)
            FROM responses WHERE session = ? AND time IS NOT NULL ORDER BY time""",
            [session],
        )
        for moment, agent, tokens, amount in rows:
            if turns_begun := bisect.bisect_right(starts, moment):
                self.by_turn[starts[turns_begun - 1]].add(tokens, amount, agent)
            if scope.since <= moment < scope.until:
                self.first_time = self.first_time or moment
                self.total.add(tokens, amount, agent)
                if agent is not None:
                    self.by_agent_type[types.get(agent)].add(tokens, amount, agent)
