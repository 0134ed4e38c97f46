"""Tokens and cost. Days, models, projects and sessions are only ways of adding up the ledger."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from itertools import starmap
from typing import NamedTuple

from nazar_statusline.core.formats import QUARTER_HOUR
from nazar_statusline.core.tokens import Tokens
from nazar_statusline.core.values import LATEST_TIME
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.attribution import Payers, PullRequests
from nazar_statusline.history.queries.scope import (
    ACTIVE_SESSIONS,
    AGENT_TYPE,
    IN_THE_PERIOD,
    UNKNOWN,
    Scope,
    Selection,
    amounts,
    local_day,
    local_hour,
    machine_names,
    one_id_a_model,
)

NONE = "(none)"
_DETAILS = (
    *("branch", "skill", "mcp_server", "version", "credential", "is_fast", "key"),
    f"CASE WHEN agent IS NOT NULL THEN coalesce({AGENT_TYPE}, '{UNKNOWN}') END",
)


class Amount(NamedTuple):
    """What one session used of one model: in a response, or in a quarter of an hour."""

    session: str
    time: float
    machine: str
    model: str | None
    input: int
    output: int
    written: int
    read: int
    cost: float | None
    lacks_a_cost: bool
    # Only a response has these.
    branch: str | None = None
    skill: str | None = None
    mcp_server: str | None = None
    version: str | None = None
    credential: str | None = None
    is_fast: bool | None = None
    key: int | None = None
    agent_type: str | None = None

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.written + self.read


@dataclass
class Total:
    tokens: Tokens = field(default_factory=Tokens)
    cost: float | None = None
    sessions_without_cost: set[str] = field(default_factory=set)

    @property
    def has_tokens(self) -> bool:
        """Whether there are tokens. There are none where there is a cost but no transcript to count."""
        return self.tokens.total > 0

    def add(self, amount: Amount) -> None:
        self.tokens.input += amount.input
        self.tokens.output += amount.output
        self.tokens.written += amount.written
        self.tokens.read += amount.read
        if amount.cost is not None:
            self.cost = (self.cost or 0) + amount.cost
        if amount.lacks_a_cost:
            self.sessions_without_cost.add(amount.session)


class Group(NamedTuple):
    """`beside` is a session's name, or a branch's project."""

    key: str
    total: Total
    beside: str | None = None


class Usage:
    """The ledger within a scope. With `by_response` each amount has its time and details, which takes longer."""

    def __init__(self, database: Database, scope: Scope, by_response: bool = False) -> None:
        self._database = database
        self._scope = scope
        self.selection = Selection(database, scope)
        self.sessions = self.selection.facts
        if by_response:
            found = _responses(database, scope.since, scope.until)
        else:
            found = _amounts(database, scope)
        if (machines := self.selection.machines) is not None:
            found = (one for one in found if one.machine in machines)
        self.machine_names = machine_names(database)
        self.amounts = [one for one in found if self.selection.holds(one.session, one.time)]
        tokens: dict[str, float] = defaultdict(float)
        for amount in self.amounts:
            tokens[amount.model or UNKNOWN] += amount.tokens
        self.model_ids = one_id_a_model(tokens)

    def by(self, grouping: str) -> dict[str, Total]:
        key_of = GROUPINGS[grouping]
        totals: dict[str, Total] = defaultdict(Total)
        for amount in self.amounts:
            totals[key_of(self, amount)].add(amount)
        return dict(sorted(totals.items()))

    def groups(self, grouping: str) -> list[Group]:
        """Return the rows of `usage`: in the order of time, or else the dearest first."""
        if grouping == "branch":
            totals: dict[tuple[str, str | None], Total] = defaultdict(Total)
            for amount in self.amounts:
                project = self.selection.project_at(amount.session, amount.time) if amount.branch else None
                totals[amount.branch or NONE, project].add(amount)
            found = [Group(branch, total, project) for (branch, project), total in totals.items()]
        elif grouping == "session":
            found = [Group(key, total, self.sessions[key].name) for key, total in self.by(grouping).items()]
        else:
            found = [Group(key, total) for key, total in self.by(grouping).items()]
        if grouping in BY_TIME:
            return found
        return sorted(found, key=lambda group: (-(group.total.cost or 0), -group.total.tokens.total, group.key))

    @cached_property
    def pull_requests(self) -> PullRequests:
        return PullRequests(self._database)

    @cached_property
    def payers(self) -> Payers:
        return Payers(self._database, self._scope, self.selection)

    @cached_property
    def total(self) -> Total:
        total = Total()
        for amount in self.amounts:
            total.add(amount)
        return total


def _monday(day: str) -> str:
    moment = date.fromisoformat(day)
    return (moment - timedelta(days=moment.weekday())).isoformat()


GROUPINGS: dict[str, Callable[[Usage, Amount], str]] = {
    "hour": lambda usage, amount: local_hour(amount.time),
    "day": lambda usage, amount: local_day(amount.time),
    "week": lambda usage, amount: _monday(local_day(amount.time)),
    "month": lambda usage, amount: local_day(amount.time)[: len("2026-03")],
    "project": lambda usage, amount: usage.selection.project_at(amount.session, amount.time),
    "model": lambda usage, amount: usage.model_ids[amount.model or UNKNOWN],
    "session": lambda usage, amount: amount.session,
    "machine": lambda usage, amount: usage.machine_names[amount.machine],
    "branch": lambda usage, amount: amount.branch or NONE,
    "pr": lambda usage, amount: usage.pull_requests.of(amount.session, amount.time, amount.branch) or NONE,
    "skill": lambda usage, amount: amount.skill or NONE,
    "mcp": lambda usage, amount: amount.mcp_server or NONE,
    "agent": lambda usage, amount: amount.agent_type or NONE,
    "version": lambda usage, amount: amount.version or NONE,
    "payer": lambda usage, amount: usage.payers.of(amount),
}
BY_TIME = "hour", "day", "week", "month"
BY_RESPONSE = "branch", "pr", "skill", "mcp", "agent", "version", "payer"


def _amounts(database: Database, scope: Scope) -> Iterator[Amount]:
    """Yield the whole quarters of an hour within the period, and the responses of those that it cuts through."""
    first = min(scope.until, scope.since + -scope.since % QUARTER_HOUR)
    last = max(first, scope.until - scope.until % QUARTER_HOUR)
    columns = "session, time, machine, model, input, output, written, read, cost, lacks_a_cost"
    query = f"SELECT {columns} FROM quarters WHERE session IN ({ACTIVE_SESSIONS})"
    quarters = database.execute(f"{query} AND time >= :since AND time < :until", {"since": first, "until": last})
    yield from starmap(Amount, quarters)
    if scope.since < first:
        yield from _responses(database, scope.since, first)
    if last < scope.until < LATEST_TIME:
        yield from _responses(database, last, scope.until)


def _responses(database: Database, since: float, until: float) -> Iterator[Amount]:
    return starmap(Amount, database.execute(amounts(IN_THE_PERIOD, _DETAILS), {"since": since, "until": until}))
