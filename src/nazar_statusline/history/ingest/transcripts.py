"""Bring the index up to date with the transcripts, and let go of those that are gone."""

import time
from collections import Counter
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from functools import cache

from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.ingest import cursors, responses, turns, workers
from nazar_statusline.history.ingest.logs import note_session
from nazar_statusline.history.ingest.scan import Scan, Task, key_of
from nazar_statusline.sessions import transcript_facts
from nazar_statusline.store.home import Home
from nazar_statusline.system import files
from nazar_statusline.transcript import fast, paths
from nazar_statusline.transcript.cursor import Cursor
from nazar_statusline.workspace.repository import Project, repository_of

KIND = "transcript"
Found = dict[int, tuple[str, files.Version]]  # by key, with the account
Skip = Callable[[OSError], None]
_SECONDS_A_BATCH, _RESPONSES_A_BATCH = 0.5, 20_000
_SESSION_TABLES = ("responses", "quarters", "cost_states", "turns", "compactions", "agent_types")


def find(config_dirs: dict[str, str], only: list[str] | None, skip: Skip) -> Found:
    """The oldest comes first, so a parent comes before its fork."""
    found = [
        (account, file)
        for account, folder in config_dirs.items()
        for root in paths.project_roots(folder)
        for path in (paths.below(root, skip) if only is None else [one for one in only if one.startswith(root + "/")])
        if (file := files.version(path))
    ]
    found.sort(key=lambda pair: pair[1].modified_at)
    return {key_of(file.path): (account, file) for account, file in found}


def tasks(database: Database, found: Found, home: Home | None) -> list[Task]:
    known, unread = cursors.load(database, KIND), Cursor()
    listed = (Task(key, account, file, known.get(f"{key:x}", unread), home) for key, (account, file) in found.items())
    return [task for task in listed if not task.cursor.has_read(task.file)]


def run(database: Database, due: list[Task], advance: Callable[[int], None], skip: Skip) -> None:
    """Saving a scan twice changes nothing, so two commands may do the same task."""
    with closing(_batches(due, advance, skip)) as batches:
        for batch in batches:
            with transaction(database):
                changed = set().union(*(_save(database, task, scan) for task, scan in batch))
                for session in changed:
                    responses.add_up(database, session)
                for session in {session for _, scan in batch for session in scan.sessions}:
                    turns.reconcile(database, session)
    _spare_the_line_a_long_read(due)


def _batches(
    due: list[Task], advance: Callable[[int], None], skip: Skip
) -> Generator[list[tuple[Task, Scan]], None, None]:
    """The index is only locked while a batch is saved, and a kill loses little."""
    batch, rows, begun_at = [], 0, time.monotonic()
    with closing(workers.scans(due)) as scans:
        for task, scan in zip(due, scans, strict=True):
            advance(task.size)
            if isinstance(scan, OSError):
                if not isinstance(scan, FileNotFoundError):
                    skip(scan)
                continue
            batch.append((task, scan))
            rows += len(scan.responses)
            if rows > _RESPONSES_A_BATCH or time.monotonic() - begun_at > _SECONDS_A_BATCH:
                yield batch
                batch, rows, begun_at = [], 0, time.monotonic()
    if batch:
        yield batch


def _save(database: Database, task: Task, scan: Scan) -> set[str]:
    """Returns the sessions whose tokens may have changed."""
    changed = responses.remove(database, scan.outdated_keys) | responses.save(database, scan.responses, scan.is_whole)
    is_known = database.execute("SELECT 1 FROM files WHERE kind = ? AND key = ?", [KIND, f"{task.key:x}"]).fetchone()
    turns.save_scanned(database, scan, is_first_reading=not is_known)
    database.executemany("INSERT OR IGNORE INTO cost_states VALUES (?, ?, ?, ?, ?)", scan.cost_states)
    database.executemany("INSERT OR REPLACE INTO agent_types VALUES (?, ?, ?)", scan.agent_types)
    is_main = not paths.is_subagents(task.file.path)
    for session, notes in scan.sessions.items():
        project = _project(notes.folder) if notes.folder else None
        place = (
            project and project.name,
            project.key if project and is_main else None,
            notes.branch if is_main else None,
        )
        note_session(
            database, session, task.account, notes.name, *place, notes.last, notes.is_headless if is_main else None
        )
    cursors.save(database, KIND, f"{task.key:x}", scan.cursor, task.account, scan.sessions)
    return changed


@cache
def _project(folder: str) -> Project:
    return Project(folder, repository_of(folder))


def _spare_the_line_a_long_read(read: list[Task]) -> None:
    """A render reads only a little of a transcript, so `tokens` and `todo` would be slow to show for a large one."""
    sizes: Counter[str] = Counter()
    for task in read:
        sizes[paths.of_parent(task.file.path)] += task.size
    for path, size in sizes.items():
        if (home := read[0].home) and size >= transcript_facts.A_HANDFUL_OF_RENDERS:
            with suppress(OSError):
                transcript_facts.token_totals(home, path, fast.parse_line)
                transcript_facts.todo_progress(home, path, fast.parse_line)


def forget(database: Database, found: Found, accounts: list[str], before: float) -> None:
    """The sessions that have no transcript any more, and were last active before that time."""
    present, gone, kept = {f"{key:x}" for key in found}, {}, set[str]()
    for key, account, held in database.execute("SELECT key, account, sessions FROM files WHERE kind = ?", [KIND]):
        if key in present or account not in accounts:
            kept.update((held or "").splitlines())
        else:
            gone[key] = set((held or "").splitlines())
    if gone:
        kept.update(session for (session,) in database.execute("SELECT id FROM sessions WHERE last >= ?", [before]))
    expired = {key: sessions for key, sessions in gone.items() if kept.isdisjoint(sessions)}
    if not expired:
        return
    with transaction(database):
        database.executemany("DELETE FROM files WHERE kind = ? AND key = ?", [(KIND, key) for key in expired])
        sessions = [(session,) for session in set().union(*expired.values())]
        for table in _SESSION_TABLES:
            only_transcribed = {"turns": "AND series IS NULL", "compactions": "AND is_recorded"}.get(table, "")
            database.executemany(f"DELETE FROM {table} WHERE session = ? {only_transcribed}", sessions)
        is_logged = "EXISTS (SELECT 1 FROM turns WHERE session = ?1)"
        database.executemany(f"DELETE FROM sessions WHERE id = ?1 AND NOT {is_logged}", sessions)
