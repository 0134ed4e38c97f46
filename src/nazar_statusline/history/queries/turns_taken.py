"""Turns and compactions. Those that our log has come from there, and the others from the transcripts."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.scope import Scope

# A render follows its response within moments. A fork's inherited turns belong to its parent.
_IS_LOGGED = """EXISTS (SELECT 1 FROM logged_turns AS logged INDEXED BY logged_turns_by_time
    WHERE logged.session = seen.session AND logged.time BETWEEN seen.start - 60 AND seen.time + 600
    AND (logged.tokens = seen.tokens OR (logged.tokens AND logged.time BETWEEN seen.start AND seen.time + 0.4)))"""
_IS_OWN = "EXISTS (SELECT 1 FROM responses WHERE responses.key = seen.response AND responses.session = seen.session)"
_TURNS = f"""
SELECT time, session, turn, model, project, tokens, delta, window, cost, total, five_hour, seven_day, compaction,
    growth, peak,
    (SELECT cause FROM transcript_turns AS seen WHERE seen.session = logged.session AND seen.tokens = logged.tokens)
FROM logged_turns AS logged WHERE time >= :since AND time < :until
UNION ALL
SELECT time, session, turn, coalesce((SELECT name FROM model_names WHERE id = model), model),
    (SELECT project FROM sessions WHERE id = session), tokens, delta, NULL, NULL, NULL, NULL, NULL, compaction, growth,
    peak, cause
FROM transcript_turns AS seen WHERE time >= :since AND time < :until AND {_IS_OWN} AND NOT {_IS_LOGGED}
ORDER BY time"""
_COMPACTIONS = f"""
SELECT session, time, trigger, before FROM transcript_compactions AS recorded WHERE time >= :since AND time < :until
    AND EXISTS (SELECT 1 FROM transcript_turns AS seen WHERE seen.session = recorded.session
        AND seen.turn = recorded.turn AND {_IS_OWN})
UNION ALL
SELECT session, time, trigger, NULL FROM logged_compactions AS logged WHERE time >= :since AND time < :until
    AND NOT EXISTS (SELECT 1 FROM transcript_compactions AS recorded WHERE recorded.session = logged.session
        AND logged.time - recorded.time BETWEEN -60 AND 3600)
ORDER BY time"""


class Turn(NamedTuple):
    """As it ended. `cost` is what it added, `total` the client's running total, and `growth` the sum of its rises."""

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


class Compaction(NamedTuple):
    session: str
    time: float
    trigger: str
    tokens_before: int | None


def turns(database: Database, scope: Scope) -> Iterator[Turn]:
    found = map(Turn._make, database.execute(_TURNS, scope.times))
    if not scope.account and not scope.project:
        return found
    sessions = scope.sessions(database)
    return (turn for turn in found if turn.session in sessions)


def compactions(database: Database, scope: Scope) -> list[Compaction]:
    return list(map(Compaction._make, database.execute(_COMPACTIONS, scope.times)))


def latest_turns(database: Database, session: str, most: int) -> list[Turn]:
    """One session's, from the log alone. It takes as long for a long session as for a short one."""
    rows = database.execute(
        """SELECT time, session, turn, model, project, tokens, delta, window, cost, total, five_hour, seven_day,
        compaction, growth, peak, NULL FROM logged_turns WHERE session = ? ORDER BY id DESC LIMIT ?""",
        [session, most],
    )
    return list(map(Turn._make, rows))[::-1]


def spent_since(database: Database, since: float) -> dict[str, float]:
    query = "SELECT session, sum(dollars) FROM spending INDEXED BY spending_by_time WHERE time >= ? GROUP BY session"
    return dict(database.execute(query, [since]))


def growth_by_source(database: Database, scope: Scope) -> Counter[str]:
    sessions, totals = scope.sessions(database), Counter[str]()
    rows = database.execute(
        f"""SELECT session, source.key, sum(source.value)
        FROM transcript_turns AS seen, json_each(seen.sources) AS source
        WHERE time >= :since AND time < :until AND {_IS_OWN} GROUP BY 1, 2""",
        scope.times,
    )
    for session, source, tokens in rows:
        totals[source] += tokens if session in sessions else 0
    return +totals
