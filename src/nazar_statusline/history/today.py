"""The note from which the line takes today's cost. `segment_data.today` adds what our log gains after it."""

import time
from collections import defaultdict
from typing import Any

from nazar_statusline.core.quota.work_days import bounds_of_day
from nazar_statusline.history import database as storage
from nazar_statusline.history import logs
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.scope import UNKNOWN, Scope
from nazar_statusline.history.queries.usage import Usage
from nazar_statusline.segment_data.today import read_note
from nazar_statusline.store import turn_log
from nazar_statusline.store.home import Home
from nazar_statusline.system import files


def leave_note(database: Database, home: Home, is_behind: bool) -> None:
    now = time.time()
    midnight, next_midnight = bounds_of_day(now)
    usage = Usage(database, Scope(midnight, next_midnight))
    accounts: dict[str, dict[str, Any]] = defaultdict(lambda: {"ahead": {}})
    for session, total in usage.by("session").items():
        account = accounts[usage.sessions[session].account or UNKNOWN]
        if ahead := _priced_before_their_render(database, session, midnight):
            account["ahead"][session] = ahead
        if total.cost is not None:
            account["total"] = account.get("total", 0) + total.cost
        if total.sessions_without_cost:
            account["is_partial"] = True
    log = turn_log.day_file(now)
    cursor = storage.cursors(database, logs.KIND).get(log)
    note = {"day": midnight, "log": log, "offset": cursor.offset if cursor else 0, "is_behind": is_behind}
    note["accounts"] = accounts
    if read_note(home, now) != {"schemaVersion": files.SCHEMA_VERSION, **note}:
        files.write_versioned(home.indexed_today, note)


def _priced_before_their_render(database: Database, session: str, midnight: float) -> float:
    """Return the price of the responses that the session's next record in the log will be about."""
    query = (
        "SELECT coalesce(reaches, 0) FROM statements WHERE session = ? AND kind = 'render' ORDER BY time DESC LIMIT 1"
    )
    (reached,) = database.execute(query, [session]).fetchone() or (0,)
    query = "SELECT total(cost) FROM responses WHERE session = ? AND time > ? AND cost = price"
    return float(database.execute(query, [session, max(midnight, reached)]).fetchone()[0])
