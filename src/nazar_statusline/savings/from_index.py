"""The index's responses, in the form that a replay works on."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from nazar_statusline.core.quota.payer import FAST_MODE, paid_otherwise
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.scope import ACTIVE_SESSIONS, AGENT_TYPE, IN_THE_PERIOD, Scope, outside_the_plans
from nazar_statusline.savings.requests import (
    QUOTA,
    USD,
    CompactionRecord,
    PastResponse,
    SessionHistory,
    session_history,
)

# Whether a response is replayed, given its session, its time and its key.
Filter = Callable[[str, float, int], bool]


class ReplayInput(NamedTuple):
    basis: str
    sessions: dict[str, SessionHistory]


def replay_input(database: Database, scope: Scope, is_wanted: Filter) -> ReplayInput:
    """Return the work on a subscription, unless most is known to be paid by the token. Then that, in dollars."""
    outside = outside_the_plans(database)
    accounts = dict(
        database.execute(
            f"SELECT session, local_account FROM sessions WHERE session IN ({ACTIVE_SESSIONS})", scope.times
        )
    )
    rows = database.execute(
        f"""SELECT session, key, credential, is_fast, weight,
            time, model, agent IS NOT NULL, context, input, written, written_for_an_hour, read, output, lost,
            cause = 'idle' AND turn = key, price, {AGENT_TYPE}, message IS NOT NULL AND read_start IS NULL
        FROM responses WHERE {IN_THE_PERIOD} ORDER BY session, time""",
        scope.times,
    )
    by_basis: dict[str, dict[str, list[PastResponse]]] = {QUOTA: defaultdict(list), USD: defaultdict(list)}
    weights = {QUOTA: 0.0, USD: 0.0}
    for session, key, credential, is_fast, weight, *fields in rows:
        response = PastResponse._make(fields)
        reason = paid_otherwise(credential, response.model, is_fast, outside[accounts.get(session)])
        if reason != FAST_MODE and is_wanted(session, response.time, key):
            basis = USD if reason else QUOTA
            by_basis[basis][session].append(response)
            weights[basis] += weight
    basis = USD if weights[USD] > weights[QUOTA] else QUOTA
    sessions = {
        session: session_history(responses, _compactions(database, session), basis, _optional_start(database, session))
        for session, responses in by_basis[basis].items()
    }
    return ReplayInput(basis, sessions)


def _compactions(database: Database, session: str) -> list[CompactionRecord]:
    query = "SELECT time, trigger = 'auto', before FROM compactions WHERE session = ? ORDER BY time"
    return list(map(CompactionRecord._make, database.execute(query, [session])))


def _optional_start(database: Database, session: str) -> int:
    (tokens,) = database.execute("SELECT max(optional_start) FROM sessions WHERE session = ?", [session]).fetchone()
    return int(tokens or 0)
