"""One round of bringing the index up to date."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress

from nazar_statusline.core.formats import DAY
from nazar_statusline.history.database import Database
from nazar_statusline.history.ingest import logs, transcripts
from nazar_statusline.history.queries.usage import cost_by_account
from nazar_statusline.options.model import Options
from nazar_statusline.sessions import today
from nazar_statusline.store.home import Home
from nazar_statusline.store.sweep import trusted_time

# Given the bytes that there are to read, it gives the function to call as they are read.
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]
_UNREADABLE_NAMED = 10


def no_progress(total: int) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda size: None)


class Update:
    def __init__(
        self, database: Database, home: Home, options: Options, config_dirs: dict[str, str], progress: Progress
    ) -> None:
        self.database = database
        self.home = home
        self.options = options
        self.config_dirs = config_dirs
        self.progress = progress
        self._unreadable: list[OSError] = []

    def run(self, only: list[str] | None) -> None:
        database, skip = self.database, self._unreadable.append
        found = transcripts.find(self.config_dirs, only, skip)
        due = transcripts.tasks(database, found, self.home if self.options.keeps_history else None)
        unread_log = logs.unread_bytes(database, self.home)
        with self.progress(unread_log + sum(task.size for task in due)) as advance:
            logs.update(database, self.home, advance, skip)
            transcripts.run(database, due, advance, skip)
        now, is_clock_in_doubt = trusted_time(self.home, time.time())
        if only is None and not (self.options.has_mistake or is_clock_in_doubt or self._unreadable):
            transcripts.forget(database, found, list(self.config_dirs), now - self.options.history_days * DAY)
        if self.options.keeps_history and (due or unread_log):
            with suppress(OSError):  # the line then shows what it can count itself
                midnight, next_midnight = today.bounds_of_day(time.time())
                today.leave_for_the_line(self.home, midnight, cost_by_account(database, midnight, next_midnight))

    @property
    def problems(self) -> list[str]:
        named, rest = self._unreadable[:_UNREADABLE_NAMED], self._unreadable[_UNREADABLE_NAMED:]
        sentences = [
            f"{error.filename} could not be read, and is left out for now: {error.strerror}." for error in named
        ]
        return sentences + ([f"{len(rest)} more files could not be read."] if rest else [])
