"""What each turn of a session used, with the subagents that it started, and what those used by type."""

from collections import defaultdict
from dataclasses import dataclass, field

from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.scope import AGENT_TYPE, Scope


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
    """A turn is known by its first response and is counted whole. All else is what fell within the period."""

    def __init__(self, database: Database, session: str, scope: Scope) -> None:
        self.by_turn: dict[int | None, Use] = defaultdict(Use)
        self.by_agent_type: dict[str | None, Use] = defaultdict(Use)
        self.total = Use()
        self.first_time: float | None = None
        rows = database.execute(
            f"""SELECT time, turn, agent, {AGENT_TYPE}, input + output + written + read, coalesce(cost, weight)
            FROM responses WHERE session = ? ORDER BY time""",
            [session],
        )
        for moment, turn, agent, kind, tokens, amount in rows:
            self.by_turn[turn].add(tokens, amount, agent)
            if scope.since <= moment < scope.until:
                self.first_time = self.first_time or moment
                self.total.add(tokens, amount, agent)
                if agent is not None:
                    self.by_agent_type[kind].add(tokens, amount, agent)
