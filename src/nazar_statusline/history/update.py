"""One round of bringing the index and the archive up to date."""

import math
import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from typing import TypeVar

from nazar_statusline.core.values import string
from nazar_statusline.history import accounts, live_quota, machines, retention, settlement, today
from nazar_statusline.history import database as storage
from nazar_statusline.history.archive import Archive
from nazar_statusline.history.database import Database
from nazar_statusline.history.job import Job
from nazar_statusline.history.logs import LogReader
from nazar_statusline.history.sync import Sync
from nazar_statusline.history.transcripts import TranscriptReader
from nazar_statusline.options.model import Options
from nazar_statusline.store import captures
from nazar_statusline.store.home import Home
from nazar_statusline.store.known_accounts import Accounts
from nazar_statusline.system import files, paths

# Given the bytes that there are to read, it gives the function to call as they are read.
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]
Answer = TypeVar("Answer")

_SESSIONS_SPARED = 8
_SECONDS_FOR_EACH_LATER_PART = 0.02  # after the deadline for reading
_PATIENCE_OF_A_RENDER = 0.05


def no_progress(total: int) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda size: None)


def update(database: Database, job: Job, progress: Progress = no_progress) -> bool:
    """Read what is new, settle it, and keep it. Returns False if the job's deadline left some of that undone."""
    settlement.follow_the_price_table(database)
    machines.note_own_name(database, job)
    archive = Archive(database, job)
    transcripts = TranscriptReader(database, job)
    readers = archive, LogReader(database, job), transcripts
    with progress(sum(reader.unread_bytes for reader in readers)) as job.advance:
        is_read = all([reader.read() for reader in readers])  # noqa: C419  (each has its turn)
    sync = Sync(database, job) if job.options.sync_folder and job.only is None and not job.is_a_look else None
    if sync:
        is_read = sync.read() and is_read
    is_read = is_read and _convert_an_earlier_index(database, job)
    if is_read and job.only is None and not job.unreadable:
        transcripts.forget_what_is_gone()
        retention.delete_expired(database, job)
    is_current = settlement.settle_all(database, job.deadline + _SECONDS_FOR_EACH_LATER_PART) and is_read
    accounts.assign(database, job)
    live_quota.follow_the_plans(database, job)
    if not job.is_kept:
        return is_current
    with suppress(OSError):  # the line then shows what it can count itself
        today.leave_note(database, job.home, is_behind=not is_current)
        live_quota.tell_the_line(database, job)
    try:
        is_archived = archive.write(job.deadline + 2 * _SECONDS_FOR_EACH_LATER_PART)
    except OSError as error:
        job.problems.append(
            f"The archive {job.home.archive} cannot be written, so only the index has what is new: {error}"
        )
        return is_current
    if _has_an_earlier_index(job):
        from nazar_statusline.history import earlier_index

        earlier_index.retire(database, job)
    if sync and is_current and is_archived:
        return sync.write(job.deadline + 3 * _SECONDS_FOR_EACH_LATER_PART)
    return is_current and is_archived


def _has_an_earlier_index(job: Job) -> bool:
    return not job.is_kept or any(".earlier" in name for name in files.names(paths.parent(job.home.index)))


def _convert_an_earlier_index(database: Database, job: Job) -> bool:
    """Convert it once the transcripts are read, since those know more of what they still hold."""
    if job.is_a_look or not _has_an_earlier_index(job):
        return True
    from nazar_statusline.history import earlier_index

    return job.only is None and earlier_index.convert(database, job)


def with_the_index(home: Home, use: Callable[[Database], Answer], patience: float | None = None) -> Answer:
    """Open the index's file, use it and close it. One that proves damaged is made again, from the archive."""

    def attempt() -> Answer:
        with closing(storage.open_file(home.index, home.state, patience or Database.patience)) as database:
            return use(database)

    identity = storage.identity_of(home.index)
    try:
        return attempt()
    except sqlite3.Error as error:
        if not storage.is_damage(error):
            raise
    storage.discard(home.index, home.state, identity)
    return attempt()


def catch_up(home: Home, options: Options, own_transcript: str | None, deadline: float) -> bool:
    """Take a render's short turn at the index, and return whether that was all.

    So someone who never runs a command loses nothing when the client deletes its transcripts.
    """
    if sqlite3.sqlite_version_info < storage.OLDEST_SQLITE:
        return True  # `doctor` says so
    job = Job(home, options, Accounts(home), first=own_transcript, deadline=deadline)
    try:
        return with_the_index(home, lambda database: update(database, job), _PATIENCE_OF_A_RENDER)
    except (sqlite3.OperationalError, storage.Busy) as error:
        if storage.is_busy(error):
            return False
        raise


def spare_the_line_a_long_read(job: Job) -> None:
    """Read the latest sessions for `tokens` and `todo`. A render reads only a little of a large transcript."""
    from nazar_statusline.line.layout import Layout
    from nazar_statusline.segment_data.tally import token_totals
    from nazar_statusline.segment_data.todo import todo_progress

    needs = Layout(job.options).needs
    readers = [read for need, read in (("tokens", token_totals), ("todo", todo_progress)) if need in needs]
    latest = map(captures.read, captures.latest_paths(job.home)[:_SESSIONS_SPARED]) if readers else ()
    for path in filter(None, (string(capture.payload.get("transcript_path")) for capture in latest if capture)):
        for read in readers:
            with suppress(OSError):
                read(job.home, path, math.inf)
