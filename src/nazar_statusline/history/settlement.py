"""Settling a session: working out its costs, and the sums that the views read, from where it has changed."""

import math
import time
from itertools import pairwise
from operator import attrgetter

from nazar_statusline.core import price_table, prices
from nazar_statusline.core.formats import QUARTER_HOUR
from nazar_statusline.core.values import LATEST_TIME, digest
from nazar_statusline.history import database as storage
from nazar_statusline.history import kept_answers, tables
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.queries.scope import amounts
from nazar_statusline.history.tables import COMPACTIONS, RESPONSES, STATEMENTS, TURNS
from nazar_statusline.ledger import costs, merging
from nazar_statusline.ledger.rows import DERIVED, ENDING, RENDER, Statement

_SECONDS_A_TRANSACTION = 0.5
_TO_BE_PRICED = -1  # as the time since which a session is unsettled
_SLACK_SECONDS = 2 * costs.CLOCK_SLACK_SECONDS
_ENDINGS = f"INDEXED BY endings WHERE kind = '{ENDING}' AND session = ?"


def follow_the_price_table(database: Database) -> None:
    """Have every response priced again if the table or the weights have changed, so that they correct the past."""
    surcharges = price_table.FAST_MODE_FACTORS, price_table.US_ONLY_FACTOR, price_table.WEB_SEARCH_DOLLARS
    version = digest(repr((price_table.RATES, surcharges, prices.READ_WEIGHT, prices.OUTPUT_WEIGHT)))
    if storage.basis(database, "prices") != version:
        with transaction(database):
            database.execute("INSERT OR REPLACE INTO unsettled SELECT session, ? FROM sessions", [_TO_BE_PRICED])
            storage.set_basis(database, "prices", version)


def settle_all(database: Database, deadline: float = math.inf) -> bool:
    """Settle the sessions that wait for it, the latest first. Returns False if the deadline came before the end."""
    query = "SELECT session FROM unsettled LEFT JOIN sessions USING (session) ORDER BY time"
    waiting = [session for (session,) in database.execute(query)]
    while waiting:
        until = min(deadline, time.monotonic() + _SECONDS_A_TRANSACTION)
        with transaction(database):
            _settle(database, waiting.pop())
            while waiting and time.monotonic() < until:
                _settle(database, waiting.pop())
        if time.monotonic() > deadline:
            break
    return not waiting


def _settle(database: Database, session: str) -> None:
    for (since,) in database.execute("SELECT since FROM unsettled WHERE session = ?", [session]).fetchall():
        if since == _TO_BE_PRICED:
            responses = RESPONSES.load(database, "WHERE session = ?", session)
            for response in responses:
                response.work_out_price()
            RESPONSES.store(database, responses)
        _drop_what_is_anothers(database, session, since)
        _follow_the_main_conversation(database, session, since)
        changed_since = min(since, _work_out_costs(database, session, since))
        _add_up_quarters(database, session, changed_since)
        kept_answers.forget(database, max(changed_since, _first_time(database, session)))
    database.execute("DELETE FROM unsettled WHERE session = ?", [session])


def _first_time(database: Database, session: str) -> float:
    return float(database.execute("SELECT total(first) FROM sessions WHERE session = ?", [session]).fetchone()[0])


def _drop_what_is_anothers(database: Database, session: str, since: float) -> None:
    """Drop a side question's replays of its parent's responses, and the turns and compactions that a fork was given."""
    changed = "session = ?1 AND time >= ?2"
    is_replay = "agent IS NOT NULL AND message IN (SELECT message FROM responses WHERE session = ?1 AND agent IS NULL)"
    tables.delete(database, RESPONSES, f"{changed} AND {is_replay}", session, since)
    its_response = "EXISTS (SELECT 1 FROM responses WHERE key = response AND"
    tables.delete(database, TURNS, f"{changed} AND {its_response} (session != ?1 OR turn != key))", session, since)
    tables.delete(database, COMPACTIONS, f"{changed} AND {its_response} session != ?1)", session, since)


def _follow_the_main_conversation(database: Database, session: str, since: float) -> None:
    """Give subagents' responses their turn, and who pays for them. Only a main transcript says those."""
    columns = "SELECT rowid, agent, turn, credential, login FROM responses WHERE session = ?"
    if not database.execute(f"{columns} AND time >= ? AND agent IS NOT NULL", [session, since]).fetchone():
        return
    order = "ORDER BY coalesce(CASE WHEN agent IS NULL THEN requested_at END, time), agent IS NOT NULL"
    changed = database.execute(f"{columns} AND time >= ? {order}", [session, since]).fetchall()
    query = f"{columns} AND time < ? AND agent IS NULL ORDER BY time DESC LIMIT 1"
    latest = None
    updates = []
    for row_id, agent, *facts in (*database.execute(query, [session, since]), *changed):
        if agent is None:
            latest = facts
        elif latest and facts != latest:
            updates.append((*latest, row_id))
    statement = "UPDATE responses SET turn = ?, credential = coalesce(?, credential), login = ? WHERE rowid = ?"
    database.executemany(statement, updates)


