"""Bringing the index up to date with the transcripts."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import NamedTuple

from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.ingest import cursors, sessions, turns
from nazar_statusline.history.ingest.job import Job
from nazar_statusline.history.ingest.scan import Scan, Task, key_of, scan
from nazar_statusline.history.ledger import rows, settlement
from nazar_statusline.system import files
from nazar_statusline.system.paths import real
from nazar_statusline.transcript import paths
from nazar_statusline.transcript.cursor import Cursor

KIND = "transcript"
_SECONDS_A_BATCH = 0.5
_SECONDS_IN_A_HURRY = 0.03
_RESPONSES_A_BATCH = 20_000


class Found(NamedTuple):
    key: int
    account: str
    file: files.Version


class TranscriptReader:
    """Reads transcripts into the index. `due` are the transcripts that have more than the index has read."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job
        self._known = cursors.load_all(database, KIND)
        self._found = find(job)
        keeps_bookmarks_in = job.home if job.options.keeps_history else None
        self.due = []
        for key, account, file in self._found:
            cursor = self._known.get(f"{key:x}") or Cursor()
            if not cursor.has_read(file):
                self.due.append(Task(key, account, file, cursor, keeps_bookmarks_in, job.parse, job.deadline))

    def read(self) -> bool:
        """Read what is new. Returns False if the deadline came first.

        Saving a scan twice changes nothing, so two commands may do the same task.
        """
        unfinished = len(self.due)
        with closing(self._batches()) as batches:
            for batch in batches:
                with transaction(self._database):
                    for task, found in batch:
                        _save(self._database, task, found)
                        unfinished -= found.cursor.has_read(task.file)
                    for session in {session for _, found in batch for session in found.sessions}:
                        turns.reconcile(self._database, session)
                if not self._job.is_in_a_hurry:
                    settlement.settle_all(self._database)  # while the workers read on
        return unfinished <= len(self._job.unreadable)

    def drop_cursors_of_gone_files(self) -> None:
        """Forget the cursors of deleted files, or each command would load one for every file ever.

        Their figures stay.
        """
        gone = self._known.keys() - {f"{found.key:x}" for found in self._found}
        if gone:
            with transaction(self._database):
                cursors.remove(self._database, KIND, gone)

    def _scans(self) -> Generator[Scan | OSError, None, None]:
        if not self._job.is_in_a_hurry:
            from nazar_statusline.history.ingest import workers

            yield from workers.scans(self.due)
            return
        for task in self.due:
            yield scan(task)
            if time.monotonic() > self._job.deadline:
                return

    def _batches(self) -> Generator[list[tuple[Task, Scan]], None, None]:
        """Yield the scans some at a time. The index is only locked while those are saved, and a kill loses little."""
        seconds = _SECONDS_A_BATCH
        if self._job.is_in_a_hurry:
            seconds = _SECONDS_IN_A_HURRY
        batch = []
        responses = 0
        begun_at = time.monotonic()
        with closing(self._scans()) as scans:
            for found, task in zip(scans, self.due, strict=False):
                self._job.advance(task.file.size)
                if isinstance(found, OSError):
                    if not isinstance(found, FileNotFoundError):
                        self._job.unreadable.append(found)
                    continue
                batch.append((task, found))
                responses += len(found.responses)
                if responses > _RESPONSES_A_BATCH or time.monotonic() - begun_at > seconds:
                    yield batch
                    batch = []
                    responses = 0
                    begun_at = time.monotonic()
        if batch:
            yield batch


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
                found.append(Found(key_of(path), account, file))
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


def _save(database: Database, task: Task, found: Scan) -> None:
    many = database.executemany
    if found.outdated_keys:
        rows.remove(database, found.outdated_keys)
    many(f"DELETE FROM responses WHERE session = ? AND file = {rows.RESCUED}", [(one,) for one in found.sessions])
    owners = rows.save(database, found.responses, found.is_whole)
    _save_turns(database, found, owners)
    many(
        """INSERT INTO cost_states VALUES (?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT (session, started, total) DO UPDATE
        SET tokens = excluded.tokens, has_unknown_model = excluded.has_unknown_model""",
        found.cost_states,
    )
    many("INSERT OR IGNORE INTO limit_hits VALUES (?, ?, ?, ?)", found.limit_hits)
    many("INSERT OR IGNORE INTO moves VALUES (?, ?, ?, ?)", found.moves)
    many("INSERT OR REPLACE INTO agent_types VALUES (?, ?, ?)", found.agent_types)
    for session in found.sessions.values():
        sessions.save(database, session, was_seen_running=False)
        if found.cost_states:
            settlement.mark_with_relatives(database, session.id)
    rows.mark_unsettled(database, found.sessions)
    cursors.save(database, KIND, f"{task.key:x}", found.cursor, task.account, found.sessions)


def _save_turns(database: Database, found: Scan, owners: dict[int, str]) -> None:
    """Save a transcript's turns.

    A fork's inherited turns and compactions stay with its parent, as their responses do.
    """

    def is_own(response: int | None, session: str) -> bool:
        return owners.get(response or 0, session) == session

    if found.is_whole and (owners or found.outdated_keys):
        openers = {turn.response for turn in found.turns}
        turns.drop_outdated(database, (found.responses.keys() | found.outdated_keys) - openers)
    turns.save_transcribed(database, [turn for turn in found.turns if is_own(turn.response, turn.session)])
    turns.save_compactions(database, [row for response, row in found.compactions if is_own(response, row.session)])
