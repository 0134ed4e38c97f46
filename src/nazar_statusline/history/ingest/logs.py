"""Bringing the index up to date with the day files of our log."""

import time

from nazar_statusline.core.formats import DAY
from nazar_statusline.core.values import LATEST_TIME
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.ingest import cursors, log_batch, log_records, turns
from nazar_statusline.history.ingest.job import Job
from nazar_statusline.store import turn_log
from nazar_statusline.system import files, timestamps
from nazar_statusline.transcript.cursor import Cursor

_KIND = "log"
_BYTES_A_TRANSACTION = 4 * 1024 * 1024
_BYTES_IN_A_HURRY = 256 * 1024


class LogReader:
    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job
        self._days = self._day_files()
        self._known = cursors.load_all(database, _KIND)
        self._unread = [name for name, file in self._days.items() if not self._cursor(name).has_read(file)]

    def _day_files(self) -> dict[str, files.Version]:
        folder = self._job.home.history
        names = sorted(name for name in files.names(folder) if name.endswith(turn_log.SUFFIX))
        return {name: file for name in names if (file := files.version(f"{folder}/{name}"))}

    def _cursor(self, name: str) -> Cursor:
        return self._known.get(name) or Cursor()

    @property
    def unread_bytes(self) -> int:
        return sum(max(0, self._days[name].size - self._cursor(name).offset) for name in self._unread)

    def read(self) -> bool:
        """Read what is new. Returns False if the deadline came first."""
        if not self._unread and self._days.keys() == self._known.keys():
            return True
        with transaction(self._database):
            # Another command may have read on since we looked.
            self._known = cursors.load_all(self._database, _KIND)
            self._days = self._day_files()
            starts_again = self._forget_what_is_gone()
        for name in self._days if starts_again else self._unread:
            has_more = True
            while has_more:
                try:
                    has_more = self._read_on(name)
                except OSError as error:
                    self._job.unreadable.append(error)
                    break
                if time.monotonic() > self._job.deadline:
                    return False
        return True

    def _forget_what_is_gone(self) -> bool:
        """Follow the sweep, which removes the oldest days. After any other change, forget all and return True."""
        days = self._days
        gone = [name for name in self._known if name not in days]
        was_swept = not gone or (bool(days) and max(gone) < min(days))
        newest_known = max(self._known, default="")
        has_new_past = any(name not in self._known and name < newest_known for name in days)
        has_only_grown = all(_fits(self._known[name], days[name]) for name in self._known.keys() & days.keys())
        if not was_swept or has_new_past or not has_only_grown:
            forget_all(self._database)
            return True
        if gone:
            last_midnight = timestamps.read(f"{max(gone)[:10]}T00:00:00Z") or 0
            _forget(self._database, gone, last_midnight + DAY)
        return False

    def _read_on(self, name: str) -> bool:
        """Read a piece of one day, and return whether there is more."""
        most = _BYTES_A_TRANSACTION
        if self._job.is_in_a_hurry:
            most = _BYTES_IN_A_HURRY
        with transaction(self._database):
            cursor = cursors.load(self._database, _KIND, name)
            file = files.version(f"{self._job.home.history}/{name}")
            if file is None or cursor.has_read(file):
                return False
            start = cursor.offset
            lines = (line for chunk in cursor.read_on(file, most) for line in chunk)
            log_batch.add(self._database, log_records.read(lines), self._job.accounts.aliases)
            cursors.save(self._database, _KIND, name, cursor)
        self._job.advance(cursor.offset - start)
        return not cursor.has_read(file)


def forget_all(database: Database) -> None:
    database.execute("DELETE FROM running_totals")
    _forget(database, list(cursors.load_all(database, _KIND)), LATEST_TIME)


def _fits(cursor: Cursor, file: files.Version) -> bool:
    try:
        return cursor.fits(file)
    except OSError:
        return True  # what was read stays, and reading on names the file


def _forget(database: Database, days: list[str], until: float) -> None:
    cursors.remove(database, _KIND, days)
    turns.forget_logged(database, until)
    database.execute("INSERT OR IGNORE INTO unsettled SELECT session FROM spending WHERE time < ?", [until])
    database.execute("DELETE FROM responses WHERE key IS NULL AND session IN unsettled")
    for table in ("spending", "quota_readings"):
        database.execute(f"DELETE FROM {table} WHERE time < ?", [until])
    tables = ("turns", "responses", "cost_states", "limit_hits")
    is_empty = " AND ".join(f"NOT EXISTS (SELECT 1 FROM {table} WHERE session = sessions.id)" for table in tables)
    database.execute(f"DELETE FROM sessions WHERE last < ? AND {is_empty}", [until])