def _work_out_costs(database: Database, session: str, since: float) -> float:
    """Work them out from the last statement that the change cannot bear on. Returns the time from which that was."""
    earlier, after = _what_stands(database, session, since)
    if earlier is None:
        return since
    start = _TO_BE_PRICED if earlier.reaches is None else earlier.reaches
    responses = RESPONSES.load(database, "WHERE session = ? AND time > ? ORDER BY time", session, start)
    statements = STATEMENTS.load(database, "WHERE session = ? AND time > ?", session, after)
    statements.sort(key=lambda one: (one.time, one.turn_number, one.total or 0))
    if earlier.ending:  # the last renders of its process are settled with it
        renders = costs.renders_among(statements)
        query = "SELECT time FROM responses WHERE session = ? AND time > ? AND context ORDER BY time LIMIT 1"
        next_main = [moment for (moment,) in database.execute(query, [session, earlier.ending.time])]
        ended_at = costs.end_of(earlier.ending, next_main, renders)
        statements = [one for one in statements if one.time > ended_at or one.kind == ENDING]
    of_a_response = attrgetter("cost", "weight", "late_output")
    of_a_statement = attrgetter(*merging.marked(Statement, DERIVED))
    before = list(map(of_a_response, responses)), list(map(of_a_statement, statements))
    costs.work_out_costs(responses, statements, earlier)
    database.executemany(
        "UPDATE responses SET cost = ?, weight = ?, late_output = ? WHERE key = ?",
        [(*new, one.key) for one, old in zip(responses, before[0], strict=True) if (new := of_a_response(one)) != old],
    )
    assignments = ", ".join(f"{name} = ?" for name in merging.marked(Statement, DERIVED))
    database.executemany(
        f"UPDATE statements SET {assignments} WHERE session = ? AND time = ? AND key = ?",
        [
            (*new, session, one.time, one.key)
            for one, old in zip(statements, before[1], strict=True)
            if (new := of_a_statement(one)) != old
        ],
    )
    return min((one.time for one in (*responses[:1], *statements[:1])), default=since)


def _what_stands(database: Database, session: str, since: float) -> tuple[costs.Earlier | None, float]:
    """Return what is settled before a change, and the time of its last statement. None if no statement bears on it.

    An ending is about all since the one before it, and stays open until the main conversation goes on.
    """

    def value(query: str, *values: object) -> float | None:
        found = database.execute(query, [session, *values]).fetchone()
        return None if found is None else float(found[0])

    if since > 0 or value("SELECT 1 FROM statements WHERE session = ?"):
        query = "SELECT time FROM responses WHERE session = ? AND time <= ? AND context ORDER BY time DESC"
        went_on_at = value(query, since) or _TO_BE_PRICED
        has_an_open_ending = value(f"SELECT 1 FROM statements {_ENDINGS} AND time >= ?", went_on_at)
        has_a_render = value("SELECT 1 FROM statements WHERE session = ? AND time >= ?", since - _SLACK_SECONDS)
        if not (has_an_open_ending or has_a_render):
            return None, since
    else:  # it may have had a share of another session's statement
        database.execute("UPDATE responses SET cost = price WHERE session = ? AND cost IS NOT price", [session])
        return None, since
    closed = STATEMENTS.load(
        database, f"{_ENDINGS} AND time < ? ORDER BY time DESC, total DESC LIMIT 1", session, went_on_at
    )
    ended_at = closed[0].time if closed else _TO_BE_PRICED
    renders = STATEMENTS.load(
        database,
        f"WHERE session = ? AND kind = '{RENDER}' AND time <= ? ORDER BY time DESC LIMIT {costs.RENDERS_REMEMBERED}",
        session,
        ended_at if has_an_open_ending else max(ended_at, since - _SLACK_SECONDS - 1),
    )
    standing = [*renders, *closed]
    earlier = costs.Earlier(
        is_fork=bool(value("SELECT is_fork FROM sessions WHERE session = ?")),
        first_response_at=value("SELECT time FROM responses WHERE session = ? ORDER BY time"),
        reaches=max((one.reaches for one in standing if one.reaches is not None), default=None),
        renders=renders[::-1],
        ending=closed[0] if closed else None,
    )
    return earlier, max((one.time for one in standing), default=_TO_BE_PRICED)


def _add_up_quarters(database: Database, session: str, since: float) -> None:
    """Sum a session's ledger by quarter of an hour. A move to another project begins a row of its own."""
    since = max(0, since - since % QUARTER_HOUR)
    database.execute("DELETE FROM quarters WHERE session = ? AND time >= ?", [session, since])
    moves = [
        moment
        for (moment,) in database.execute("SELECT time FROM moves WHERE session = ? AND time > ?", [session, since])
    ]
    for start, end in pairwise(sorted({since, *moves, LATEST_TIME + 1})):
        database.execute(
            f"""INSERT INTO quarters
            SELECT session, max(?2, CAST(time / {QUARTER_HOUR} AS INTEGER) * {QUARTER_HOUR}), machine,
                coalesce(model, ''), sum(input), sum(output), sum(written), sum(read), sum(cost), max(cost IS NULL)
            FROM ({amounts("session = ?1 AND time >= ?2 AND time < ?3")}) GROUP BY 2, 3, 4""",
            [session, start, end],
        )
