"""Deleting the old part of the index, which happens only when `history_days` is a positive number."""

from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.ingest.transcripts import KIND

_SESSION_TABLES = (
    *("responses", "quarters", "unsettled", "cost_states", "spending"),
    *("turns", "compactions", "agent_types", "moves", "limit_hits"),
)


def expired_sessions(database: Database, before: float) -> set[str]:
    """Return the sessions that were last active before that time, and of which no transcript is left to read again."""
    old = {session for (session,) in database.execute("SELECT id FROM sessions WHERE last < ?", [before])}
    files = database.execute("SELECT sessions FROM files WHERE kind = ?", [KIND]) if old else ()
    for (held,) in files:
        old.difference_update((held or "").splitlines())
    return old


def delete_expired(database: Database, before: float) -> None:
    sessions = [(session,) for session in expired_sessions(database, before)]
    if not sessions:
        return
    with transaction(database):
        for table in _SESSION_TABLES:
            database.executemany(f"DELETE FROM {table} WHERE session = ?", sessions)
        database.executemany("DELETE FROM sessions WHERE id = ?", sessions)
