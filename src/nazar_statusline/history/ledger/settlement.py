"""Working out a session's costs, and the sums that the views read, after anything of it has changed."""

import json
import math
import time
from bisect import bisect_right
from itertools import pairwise

from nazar_statusline.core import price_table, prices
from nazar_statusline.core.formats import QUARTER_HOUR
from nazar_statusline.core.tokens import Tokens
from nazar_statusline.core.values import LATEST_TIME, digest
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.ledger import rows
from nazar_statusline.history.ledger.costs import Costs
from nazar_statusline.history.ledger.rows import ResponseRow
from nazar_statusline.history.ledger.statements import Chain, Ending, Entry, Logged, Past

_SECONDS_A_TRANSACTION = 0.5
_MOST_ROWS_IN_A_HURRY = 10_000  # responses and statements; about a sixth of a second
_ENDING_COLUMNS = "after, started, total, by_model, tokens, has_unknown_model"


def follow_the_price_table(database: Database) -> None:
    """Have every response priced again if the table or the weights have changed, so that they correct the past."""
    surcharges = price_table.FAST_MODE_FACTORS, price_table.US_ONLY_FACTOR, price_table.WEB_SEARCH_DOLLARS
    version = digest(repr((price_table.RATES, surcharges, prices.READ_WEIGHT, prices.OUTPUT_WEIGHT)))
    if database.execute("SELECT 1 FROM basis WHERE name = 'prices' AND value = ?", [version]).fetchone():
        return
    with transaction(database):
        database.execute("UPDATE responses SET weight = NULL WHERE weight IS NOT NULL")
        database.execute("INSERT OR IGNORE INTO unsettled SELECT id FROM sessions")
        database.execute("INSERT OR REPLACE INTO basis VALUES ('prices', ?)", [version])


def settle_all(database: Database, deadline: float = math.inf) -> bool:
    """Settle the sessions that wait for it, the latest first. Returns False if the deadline came before the end.

    A session is settled in one piece, so a very long one is left to a caller that has no deadline.
    """
    query = "SELECT session FROM unsettled LEFT JOIN sessions ON id = session ORDER BY last"
    waiting = [session for (session,) in database.execute(query)]
    if deadline < math.inf:
        waiting = [session for session in waiting if not _is_very_long(database, session)]
    while waiting:
        until = min(deadline, time.monotonic() + _SECONDS_A_TRANSACTION)
        with transaction(database):
            settle(database, waiting.pop())
            while waiting and time.monotonic() < until:
                settle(database, waiting.pop())
        if time.monotonic() > deadline:
            break
    return not waiting


def _is_very_long(database: Database, session: str) -> bool:
    query = """SELECT 1 FROM responses WHERE session = ?1
        UNION ALL SELECT 1 FROM spending WHERE session = ?1 LIMIT 1 OFFSET ?2"""
    return bool(database.execute(query, [session, _MOST_ROWS_IN_A_HURRY]).fetchone())


def mark_with_relatives(database: Database, session: str) -> None:
    """Have a session settled again after a new ending, and the forks that may have begun with its total."""
    database.execute(
        """INSERT OR IGNORE INTO unsettled SELECT session FROM cost_states
        WHERE started > 0 AND started IN (SELECT started FROM cost_states WHERE session = ?1)
        UNION SELECT id FROM sessions WHERE parent = ?1""",
        [session],
    )


def settle(database: Database, session: str) -> None:
    _drop_what_is_no_response(database, session)
    unpriced = rows.load(database, "session = ? AND weight IS NULL", session)
    for row in unpriced:
        row.work_out_price()
    rows.insert(database, map(rows.values_of, unpriced))
    _share_out_statements(database, session)
    _pass_on_who_pays(database, session)
    _add_up_quarters(database, session)
    _add_up_turns(database, session)
    database.execute("DELETE FROM unsettled WHERE session = ?", [session])


def _drop_what_is_no_response(database: Database, session: str) -> None:
    """Drop the amounts of the last settlement, and a side question's replays of its parent's responses."""
    database.execute(
        """DELETE FROM responses WHERE session = ?1 AND (key IS NULL OR agent IS NOT NULL
        AND message IN (SELECT message FROM responses WHERE session = ?1 AND agent IS NULL))""",
        [session],
    )


def _share_out_statements(database: Database, session: str) -> None:
    query = "SELECT time, model, added, total, context, is_first, began FROM spending WHERE session = ? ORDER BY time"
    logged = list(map(Logged._make, database.execute(query, [session])))
    endings = _endings(database, "session = ?", session)
    if not logged and not endings:
        database.execute("UPDATE responses SET cost = price WHERE session = ? AND cost IS NOT price", [session])
        return
    entries = _entries(database, session)
    costs = Costs(endings)
    for addition in Chain(entries, logged, endings, _past(database, session)).additions():
        costs.add(addition)
    changes = ((costs.stated.get(entry.row_id, entry.price), entry) for entry in entries)
    database.executemany(
        "UPDATE responses SET cost = ? WHERE rowid = ?",
        [(cost, entry.row_id) for cost, entry in changes if cost != entry.cost],
    )
    unmatched = (ResponseRow(None, session, 0, one.time, one.model, cost=one.cost) for one in costs.unmatched)
    rows.insert(database, map(rows.values_of, unmatched))


