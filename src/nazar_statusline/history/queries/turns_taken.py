"""Turns and compactions."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.scope import Scope, Selection

_TURNS = """SELECT time, session, number,
    CASE WHEN series IS NULL THEN coalesce((SELECT name FROM model_names WHERE id = model), model) ELSE model END,
    coalesce(
        project,
        (SELECT project FROM moves WHERE session = turns.session AND time <= turns.time ORDER BY time DESC LIMIT 1),
        (SELECT project FROM sessions WHERE id = session)
    ),
    tokens, delta, window, cost, total, five_hour, seven_day, compaction, growth, peak, cause, start FROM turns"""
_WITHIN = "time >= :since AND time < :until"


class Turn(NamedTuple):
    """A turn as it ended.

    `cost` is what it added, `total` the client's running total, `growth` the sum of its rises.
    """

    time: float
    session: str
    number: int
    model: str | None
    project: str | None
    tokens: int | None
    delta: int | None
    window: int | None
    cost: float | None
    total: float | None
    five_hour: float | None
    seven_day: float | None
    compaction: str | None
    growth: int
    peak: int
    cause: str | None
    start: float


class Compaction(NamedTuple):
    session: str
    time: float
    trigger: str
    tokens_before: int | None
    tokens_after: int | None


def turns(database: Database, scope: Scope) -> Iterator[Turn]:
    found = map(Turn._make, database.execute(f"{_TURNS} WHERE {_WITHIN} ORDER BY time, id", scope.times))
    if not scope.account and not scope.project:
        return found
    selection = Selection(database, scope)
    return (turn for turn in found if selection.holds(turn.session, turn.time))


def turns_of(database: Database, session: str, scope: Scope) -> list[Turn]:
    query = f"{_TURNS} INDEXED BY turns_by_session WHERE session = :session AND {_WITHIN} ORDER BY time, id"
    return list(map(Turn._make, database.execute(query, scope.times | {"session": session})))


def compactions(database: Database, scope: Scope) -> list[Compaction]:
    query = f"SELECT session, time, trigger, before, after FROM compactions WHERE {_WITHIN} ORDER BY time"
    return list(map(Compaction._make, database.execute(query, scope.times)))


def latest_turns(database: Database, session: str, most: int) -> list[Turn]:
    rows = database.execute(f"{_TURNS} WHERE session = ? ORDER BY time DESC, id DESC LIMIT ?", [session, most])
    return list(map(Turn._make, rows))[::-1]


def growth_by_source(database: Database, scope: Scope) -> Counter[str]:
    sessions = Selection(database, scope).facts
    totals: Counter[str] = Counter()
    rows = database.execute(
        f"""SELECT session, source.key, sum(source.value)
        FROM turns, json_each(turns.sources) AS source WHERE {_WITHIN} GROUP BY 1, 2""",
        scope.times,
    )
    for session, source, tokens in rows:
        if session in sessions:
            totals[source] += tokens
    return +totals
