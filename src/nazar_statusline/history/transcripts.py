"""Bringing the index up to date with the transcripts."""

import math
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import NamedTuple

from nazar_statusline.history import database as storage
from nazar_statusline.history import settlement, tables
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.job import Job
from nazar_statusline.history.scan import Scan, Task, scan
from nazar_statusline.ledger.rows import Rows, key_of
from nazar_statusline.system import files
from nazar_statusline.system.paths import real
from nazar_statusline.transcript import paths
from nazar_statusline.transcript.cursor import Cursor
from nazar_statusline.transcript.reader import Source

KIND = "transcript"
_RESPONSES_A_BATCH = 3000

Batch = list[tuple[Task, Scan]]


class Found(NamedTuple):
    key: str
    account: str
    file: files.Version


class TranscriptReader:
    """Reads transcripts into the index. `due` are those that have more than the index has read."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job
        self._known = storage.cursors(database, KIND)
        self._found = find(job)
        self.due = [one for one in self._found if not self._known.get(one.key, Cursor()).has_read(one.file)]

    @property
    def unread_bytes(self) -> int:
        return sum(one.file.size for one in self.due)

    def read(self) -> bool:
        """Read what is new. Returns False if the deadline came first.

        Saving a scan twice changes nothing, so two commands may do the same task.
        """
        unfinished = len(self.due)
        with closing(self._batches()) as batches:
            for batch in batches:
                with transaction(self._database):
                    self._save(batch)
                unfinished -= sum(Cursor(*found.cursor).has_read(task.file) for task, found in batch)
                settlement.settle_all(self._database, self._job.deadline)  # while the workers read on
        return unfinished <= len(self._job.unreadable)

    def forget_what_is_gone(self) -> None:
        if gone := self._known.keys() - {found.key for found in self._found}:
            with transaction(self._database):
                storage.forget_cursors(self._database, KIND, gone)

    def _task(self, found: Found, until: float) -> Task:
        job = self._job
        source = Source(found.file.path, found.file.modified_at, job.machine, found.account)
        source = source._replace(account_name=job.accounts.plain_names.get(found.account))
        query = "SELECT offset, size, stamp, mark, state FROM files WHERE kind = ? AND key = ?"
        saved = found.key in self._known and self._database.execute(query, [KIND, found.key]).fetchone()
        *place, state = saved or (None,)
        return Task(found.key, source, found.file, Cursor(*place), state, until)

    def _scans(self) -> Generator[tuple[Task, Scan | OSError], None, None]:
        until = (time.monotonic() + self._job.deadline) / 2  # the other half is for saving what was read
        if until == math.inf and len(self.due) > 1:
            from nazar_statusline.history import workers

            tasks = [self._task(found, until) for found in self.due]
            with closing(workers.scans(tasks)) as scans:
                yield from zip(tasks, scans, strict=True)
            return
        for task in (self._task(found, until) for found in self.due):
            yield task, scan(task)
            if time.monotonic() > until:
                return

    def _batches(self) -> Generator[Batch, None, None]:
        """Yield the scans some at a time. The index is only locked while those are saved, and a kill loses little."""
        batch = []
        responses = 0
        with closing(self._scans()) as scans:
            for task, found in scans:
                self._job.advance(task.file.size)
                if isinstance(found, Scan):
                    batch.append((task, found))
                    responses += len(found.rows.responses)
                elif not isinstance(found, FileNotFoundError):
                    self._job.unreadable.append(found)
                if responses > _RESPONSES_A_BATCH:
                    yield batch
                    batch = []
                    responses = 0
        if batch:
            yield batch

    def _save(self, batch: Batch) -> None:
        together = Rows()
        for task, found in batch:
            for table in tables.ALL:
                getattr(together, table.name).extend(getattr(found.rows, table.name))
            held = {session.session for session in found.rows.sessions}
            if task.state:
                query = "SELECT sessions FROM files WHERE kind = ? AND key = ?"
                held.update(*(known.splitlines() for (known,) in self._database.execute(query, [KIND, task.key])))
            storage.save_cursor(self._database, KIND, task.key, Cursor(*found.cursor), "\n".join(held), found.state)
        tables.save(self._database, together)


def sessions_with_a_transcript(database: Database) -> set[str]:
    held = database.execute("SELECT sessions FROM files WHERE kind = ?", [KIND])
    return {session for (sessions,) in held for session in sessions.splitlines()}


def find(job: Job) -> list[Found]:
    """Return every transcript, the oldest first: a parent before its fork, and what the client will delete next."""
    found = []
    for root, account in _roots(job.accounts.config_dirs).items():
        if job.only is None:
            listed = paths.below(root, job.unreadable.append)
        else:
            listed = _within(root, job.only)
        for path in listed:
            if file := files.version(path):
                found.append(Found(f"{key_of(path):x}", account, file))
    first = job.first and paths.session_id_of(job.first)
    return sorted(found, key=lambda one: (not first or first not in one.file.path, one.file.modified_at))


def _roots(config_dirs: dict[str, str]) -> dict[str, str]:
    """Return each folder of transcripts once, with its account. A shared one goes to the account that holds it."""
    roots: dict[str, str] = {}
    for account, folder in config_dirs.items():
        for root in paths.project_roots(real(folder)):
            if real(root) == root or real(root) not in roots:
                roots[real(root)] = account
    return roots


def _within(root: str, chosen: list[str]) -> Iterator[str]:
    """Yield the paths that lie in this folder, spelled as a walk of it gives them."""
    for path in chosen:
        above, is_in_projects, rest = path.rpartition("/projects/")
        if is_in_projects and real(f"{above}/projects") == root:
            yield f"{root}/{rest}"
        elif path.startswith(f"{root}/"):
            yield path
