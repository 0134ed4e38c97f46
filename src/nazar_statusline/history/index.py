"""The way to the index: bring it up to date as far as a question needs, then ask."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from nazar_statusline.config.load import load
from nazar_statusline.core.formats import DAY
from nazar_statusline.history import database as storage
from nazar_statusline.history.database import Answer, Database
from nazar_statusline.history.ingest import logs
from nazar_statusline.history.ingest import transcripts as transcript_import
from nazar_statusline.store import known_accounts
from nazar_statusline.store.home import Home
from nazar_statusline.store.sweep import trusted_time

# Given the bytes that there are to read, it gives the function to call as they are read.
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]


def no_progress(total: int) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda size: None)


class Index:
    def __init__(self, home: Home, config_dir: str | None = None, progress: Progress = no_progress) -> None:
        self.home = home
        self.options = load(home)
        self.progress = progress
        self.config_dirs = known_accounts.config_dirs(home, config_dir)
        self.account_names = known_accounts.names(self.config_dirs, self.options.accounts)

    def ask(
        self, question: Callable[[Database], Answer], with_transcripts: bool = True, turns_since: float | None = None
    ) -> Answer:
        """With `turns_since`, the turns of the transcripts that were written to since then are there too."""

        def update_and_ask(database: Database) -> Answer:
            self._update(database, with_transcripts, turns_since)
            return question(database)

        if self.options.history_days == 0 and not self.options.has_mistake:
            storage.remove(self.home.index)
        return storage.using(self.home.index if self.options.keeps_history else None, update_and_ask)

    def _update(self, database: Database, with_transcripts: bool, turns_since: float | None) -> None:
        transcripts = transcript_import.find(self.config_dirs) if with_transcripts else {}
        due = transcript_import.tasks(database, transcripts, turns_since) if transcripts else []
        with self.progress(logs.unread_bytes(database, self.home) + sum(task.size for task in due)) as advance:
            logs.update(database, self.home, advance)
            transcript_import.run(database, due, advance)
        now, is_clock_in_doubt = trusted_time(self.home, time.time())
        if with_transcripts and not self.options.has_mistake and not is_clock_in_doubt:
            oldest = now - self.options.history_days * DAY
            transcript_import.forget(database, transcripts, list(self.config_dirs), oldest)
