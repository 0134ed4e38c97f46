"""Tokens and cost for each session, day and model. The cost is the client's own, shared out by tokens."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta

from nazar_statusline.core.formats import QUARTER_HOUR
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries import counted_tokens
from nazar_statusline.history.queries.costs import StatedCost, stated_costs
from nazar_statusline.history.queries.scope import UNKNOWN, Scope, SessionFacts, local_day, local_hour

_HALF_A_CENT = 0.005


@dataclass(slots=True)
class Share:
    """`counts` are input, output, cache writes and cache reads. By the hour, `day` has the hour too."""

    session: str
    day: str
    model: str
    counts: list[int] = field(default_factory=lambda: [0, 0, 0, 0])
    cost: float | None = None

    def add_cost(self, dollars: float) -> None:
        self.cost = (self.cost or 0) + dollars


@dataclass
class Total:
    """`has_tokens` is false where there is a cost but no transcript to count."""

    counts: list[int] = field(default_factory=lambda: [0, 0, 0, 0])
    cost: float | None = None
    has_tokens: bool = False
    sessions_without_cost: set[str] = field(default_factory=set)

    def add(self, share: Share) -> None:
        self.counts = [total + count for total, count in zip(self.counts, share.counts, strict=True)]
        self.has_tokens = self.has_tokens or any(share.counts)
        if share.cost is None:
            self.sessions_without_cost.add(share.session)
        else:
            self.cost = (self.cost or 0) + share.cost


def _monday(day: str) -> str:
    moment = date.fromisoformat(day)
    return (moment - timedelta(days=moment.weekday())).isoformat()


GROUPINGS: dict[str, Callable[[Share, SessionFacts], str]] = {
    "hour": lambda share, facts: share.day,
    "day": lambda share, facts: share.day,
    "week": lambda share, facts: _monday(share.day),
    "month": lambda share, facts: share.day[:7],
    "project": lambda share, facts: facts.project,
    "model": lambda share, facts: share.model,
    "session": lambda share, facts: share.session,
}


class Usage:
    def __init__(self, database: Database, scope: Scope, by_hour: bool = False) -> None:
        self._day_of = local_hour if by_hour else local_day
        self.sessions = scope.sessions(database)
        self._database, self._scope = database, scope
        self._shares: dict[str, dict[tuple[str, str], Share]] = defaultdict(dict)
        self._count_tokens()
        self._share_costs()

    def by(self, grouping: str) -> dict[str, Total]:
        totals: dict[str, Total] = defaultdict(Total)
        for share in self._all():
            totals[GROUPINGS[grouping](share, self.sessions[share.session])].add(share)
        return dict(sorted(totals.items()))

    def total(self) -> Total:
        total = Total()
        for share in self._all():
            total.add(share)
        return total

    def _all(self) -> Iterable[Share]:
        return (share for shares in self._shares.values() for share in shares.values())

    def _share(self, session: str, day: str, model: str | None) -> Share:
        key = day, model or UNKNOWN
        if key not in self._shares[session]:
            self._shares[session][key] = Share(session, *key)
        return self._shares[session][key]

    def _count_tokens(self) -> None:
        rows = counted_tokens.within(self._database, self._scope.since, self._scope.until)
        for session, moment, model, sent, received, written, read in rows:
            if session in self.sessions and sent + received + written + read:
                counts = self._share(session, self._day_of(moment), model).counts
                counts[:] = counts[0] + sent, counts[1] + received, counts[2] + written, counts[3] + read

    def _share_costs(self) -> None:
        """Our log misses a headless run, and the transcript a process that is running. The higher has missed less."""
        stated = {
            session: cost
            for session, cost in stated_costs(self._database, self.sessions).items()
            if self._exceeds_the_log(session, cost)
        }
        rows = self._database.execute(
            f"""SELECT session, min(time), model, sum(dollars) FROM spending WHERE time >= :since AND time < :until
            GROUP BY session, CAST(time / {QUARTER_HOUR} AS INTEGER), model""",
            self._scope.times,
        )
        for session, moment, model, dollars in rows:
            if session in self.sessions and session not in stated:
                day = self._day_of(moment)
                of_that_day = [
                    share for share in self._shares[session].values() if share.day == day and any(share.counts)
                ]
                _spread(dollars, of_that_day or [self._share(session, day, model)])
        for session, cost in stated.items():
            self._share_stated(session, cost)

    def _exceeds_the_log(self, session: str, cost: StatedCost) -> bool:
        (logged,) = self._database.execute("SELECT sum(dollars) FROM spending WHERE session = ?", [session]).fetchone()
        return logged is None or cost.total > logged + _HALF_A_CENT

    def _share_stated(self, session: str, cost: StatedCost) -> None:
        """The period gets the part that its tokens are of the session's."""
        all_tokens = {
            model or UNKNOWN: tokens for model, tokens in counted_tokens.by_model(self._database, session).items()
        }
        shares = list(self._shares[session].values())
        for share in shares:
            share.add_cost(0)
        for named, dollars in cost.by_model.items():
            model = named.partition("[")[0]
            if not all_tokens:
                if dollars and self._scope.since <= cost.time < self._scope.until:
                    self._share(session, self._day_of(cost.time), model).add_cost(dollars)
            elif model in all_tokens:
                for share in shares:
                    share.add_cost(dollars * sum(share.counts) / all_tokens[model] if share.model == model else 0)
            else:  # as for the calls that name a session, which no transcript records
                for share in shares:
                    part = dollars * sum(share.counts) / sum(all_tokens.values())
                    self._share(session, share.day, model or share.model).add_cost(part)


def _spread(dollars: float, shares: list[Share]) -> None:
    tokens = sum(sum(share.counts) for share in shares)
    for share in shares:
        share.add_cost(dollars * sum(share.counts) / tokens if tokens else dollars)


def cost_by_account(database: Database, since: float, until: float) -> dict[str, dict[str, float]]:
    """The `total` of each account that has a cost in the period, and how much of it our log has."""
    usage, costs = Usage(database, Scope(since, until)), defaultdict[str, dict[str, float]](dict)
    query = "SELECT session, sum(dollars) FROM spending WHERE time >= ? AND time < ? GROUP BY session"
    logged = dict(database.execute(query, [since, until]))
    for session, total in usage.by("session").items():
        if total.cost is not None:
            account = costs[usage.sessions[session].account or UNKNOWN]
            account["total"] = account.get("total", 0) + total.cost
            account["logged"] = account.get("logged", 0) + logged.get(session, 0)
    return costs
