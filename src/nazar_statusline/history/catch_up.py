"""A render's short turn at the index, so that someone who never runs a command loses nothing when transcripts go."""

import sqlite3
from contextlib import closing

from nazar_statusline.history import database as storage
from nazar_statusline.history.ingest.job import Job
from nazar_statusline.history.ingest.update import update
from nazar_statusline.options.model import Options
from nazar_statusline.store.home import Home
from nazar_statusline.store.known_accounts import Accounts
from nazar_statusline.transcript.decoder import parse_line

_PATIENCE_SECONDS = 0.05


def catch_up(home: Home, options: Options, own_transcript: str | None, deadline: float) -> bool:
    """Read until the deadline, with the standard library alone. Returns whether that was all."""
    if sqlite3.sqlite_version_info < storage.OLDEST_SQLITE:
        return True  # `doctor` says so
    job = Job(home, options, Accounts(home), parse_line, first=own_transcript, deadline=deadline)
    try:
        with closing(storage.open_file(home.index, home.state, _PATIENCE_SECONDS)) as database:
            return update(database, job)
    except (sqlite3.OperationalError, storage.Busy) as error:
        if storage.is_busy(error):
            return False
        raise