def _entries(database: Database, session: str) -> list[Entry]:
    query = """SELECT rowid, time, model, context, price, cost, input, output, written, read
        FROM responses WHERE session = ? ORDER BY time"""
    entries = []
    for row_id, moment, model, context, price, cost, *counts in database.execute(query, [session]):
        size = price
        if price is None:
            size = prices.rough_price(model, Tokens(*counts))
        entries.append(Entry(row_id, moment, model, context, sum(counts), price, size, cost))
    return entries


def _endings(database: Database, condition: str, *parameters: object) -> list[Ending]:
    found = database.execute(f"SELECT {_ENDING_COLUMNS} FROM cost_states WHERE {condition} ORDER BY total", parameters)
    return [
        Ending(after or 0, started, total, json.loads(by_model), tokens, has_unknown_model)
        for after, started, total, by_model, tokens, has_unknown_model in found
    ]


def _past(database: Database, session: str) -> Past:
    """Return what the session may have inherited by the time of its own first response."""
    # A fork of a compacted session has copies without counts, which cannot be matched with its parent's responses.
    query = "SELECT coalesce(min(time), ?) FROM responses WHERE session = ? AND NOT is_copy"
    (first_time,) = database.execute(query, [LATEST_TIME, session]).fetchone()
    (parent,) = database.execute("SELECT max(parent) FROM sessions WHERE id = ?", [session]).fetchone()
    is_relative = "started > 0 AND started IN (SELECT started FROM cost_states WHERE session = ?1) OR session = ?2"
    endings = _endings(database, f"({is_relative}) AND session != ?1 AND after < ?3", session, parent, first_time)
    if first_time == LATEST_TIME and parent is None:  # with no response to tell, the elder is the one that has one
        endings = [one for one in endings if _is_of_an_elder(database, one, session)]
    query = "SELECT sum(cost) FROM responses WHERE session = ? AND time < ?"
    (parents_cost,) = database.execute(query, [parent, first_time]).fetchone()
    return Past(endings, [parents_cost] if parents_cost else [])


def _is_of_an_elder(database: Database, ending: Ending, session: str) -> bool:
    query = """SELECT 1 FROM cost_states WHERE started = ? AND total = ? AND session != ?3
        AND (session < ?3 OR EXISTS (SELECT 1 FROM responses WHERE session = cost_states.session AND key))"""
    return bool(database.execute(query, [ending.started, ending.total, session]).fetchone())


def _pass_on_who_pays(database: Database, session: str) -> None:
    """Give a session's other rows the credential of its main conversation.

    Only a main transcript says who pays. That holds for the subagents and the stated amounts that follow.
    """
    query = "SELECT 1 FROM responses WHERE session = ? AND credential != 'login' LIMIT 1"
    if not database.execute(query, [session]).fetchone():
        return
    latest = None
    changes = []
    query = "SELECT rowid, credential, context FROM responses WHERE session = ? ORDER BY time, context IS NULL"
    for row_id, credential, context in database.execute(query, [session]):
        if context:
            latest = credential
        elif latest and credential != latest:
            changes.append((latest, row_id))
    database.executemany("UPDATE responses SET credential = ? WHERE rowid = ?", changes)


def _add_up_quarters(database: Database, session: str) -> None:
    """Sum a session's ledger by quarter of an hour. A move to another project begins a row of its own."""
    database.execute("DELETE FROM quarters WHERE session = ?", [session])
    moves = [moment for (moment,) in database.execute("SELECT time FROM moves WHERE session = ?", [session])]
    for since, until in pairwise(sorted({0, *moves, LATEST_TIME})):
        database.execute(
            f"""INSERT INTO quarters
            SELECT session, max(?2, CAST(time / {QUARTER_HOUR} AS INTEGER) * {QUARTER_HOUR}), coalesce(model, ''),
                sum(input), sum(output), sum(written), sum(read), sum(cost), max(cost IS NULL)
            FROM responses WHERE session = ?1 AND time >= ?2 AND time < ?3 GROUP BY 2, 3""",
            [session, since, until],
        )


def _add_up_turns(database: Database, session: str) -> None:
    """Give each turn its cost. A turn has all that was spent from its start to the next one's, also by subagents."""
    turns = database.execute("SELECT start, id, cost FROM turns WHERE session = ? ORDER BY 1, 2", [session]).fetchall()
    if not turns:
        return
    starts = [start for start, _, _ in turns]
    costs: dict[int, float] = {}
    for moment, cost in database.execute("SELECT time, cost FROM responses WHERE session = ? AND cost >= 0", [session]):
        place = max(0, bisect_right(starts, moment) - 1)
        costs[place] = costs.get(place, 0) + cost
    changes = [(costs.get(place), turn) for place, (_, turn, cost) in enumerate(turns) if costs.get(place) != cost]
    database.executemany("UPDATE turns SET cost = ? WHERE id = ?", changes)
