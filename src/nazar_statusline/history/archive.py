"""The ledger as plain files: `history/ledger/<machine>/<day>.jsonl.gz`. The index is made again from these."""

import time
from typing import Any

from nazar_statusline.core.formats import DAY
from nazar_statusline.history import archive_format, machines, tables
from nazar_statusline.history import database as storage
from nazar_statusline.history.archive_format import SUFFIX, Unreadable
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.job import Job
from nazar_statusline.history.queries.scope import ACTIVE_SESSIONS
from nazar_statusline.ledger import merging
from nazar_statusline.ledger.rows import Rows
from nazar_statusline.store import own_files
from nazar_statusline.system import files, timestamps
from nazar_statusline.transcript.cursor import Cursor

KIND = "archive"
_BYTES_WORTH_ADDING_TO = 32 * 1024  # a smaller file is written anew
_MOST_GROWTH = 1.5  # by adding, since it was last written whole
_SECONDS_A_TRANSACTION = 0.5


def name_of(machine: str, day: int) -> str:
    return f"{machine}/{timestamps.write(day * DAY)[:10]}{SUFFIX}"


def day_of(name: str) -> tuple[str, int] | None:
    """Return the machine and the day that a file's name stands for, or None if it is no such name."""
    machine, _, file_name = name.partition("/")
    midnight = timestamps.read(f"{file_name.removesuffix(SUFFIX)}T00:00:00Z")
    return None if midnight is None else (machine, int(midnight // DAY))


def listed(folder: str) -> dict[str, files.Version]:
    """Return the packed files in each machine's folder. A sync tool's copy of one has another name."""
    names = (f"{machine}/{name}" for machine in files.names(folder) for name in files.names(f"{folder}/{machine}"))
    packed = (name for name in names if name.endswith(".gz") and "/." not in f"/{name}")
    return {name: file for name in packed if (file := files.version(f"{folder}/{name}"))}


def content_of(file: files.Version) -> bytes:
    return files.read_at(file.path, 0, file.size)


def take_in(database: Database, found: Rows, is_archived: bool) -> None:
    for response in found.responses:
        response.work_out_price()
    tables.save(database, found, is_archived)


class Archive:
    """Each file's cursor has its stamp, and as its offset the size that it had when it was last written whole."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job
        self._known = storage.cursors(database, KIND)
        self._files = {} if job.is_a_look else listed(job.home.archive)
        self._due = [name for name, file in self._files.items() if not self._known.get(name, Cursor()).has_read(file)]

    @property
    def unread_bytes(self) -> int:
        return sum(self._files[name].size for name in self._due)

    def read(self) -> bool:
        """Read the files that the index does not know, the latest first. Returns False if the deadline came first."""
        if gone := self._known.keys() - self._files.keys():
            with transaction(self._database):
                storage.forget_cursors(self._database, KIND, gone)
                self._have_written_again(*gone)
        for place, name in enumerate(sorted(self._due, key=lambda name: name.partition("/")[2], reverse=True)):
            if place and self._job.is_late:
                return False
            try:
                self._read(name, self._files[name])
            except OSError as error:
                self._job.unreadable.append(error)
            except Unreadable as reason:
                self._set_aside(name, reason)
            self._job.advance(self._files[name].size)
        return True

    def _read(self, name: str, file: files.Version) -> None:
        documents = archive_format.decode(content_of(file))
        with transaction(self._database):
            machines.note_archived(self._database, documents[-1][0])
            for _, found in documents:
                take_in(self._database, found, is_archived=day_of(name) is not None)
            storage.save_cursor(self._database, KIND, name, Cursor(file.size, file.size, file.stamp))
            if name in self._known:  # as when an older copy is put back
                self._have_written_again(name)

    def _set_aside(self, name: str, reason: Unreadable) -> None:
        """Name a file that cannot be read. If the index has all that a damaged one held, that is written again."""
        path = self._files[name].path
        if not (reason.is_damaged and self._job.is_kept and day_of(name)):
            self._job.problems.append(f"{path} is left out: {reason}.")
            return
        with transaction(self._database):
            if name in self._known:
                files.remove(path)
            else:
                files.replace(path, storage.unused_name(f"{path}.damaged"))
            self._have_written_again(name)

    def _have_written_again(self, *names: str) -> None:
        tables.mark_unarchived(self._database, dict.fromkeys(filter(None, map(day_of, names)), tables.WHOLE))

    def write(self, deadline: float) -> bool:
        """Write the days that have changed, the oldest first. Returns False if the deadline came before the end."""
        waiting = self._database.execute("SELECT machine, day FROM unarchived ORDER BY day DESC").fetchall()
        while waiting:
            until = min(deadline, time.monotonic() + _SECONDS_A_TRANSACTION)
            with transaction(self._database):
                self._write(*waiting.pop())
                while waiting and time.monotonic() < until:
                    self._write(*waiting.pop())
            if time.monotonic() > deadline:
                break
        return not waiting

    def _write(self, machine: str, day: int) -> None:
        database = self._database
        name = name_of(machine, day)
        path = f"{self._job.home.archive}/{name}"
        file = files.version(path)
        mark = database.execute("SELECT since FROM unarchived WHERE machine = ? AND day = ?", [machine, day]).fetchone()
        query = "SELECT offset, stamp FROM files WHERE kind = ? AND key = ?"
        whole_size, stamp = database.execute(query, [KIND, name]).fetchone() or (0, None)
        if mark is None or (file and file.stamp != stamp):
            return  # another command has written it, or it holds what the index has not read
        (since,) = mark
        kept = b""
        if file and since > day * DAY and _BYTES_WORTH_ADDING_TO <= file.size < _MOST_GROWTH * whole_size:
            kept = content_of(file)
        by_table = rows_of(database, machine, since if kept else day * DAY, (day + 1) * DAY)
        if kept or by_table:
            _remove_strays(path)
            document = archive_format.document_of(machine, by_table, machines.name_of(database, machine))
            query = "SELECT max(written_at) FROM machines WHERE machine = ?"
            (document.written_at,) = database.execute(query, [machine]).fetchone()
            files.write(path, kept + archive_format.encode(document))
        else:
            files.remove(path)
        if written := files.version(path):
            storage.save_cursor(database, KIND, name, Cursor(whole_size if kept else written.size, 0, written.stamp))
        else:
            storage.forget_cursors(database, KIND, {name})
        database.execute("DELETE FROM unarchived WHERE machine = ? AND day = ?", [machine, day])


def _remove_strays(beside: str) -> None:
    """Remove what a killed writer has left. Only one writes at a time."""
    folder = beside.rpartition("/")[0]
    for name in filter(own_files.writer_of_temporary, files.names(folder)):
        files.remove(f"{folder}/{name}")


def rows_of(database: Database, machine: str, since: float, until: float) -> dict[str, list[tuple[Any, ...]]]:
    """Return the facts of one machine's rows in a period, by table, with their sessions."""
    period = {"machine": machine, "since": since, "until": until}
    own = "machine = :machine AND time >= :since AND time < :until"
    by_table = {}
    for table in tables.ALL[1:]:
        facts = ", ".join(merging.facts_of(table.kind))
        query = (
            f"SELECT {facts} FROM {table.name} WHERE session IN ({ACTIVE_SESSIONS}) AND {own} ORDER BY session, time"
        )
        by_table[table.name] = database.execute(query, period).fetchall()
    named = {row[0] for found in by_table.values() for row in found}
    facts = ", ".join(merging.facts_of(tables.SESSIONS.kind))
    active = database.execute(f"SELECT {facts}, {own} FROM sessions WHERE session IN ({ACTIVE_SESSIONS})", period)
    by_table["sessions"] = [tuple(row) for *row, is_own in active if is_own or row[0] in named]
    return {name: found for name, found in by_table.items() if found}


def damaged_files(folder: str) -> list[str]:
    names = (f"{machine}/{name}" for machine in files.names(folder) for name in files.names(f"{folder}/{machine}"))
    return [f"{folder}/{name}" for name in sorted(names) if f"{SUFFIX}.damaged" in name]
