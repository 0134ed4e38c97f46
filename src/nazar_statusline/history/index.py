"""The way to the index: bring it up to date, then ask. Whatever keeps an answer from being whole is put into words."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from nazar_statusline.client import profile
from nazar_statusline.config.load import load
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.history import archive
from nazar_statusline.history import database as storage
from nazar_statusline.history.database import Database, Unusable
from nazar_statusline.history.job import Job
from nazar_statusline.history.transcripts import TranscriptReader, find
from nazar_statusline.history.update import Progress, no_progress, spare_the_line_a_long_read, update, with_the_index
from nazar_statusline.store.home import Home
from nazar_statusline.store.known_accounts import Accounts
from nazar_statusline.system import files, paths

Answer = TypeVar("Answer")
_FAILURES = (OSError, sqlite3.Error, Unusable)
_MISSING = "The figures of transcripts that Claude Code has deleted"
_UNREADABLE_NAMED = 10
UNREADABLE = "could not be read, and is left out for now"


class Index:
    """Answers questions about the past. After one, `problems` holds what the user should know of its answer."""

    def __init__(self, home: Home, config_dir: str | None = None, progress: Progress = no_progress) -> None:
        self.home = home
        self.options = load(home)
        self.progress = progress
        self.accounts = Accounts(home, config_dir)
        self.account_names = self.accounts.names(self.options.accounts)
        self.problems: list[str] = []
        self._is_only_a_look = not self.accounts.is_counted(config_dir) and not self._has(config_dir)
        folders = self.accounts.config_dirs.values()
        chosen = profile.account_key(profile.config_dir(config_dir))
        if self._is_only_a_look:
            self.accounts.keep_only([self.accounts.config_dirs[chosen]])
        else:
            self.accounts.keep_only([self.accounts.config_dirs[chosen], *filter(self.accounts.is_counted, folders)])

    def _has(self, config_dir: str | None) -> bool:
        query = "SELECT 1 FROM sessions WHERE account = ?"
        account = profile.account_key(profile.config_dir(config_dir))
        return bool(self.answer_without_reading(lambda database: database.execute(query, [account]).fetchone()))

    def job(self, only: list[str] | None = None, is_kept: bool = False) -> Job:
        return Job(self.home, self.options, self.accounts, is_kept, self._is_only_a_look, only)

    def answer(self, question: Callable[[Database], Answer], only: list[str] | None = None) -> Answer:
        """Read what is new in our own files and in the transcripts, or `only` in these, and then answer."""
        if fault := _sqlite_fault():
            raise Refusal(fault)

        def answer_from(database: Database, is_kept: bool = False) -> Answer:
            job = self.job(only, is_kept)
            with closing(database):
                update(database, job, self.progress)
                answer = question(database)
            self.problems += _unreadable(job.unreadable) + job.problems
            if is_kept:
                spare_the_line_a_long_read(job)
                self.problems += map(" ".join, _past_damage(self.home))
            return answer

        self.problems = []
        if self._is_only_a_look:
            return answer_from(storage.in_memory())
        if self.options.keeps_history:
            try:
                return with_the_index(self.home, lambda database: answer_from(database, is_kept=True))
            except _FAILURES as error:
                return self._from_memory(answer_from, _reason(error))
        if files.size(self.home.index) is None:
            return answer_from(storage.in_memory())
        if self.options.is_history_in_doubt:
            return self._from_memory(answer_from, f"a mistake in {self.home.options} may hide `history_days = 0`")
        return self._from_memory(answer_from, None)

    def catch_up(self, only: list[str] | None = None) -> None:
        if self.options.keeps_history and not self._is_only_a_look:
            self.answer(lambda database: None, only)

    def answer_without_reading(self, question: Callable[[Database], Answer]) -> Answer | None:
        """Answer from the index as it stands, without waiting. Returns None if there is no answer to be had."""
        try:
            with closing(storage.open_to_read(self.home.index)) as database:
                return question(database)
        except _FAILURES:
            return None

    def _from_memory(self, answer_from: Callable[[Database], Answer], reason: str | None) -> Answer:
        """Answer from a copy, and leave the file as it is. `reason` is None if the user has chosen that."""
        outcome = "What is new was not kept."
        try:
            answer = answer_from(storage.copy_in_memory(self.home.index))
        except _FAILURES as error:
            answer = answer_from(storage.in_memory())
            if not archive.listed(self.home.archive):
                outcome = f"{_MISSING} are missing."
            reason = reason or _reason(error)
        if reason:
            self.problems.append(f"The index {self.home.index} cannot be used: {reason}. {outcome}")
        return answer


def _unreadable(errors: list[OSError]) -> list[str]:
    named = errors[:_UNREADABLE_NAMED]
    sentences = [f"{error.filename} {UNREADABLE}: {error.strerror}." for error in named]
    if len(errors) > len(named):
        sentences.append(f"{len(errors) - len(named)} more files could not be read.")
    return sentences


def reach(home: Home, config_dir: str) -> tuple[float | None, int]:
    """Return the time of the newest work that the index has, and how many transcripts have more."""
    index = Index(home, config_dir)

    def question(database: Database) -> tuple[float | None, int]:
        query = "SELECT max((SELECT max(time) FROM responses WHERE session = sessions.session)) FROM sessions"
        (newest,) = database.execute(query).fetchone()
        return newest, len(TranscriptReader(database, index.job()).due)

    if 0 < (index.answer_without_reading(storage.version_of) or 0) < storage.FIRST_ARCHIVED_VERSION:
        index.catch_up()  # which converts it
    return index.answer_without_reading(question) or (None, len(find(index.job())))


def faults(home: Home) -> list[tuple[str, str]]:
    """Return the index's faults for `doctor`, each with what mends it. This reads every page and tries a write."""
    import tempfile

    if fault := _sqlite_fault():
        return [(fault, "Install nazar-statusline with a newer Python.")]
    if not os.path.lexists(paths.parent(home.index)) or not load(home).keeps_history:
        return []
    try:
        with closing(storage.open_file(home.index, home.state)) as database:
            storage.check(database)
        with tempfile.TemporaryFile(dir=paths.parent(home.index), buffering=0) as probe:
            probe.write(b"a full disk shows only on a write")
    except _FAILURES as error:
        fix = "Remove that cause."
        if storage.is_damage(error):
            fix = "Run `nazar-statusline install`, which makes it again from the archive."
        return [(f"The index {home.index} cannot be used: {_reason(error)}.", fix)]
    return _past_damage(home)


def _past_damage(home: Home) -> list[tuple[str, str]]:
    folder, _, name = home.index.rpartition("/")
    copies = [f"{folder}/{copy}" for copy in sorted(files.names(folder)) if copy.startswith(f"{name}.damaged")]
    copies += archive.damaged_files(home.archive)
    problem = f"A file of the history was damaged, and had no copy. {_MISSING} may be incomplete."
    if not copies:
        return []
    return [(problem, f"To end this notice, delete the damaged file: {', '.join(copies)}")]


def _reason(error: Exception) -> str:
    if storage.is_damage(error):
        return f"it is damaged ({error})"
    if storage.is_busy(error):
        return "another program is holding it"
    return str(error)


def _sqlite_fault() -> str | None:
    if sqlite3.sqlite_version_info >= storage.OLDEST_SQLITE:
        return None
    needed = ".".join(map(str, storage.OLDEST_SQLITE))
    return f"The index needs SQLite {needed} or later, and this Python has {sqlite3.sqlite_version}."
