"""Deleting the old part of the ledger, which happens only when `history_days` is a positive number."""

import json
import time

from nazar_statusline.core.formats import DAY
from nazar_statusline.history import kept_answers, tables, transcripts
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.job import Job
from nazar_statusline.ledger.rows import RENDER
from nazar_statusline.store.sweep import is_clock_trusted


def delete_expired(database: Database, job: Job) -> None:
    """Delete the older sessions whose transcripts are gone, and the older days of the log, from the archive too."""
    days = job.options.history_days
    now = time.time()
    if not days or job.options.has_mistake or not is_clock_trusted(job.home, now):
        return
    before = now - days * DAY
    old = {session for (session,) in database.execute("SELECT session FROM sessions WHERE time < ?", [before])}
    expired = old and old - transcripts.sessions_with_a_transcript(database)
    of_old_logs = f"session IN (SELECT session FROM sessions WHERE first < ?1) AND kind = '{RENDER}' AND time < ?1"
    first_day = before - before % DAY
    shortened = database.execute(
        f"SELECT DISTINCT session, 0 FROM statements WHERE {of_old_logs}", [first_day]
    ).fetchall()
    if not expired and not shortened:
        return
    with transaction(database):
        tables.delete(database, tables.STATEMENTS, of_old_logs, first_day)
        tables.mark_unsettled(database, shortened)
        delete_sessions(database, expired)


def forget_machines(database: Database, machines: list[str]) -> None:
    """Delete other machines' work. What our own transcripts hold of it is read again."""
    named = "machine IN (SELECT value FROM json_each(?))"
    listed = json.dumps(machines)
    with transaction(database):
        query = f"SELECT session FROM sessions WHERE {named} UNION SELECT session FROM quarters WHERE {named}"
        sessions = [session for (session,) in database.execute(query, [listed, listed])]
        for table in tables.ALL[1:]:
            tables.delete(database, table, named, listed)
        left = "SELECT 1 FROM responses WHERE session = ?1 UNION ALL SELECT 1 FROM statements WHERE session = ?1"
        shared = {session for session in sessions if database.execute(left, [session]).fetchone()}
        delete_sessions(database, set(sessions) - shared)
        tables.mark_unsettled(database, [(session, tables.WHOLE) for session in shared])
        database.execute(f"DELETE FROM machines WHERE {named}", [listed])
        database.execute("DELETE FROM files WHERE kind = 'transcript'")


def delete_sessions(database: Database, sessions: set[str]) -> None:
    named = "session IN (SELECT value FROM json_each(?))"
    listed = json.dumps(list(sessions))
    for table in tables.ALL:
        tables.delete(database, table, named, listed)
    kept_answers.forget(database)
    for name in ("quarters", "unsettled"):
        database.execute(f"DELETE FROM {name} WHERE {named}", [listed])
