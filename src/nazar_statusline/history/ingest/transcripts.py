"""Bring the index up to date with the transcripts, and let go of those that are gone."""

import gc
import itertools
import json
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from nazar_statusline.client import projects
from nazar_statusline.core.values import text
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.ingest import cursors, turn_scan, usage_scan
from nazar_statusline.history.ingest.cursors import Cursor, File
from nazar_statusline.history.ingest.logs import note_session
from nazar_statusline.history.queries import counted_tokens
from nazar_statusline.workspace.repository import Project, repository_of

USAGE, TURNS = "usage", "turns"
_BYTES_WORTH_WORKERS, _MOST_WORKERS = 48 * 1024 * 1024, 4
_BYTES_A_TRANSACTION = 256 * 1024 * 1024
_SESSION_TABLES = ("quarters", "cost_states", "transcript_turns", "transcript_compactions")


class Task(NamedTuple):
    kind: str
    key: str
    account: str
    file: File
    offset: int

    @property
    def size(self) -> int:
        return self.file.size - self.offset


def find(config_dirs: dict[str, str]) -> dict[str, tuple[str, File]]:
    """Each transcript by its key, with its account. The oldest comes first, so a parent comes before its fork."""
    found = [
        (account, file)
        for account, folder in config_dirs.items()
        for path in projects.every_transcript(folder)
        if (file := cursors.look_at(path))
    ]
    found.sort(key=lambda pair: pair[1].modified_at)
    return {f"{cursors.key_of(file.path):x}": (account, file) for account, file in found}


def tasks(database: Database, transcripts: dict[str, tuple[str, File]], turns_since: float | None) -> list[Task]:
    """Turns cost more to find, so they are read only for a question that needs them."""
    counted, followed, due = cursors.load(database, USAGE), cursors.load(database, TURNS), []
    for key, (account, file) in transcripts.items():
        cursor = counted.get(key, Cursor())
        if cursor.stamp != file.stamp:
            has_only_grown = file.size > cursor.offset and cursor.still_fits(file.path)
            due.append(Task(USAGE, key, account, file, cursor.offset if has_only_grown else 0))
        is_wanted = turns_since is not None and file.modified_at >= turns_since and not projects.is_subagents(file.path)
        if is_wanted and followed.get(key, Cursor()).stamp != file.stamp:
            due.append(Task(TURNS, key, account, file, 0))
    return due


def run(database: Database, due: list[Task], advance: Callable[[int], None]) -> None:
    """Saving a scan twice changes nothing, so two commands may do the same task."""
    results = zip(due, _scans(due), strict=True)
    for first in results:
        with transaction(database), _without_collector():
            unsaved_bytes, batch = 0, counted_tokens.Batch()
            for task, scan in itertools.chain([first], results):
                if task.kind == USAGE:
                    batch.add(scan.responses, scan.quarters)
                    _save_usage(database, task, scan)
                else:
                    _save_turns(database, task, scan)
                advance(task.size)
                unsaved_bytes += task.size
                if unsaved_bytes > _BYTES_A_TRANSACTION or batch.is_full:
                    break
            batch.save(database)


@contextmanager
def _without_collector() -> Iterator[None]:
    """A scan makes millions of objects and no cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _scans(due: list[Task]) -> Iterator[Any]:
    workers = min(_MOST_WORKERS, os.cpu_count() or 1, len(due))
    if workers < 2 or sum(task.size for task in due) < _BYTES_WORTH_WORKERS:
        yield from map(_scan, due)
        return
    import multiprocessing

    with multiprocessing.Pool(workers, _prepare_worker) as pool:
        yield from pool.imap(_scan, due, chunksize=max(1, min(8, len(due) // 64)))


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the command's to answer
    gc.disable()


def _scan(task: Task) -> object:
    return usage_scan.scan(task.file.path, task.offset) if task.kind == USAGE else turn_scan.scan(task.file.path)


def _save_usage(database: Database, task: Task, scan: usage_scan.Scan) -> None:
    """All but its responses."""
    database.executemany(
        """INSERT OR IGNORE INTO cost_states
        VALUES (?1, ?2, ?3, coalesce(?4, (SELECT last FROM sessions WHERE id = ?1), ?2), ?5)""",
        scan.cost_states,
    )
    is_main = not projects.is_subagents(task.file.path)
    session = scan.session or (text(projects.session_id_of(task.file.path)) if is_main and scan.name else None)
    if session:
        project = _project(scan.folder) if scan.folder else None
        name, origin = (project.name, project.key if is_main else None) if project else (None, None)
        branch = text(scan.branch) if is_main else None
        note_session(database, session, task.account, scan.name, name, origin, branch, last=scan.last)
    cursor = Cursor(task.file.stamp, scan.offset, cursors.mark_of(task.file.path, scan.offset))
    cursors.save(database, USAGE, task.key, cursor, task.account, session)


def _save_turns(database: Database, task: Task, scan: turn_scan.Scan) -> None:
    for table, rows in (("transcript_turns", scan.turns), ("transcript_compactions", scan.compactions)):
        if scan.turns:
            database.execute(f"DELETE FROM {table} WHERE session = ?", [scan.session])
        if scan.turns and rows:
            columns = ", ".join("?" * (1 + len(rows[0])))
            database.executemany(f"INSERT INTO {table} VALUES ({columns})", [(scan.session, *row) for row in rows])
    cursors.save(database, TURNS, task.key, Cursor(task.file.stamp), task.account, scan.session)


@cache
def _project(folder: str) -> Project:
    return Project(folder, repository_of(folder))


def forget(database: Database, transcripts: dict[str, tuple[str, File]], accounts: list[str], before: float) -> None:
    """The sessions that have no transcript any more, and were last active before that time."""
    rows = database.execute(
        "SELECT key, files.account, session, last FROM files LEFT JOIN sessions ON id = session WHERE kind = ?", [USAGE]
    ).fetchall()
    gone = [
        (key, session, last) for key, account, session, last in rows if key not in transcripts and account in accounts
    ]
    kept = {session for key, _, session, _ in rows if session and key in transcripts}
    expired = [(key, session) for key, session, last in gone if (last or 0) < before and session not in kept]
    if not expired:
        return
    with transaction(database):
        database.executemany(
            "DELETE FROM files WHERE kind IN (?, ?) AND key = ?", [(USAGE, TURNS, key) for key, _ in expired]
        )
        sessions = [(session,) for _, session in expired]
        for table in _SESSION_TABLES:
            database.executemany(f"DELETE FROM {table} WHERE session = ?", sessions)
        query = "DELETE FROM responses WHERE session IN (SELECT value FROM json_each(?))"
        database.execute(query, [json.dumps([session for _, session in expired])])
        is_logged = "EXISTS (SELECT 1 FROM logged_turns WHERE session = ?1)"
        database.executemany(f"DELETE FROM sessions WHERE id = ?1 AND NOT {is_logged}", sessions)
