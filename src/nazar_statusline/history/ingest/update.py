"""One round of bringing the index up to date."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress

from nazar_statusline.core.formats import DAY
from nazar_statusline.core.values import string
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.ingest import retention
from nazar_statusline.history.ingest.job import Job
from nazar_statusline.history.ingest.logs import LogReader
from nazar_statusline.history.ingest.transcripts import TranscriptReader
from nazar_statusline.history.ledger import settlement
from nazar_statusline.history.queries.today import cost_by_account
from nazar_statusline.segment_data import today, transcript_facts
from nazar_statusline.store import captures
from nazar_statusline.store.sweep import trusted_time

# Given the bytes that there are to read, it gives the function to call as they are read.
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]
_SESSIONS_SPARED = 8
_SECONDS_FOR_SETTLING = 0.03  # after the deadline for reading


def no_progress(total: int) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda size: None)


def update(database: Database, job: Job, progress: Progress = no_progress) -> bool:
    """Read what is new in our log and in the transcripts. Returns False if the job's deadline left some of it."""
    settlement.follow_the_price_table(database)
    _merge_linked_accounts(database, job.accounts.aliases)
    log = LogReader(database, job)
    transcripts = TranscriptReader(database, job)
    unread_bytes = log.unread_bytes + sum(task.file.size for task in transcripts.due)
    with progress(unread_bytes) as job.advance:
        has_read_log = log.read()
        has_read_all = transcripts.read() and has_read_log
    if has_read_all and job.only is None and not job.unreadable:
        transcripts.drop_cursors_of_gone_files()
        _delete_expired(database, job)
    has_news = bool(unread_bytes or database.execute("SELECT 1 FROM unsettled").fetchone())
    is_settled = settlement.settle_all(database, job.deadline + _SECONDS_FOR_SETTLING)
    if job.options.keeps_history:
        with suppress(OSError):  # the line then shows what it can count itself
            _leave_todays_cost(database, job, has_news)
            if not job.is_in_a_hurry:
                _spare_the_line_a_long_read(job)
    return has_read_all and is_settled


def _merge_linked_accounts(database: Database, aliases: dict[str, str]) -> None:
    """Merge the accounts that earlier releases kept apart, as their config dir is reached through a link."""
    for old, new in aliases.items():
        if database.execute("SELECT 1 FROM sessions WHERE account = ?", [old]).fetchone():
            with transaction(database):
                for table in ("sessions", "quota_readings"):
                    database.execute(f"UPDATE {table} SET account = ? WHERE account = ?", [new, old])


def _delete_expired(database: Database, job: Job) -> None:
    days = job.options.history_days
    if not days or job.options.has_mistake:
        return
    now, doubted_since = trusted_time(job.home, time.time())
    if not doubted_since:
        retention.delete_expired(database, now - days * DAY)


def _leave_todays_cost(database: Database, job: Job, has_news: bool) -> None:
    midnight, next_midnight = today.bounds_of_day(time.time())
    if has_news or not today.has_note(job.home, midnight):
        costs = cost_by_account(database, midnight, next_midnight)
        if costs is not None:
            today.leave_note(job.home, midnight, costs)


def _spare_the_line_a_long_read(job: Job) -> None:
    """Read large transcripts for the line's segments.

    A render reads only a little of a transcript, so `tokens` and `todo` would be slow to show for a large one.
    """
    from nazar_statusline.line.layout import Layout

    needs = Layout(job.options).needs
    if not needs & {"tokens", "todo"}:
        return
    latest = map(captures.read, captures.latest_paths(job.home)[:_SESSIONS_SPARED])
    for path in filter(None, (string(capture.payload.get("transcript_path")) for capture in latest if capture)):
        if "tokens" in needs:
            transcript_facts.token_totals(job.home, path, job.parse)
        if "todo" in needs:
            transcript_facts.todo_progress(job.home, path, job.parse)
