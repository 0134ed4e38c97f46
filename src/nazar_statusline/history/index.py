"""The way to the index: bring it up to date, then ask. Whatever keeps an answer from being whole is put into words."""

import os
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from nazar_statusline.config.load import load
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.history import database as storage
from nazar_statusline.history.database import Database, Unusable
from nazar_statusline.history.ingest import transcripts
from nazar_statusline.history.ingest.update import Progress, Update, no_progress
from nazar_statusline.store import known_accounts
from nazar_statusline.store.home import Home
from nazar_statusline.store.sweep import remove_index
from nazar_statusline.system import files, paths

Answer = TypeVar("Answer")
_FAILURES = (OSError, sqlite3.Error, Unusable)
_MISSING = "The figures of transcripts that Claude Code has deleted"


class Index:
    """After a question, `problems` holds a sentence for each thing that the user should know of its answer."""

    def __init__(self, home: Home, config_dir: str | None = None, progress: Progress = no_progress) -> None:
        self.home = home
        self.options = load(home)
        self.progress = progress
        self.config_dirs = known_accounts.config_dirs(home, config_dir)
        self.account_names = known_accounts.names(self.config_dirs, self.options.accounts)
        self.problems: list[str] = []

    def ask(self, question: Callable[[Database], Answer], only: list[str] | None = None) -> Answer:
        """It first reads what is new in our log and in the transcripts, or `only` in these."""
        if fault := _sqlite_fault():
            raise Refusal(fault)

        def answer_from(database: Database) -> Answer:
            with closing(database):
                update = Update(database, self.home, self.options, self.config_dirs, self.progress)
                update.run(only)
                answer = question(database)
            self.problems += update.problems
            return answer

        self.problems = []
        if self.options.keeps_history:
            try:
                return self._from_the_file(answer_from)
            except _FAILURES as error:
                return self._from_memory(answer_from, _reason(error))
        if self.options.has_mistake and files.size(self.home.index) is not None:
            return self._from_memory(answer_from, f"a mistake in {self.home.options} may hide `history_days = 0`")
        if not self.options.has_mistake:
            remove_index(self.home)
        return answer_from(storage.in_memory())

    def catch_up(self, only: list[str] | None = None) -> None:
        if self.options.keeps_history:
            self.ask(lambda database: None, only)

    def mend(self) -> None:
        """Damage can lie on a page that no question reads, so this looks at them all. Then it catches up."""
        if self.options.keeps_history:
            self.ask(storage.check)

    def glance(self, question: Callable[[Database], Answer]) -> Answer | None:
        """An answer from the index as it stands, without reading or waiting. None if there is none to be had."""
        try:
            with closing(storage.open_to_read(self.home.index)) as database:
                return question(database) if self.options.keeps_history else None
        except _FAILURES:
            return None

    def _from_the_file(self, answer_from: Callable[[Database], Answer]) -> Answer:
        try:
            answer = answer_from(storage.open_file(self.home.index))
        except sqlite3.Error as error:
            if not storage.is_damage(error):
                raise
            from nazar_statusline.history.rescue import rescue

            rescue(self.home.index)
            answer = answer_from(storage.open_file(self.home.index))
        self.problems += map(" ".join, _past_damage(self.home))
        return answer

    def _from_memory(self, answer_from: Callable[[Database], Answer], reason: str) -> Answer:
        try:
            answer, outcome = answer_from(storage.copy_in_memory(self.home.index)), "What is new was not kept."
        except _FAILURES:
            answer, outcome = answer_from(storage.in_memory()), f"{_MISSING} are missing."
        self.problems.append(f"The index {self.home.index} cannot be used: {reason}. {outcome}")
        return answer


def reach(home: Home, config_dir: str) -> tuple[float | None, int]:
    """For `status`: the time of the newest response that the index has, and how many transcripts have more."""
    index = Index(home, config_dir)
    found = transcripts.find(index.config_dirs, None, lambda error: None)

    def question(database: Database) -> tuple[float | None, int]:
        (newest,) = database.execute("SELECT max(time) FROM responses").fetchone()
        return newest, len(transcripts.tasks(database, found, None))

    return index.glance(question) or (None, len(found))


def faults(home: Home) -> list[tuple[str, str]]:
    """For `doctor`: each with what mends it. This reads every page and tries a write."""
    if fault := _sqlite_fault():
        return [(fault, "Install nazar-statusline with a newer Python.")]
    if not os.path.lexists(paths.parent(home.index)) or not load(home).keeps_history:
        return []
    try:
        with closing(storage.open_file(home.index)) as database:
            storage.check(database)
        with tempfile.TemporaryFile(dir=paths.parent(home.index), buffering=0) as probe:
            probe.write(b"a full disk shows only on a write")
    except _FAILURES as error:
        fix = (
            "Run `nazar-statusline install`, which rescues what can be read."
            if storage.is_damage(error)
            else "Remove that cause."
        )
        return [(f"The index {home.index} cannot be used: {_reason(error)}.", fix)]
    return _past_damage(home)


def _past_damage(home: Home) -> list[tuple[str, str]]:
    folder, _, name = home.index.rpartition("/")
    copies = [f"{folder}/{copy}" for copy in sorted(files.names(folder)) if copy.startswith(f"{name}.damaged")]
    problem = f"The index was damaged, and was made again from what could be read. {_MISSING} may be incomplete."
    return [(problem, f"To end this notice, delete the damaged file: {', '.join(copies)}")] if copies else []


def _reason(error: Exception) -> str:
    if storage.is_damage(error):
        return f"it is damaged ({error})"
    return "another program is holding it" if storage.is_busy(error) else str(error)


def _sqlite_fault() -> str | None:
    if sqlite3.sqlite_version_info >= storage.OLDEST_SQLITE:
        return None
    needed = ".".join(map(str, storage.OLDEST_SQLITE))
    return f"The index needs SQLite {needed} or later, and this Python has {sqlite3.sqlite_version}."
