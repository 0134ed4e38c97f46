"""Today's cost, in the form in which the line can add to it from our log."""

from collections import defaultdict
from typing import Any

from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.scope import UNKNOWN, Scope
from nazar_statusline.history.queries.usage import Usage


def cost_by_account(database: Database, midnight: float, next_midnight: float) -> dict[str, dict[str, Any]] | None:
    """Return what `segment_data.today.leave_note` takes, or None while a session of today is not settled."""
    if database.execute("SELECT 1 FROM unsettled JOIN sessions ON id = session WHERE last >= ?", [midnight]).fetchone():
        return None
    usage = Usage(database, Scope(midnight, next_midnight))
    accounts: dict[str, dict[str, Any]] = defaultdict(lambda: {"counted": {}})
    for session, total in usage.by("session").items():
        account = accounts[usage.sessions[session].account or UNKNOWN]
        account["counted"][session] = _counted(database, session, midnight, next_midnight)
        if total.cost is not None:
            account["total"] = account.get("total", 0) + total.cost
    return accounts


def _counted(database: Database, session: str, midnight: float, next_midnight: float) -> float:
    """Return what the log has for the session, and the price of the responses that its next record will be about."""
    query = "SELECT total(added) FROM spending WHERE session = ? AND time >= ? AND time < ? AND NOT is_first"
    (logged,) = database.execute(query, [session, midnight, next_midnight]).fetchone()
    query = """SELECT total(cost) FROM responses WHERE session = ?1 AND cost = price AND time >= ?2
        AND time > coalesce((SELECT max(time) FROM spending WHERE session = ?1 AND (added OR is_first)), 0)"""
    (not_yet_logged,) = database.execute(query, [session, midnight]).fetchone()
    return float(logged + not_yet_logged)
