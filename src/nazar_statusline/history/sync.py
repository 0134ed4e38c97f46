"""Exchanging the archive with other machines. Each writes only into `<sync_folder>/<its id>/`, and reads all of it."""

import math
import time
import zlib
from typing import Any

from nazar_statusline.core import formats
from nazar_statusline.core.formats import DAY, MINUTE
from nazar_statusline.core.values import clean
from nazar_statusline.history import archive, archive_format, machines
from nazar_statusline.history import database as storage
from nazar_statusline.history.archive_format import SUFFIX, Document, Unreadable
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.job import Job
from nazar_statusline.history.queries.reach import SYNCED, SYNCED_MACHINES
from nazar_statusline.history.sync_folder import MOST_BYTES, PATIENCE_SECONDS, WRITTEN, SyncFolder, TooSlow
from nazar_statusline.ledger import merging
from nazar_statusline.ledger.rows import Turn
from nazar_statusline.system import files
from nazar_statusline.transcript.cursor import Cursor

_SENT = "sent"  # this kind of cursor has the stamp of the archive's file, and as its mark a checksum of the rows
_PATIENCE_OF_A_RENDER = 0.15
_SIGN_OF_LIFE_SECONDS = 5 * MINUTE
_FILES_TOLD_OF = 10
_FILES_NAMED = 10
_DAMAGED = "!"  # before the reason
_CAUSE = merging.facts_of(Turn).index("cause")


class Sync:
    """One round. A cursor of a file that could not be taken has the reason as its mark."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job
        patience = PATIENCE_SECONDS if job.deadline == math.inf else _PATIENCE_OF_A_RENDER
        self._folder = SyncFolder(job.options.sync_folder or "", patience)
        self._known = storage.cursors(database, SYNCED)
        self._files: dict[str, files.Version | None] | None = None  # None while the folder cannot be used

    def read(self) -> bool:
        """Read what is new, the latest days first. Returns False if the deadline came before the end."""
        try:
            self._files = self._folder.listed()
        except OSError as error:
            self._complain("read", error, "so other machines' work may be missing")
            return True
        due = {name: file for name, file in self._files.items() if file and file.stamp != self._stamp_of(name)}
        for place, name in enumerate(sorted(due, key=lambda name: name.partition("/")[2], reverse=True)):
            if place and self._job.is_late:
                return False
            try:
                self._read(name, due[name])
            except TooSlow as error:
                self._files = None
                self._complain("read", error, "so other machines' work may be missing")
                return True
            except OSError as error:
                self._known[name] = Cursor(mark=error.strerror or "it cannot be read")
        self._name_what_is_skipped(self._files)
        return True

    def _stamp_of(self, name: str) -> str | None:
        return self._known[name].stamp if name in self._known else None

    def _read(self, name: str, file: files.Version) -> None:
        cursor = Cursor(self._known.get(name, Cursor()).offset, file.size, file.stamp)
        documents = []
        try:
            documents = archive_format.decode(self._folder.read(file), MOST_BYTES)
        except Unreadable as reason:
            cursor.mark = f"{_DAMAGED if reason.is_damaged else ''}{reason}"
        with transaction(self._database):
            for document, found in documents:
                archive.take_in(self._database, found, is_archived=False)
                cursor.offset = max(cursor.offset, round(1000 * (document.written_at or 0)))
                if self._job.machine not in (document.machine, name.partition("/")[0]):
                    machines.note_synced(self._database, document)
            if name.partition("/")[0] == self._job.machine:  # a clone wrote it, or the index was made again
                checksum = _checksum(documents[0][0]) if len(documents) == 1 else ""
                storage.save_cursor(self._database, _SENT, name, Cursor(mark=checksum))
            storage.save_cursor(self._database, SYNCED, name, cursor)
        self._known[name] = cursor

    def _name_what_is_skipped(self, listed: dict[str, files.Version | None]) -> None:
        reasons = {name: self._known[name].mark if file else "it is none of our files" for name, file in listed.items()}
        skipped = [(name, reason.removeprefix(_DAMAGED)) for name, reason in reasons.items() if reason]
        for name, reason in skipped[:_FILES_NAMED]:
            self._job.problems.append(clean(f"{self._folder.path}/{name} is skipped: {reason}."))
        if rest := len(skipped[_FILES_NAMED:]):
            self._job.problems.append(f"{formats.plural(rest, 'more file')} in the sync folder: skipped.")

    def _complain(self, verb: str, error: OSError, consequence: str) -> None:
        cause = error.strerror or error
        self._job.problems.append(f"The sync folder {self._folder.path} cannot be {verb} ({cause}), {consequence}.")

    def write(self, deadline: float) -> bool:
        """Send the days that have changed, the latest first. Returns False if the deadline came before the end."""
        if self._files is None:
            return True
        try:
            return self._write(self._files, deadline)
        except OSError as error:
            self._complain("written", error, "so the others lack this machine's latest work")
            return True

    def _write(self, listed: dict[str, files.Version | None], deadline: float) -> bool:
        now = round(time.time(), 3)
        sent = storage.cursors(self._database, _SENT)
        sources = self._sources()
        today = archive.name_of(self._job.machine, int(now // DAY))
        self._take_back({name for name in sent if name not in sources and name != today and _is_a_days(name)})
        due = [name for name in sources if name not in listed or sources[name] != sent.get(name, Cursor()).stamp]
        due.sort(reverse=True)
        # The latest are settled together, so that each can tell which of the others a reader has to wait for.
        has_sent = False
        for start in range(0, len(due), _FILES_TOLD_OF):
            documents = {name: self._document(name) for name in due[start : start + _FILES_TOLD_OF]}
            changed = [
                name
                for name, one in documents.items()
                if name not in listed or _checksum(one) != sent.get(name, Cursor()).mark
            ]
            coming = changed + due[start + _FILES_TOLD_OF :]
            for name, document in documents.items():
                if has_sent and time.monotonic() > deadline:
                    return False
                if name in changed:
                    has_sent |= self._send(name, document, now, coming)
                with transaction(self._database):
                    storage.save_cursor(self._database, _SENT, name, Cursor(0, 0, sources[name], _checksum(document)))
        if self._is_a_sign_of_life_due(now):
            self._send(today, self._document(today), now, [])
            if today not in sent:
                with transaction(self._database):
                    storage.save_cursor(self._database, _SENT, today, Cursor())
        return True

    def _sources(self) -> dict[str, str]:
        """Return the stamp of each file of the archive that is ours to send, by its name in the folder.

        A history that was copied here has nobody else to send it.
        """
        synced = {machine for (machine,) in self._database.execute(SYNCED_MACHINES)}
        own = self._job.machine
        found = {}
        for name, cursor in storage.cursors(self._database, archive.KIND).items():
            machine, _, file_name = name.partition("/")
            if machine == own and _is_a_days(name):
                found[name] = cursor.stamp
            elif machine not in synced and _is_a_days(name):
                found[f"{own}/{file_name.removesuffix(SUFFIX)}.{machine}{SUFFIX}"] = cursor.stamp
        return found

    def _document(self, name: str) -> Document:
        own, _, file_name = name.partition("/")
        date, _, machine = file_name.removesuffix(SUFFIX).partition(".")
        _, day = archive.day_of(f"{own}/{date}") or ("", 0)
        by_table = archive.rows_of(self._database, machine or own, day * DAY, (day + 1) * DAY)
        if "turns" in by_table:
            by_table["turns"] = list(map(_without_a_files_name, by_table["turns"]))
        return archive_format.document_of(machine or own, by_table, machines.name_of(self._database, machine or own))

    def _send(self, name: str, document: Document, now: float, coming: list[str]) -> bool:
        """Write a file, unless something that is not ours to replace has its name."""
        reason = self._known.get(name, Cursor()).mark
        if name in (self._files or ()) and reason and not reason.startswith(_DAMAGED):
            return False
        is_own_work = document.machine == self._job.machine
        if is_own_work:
            document.written_at = now
            document.others = self._other_files(name, now, coming)
        with transaction(self._database):  # which keeps our other writers out
            if file := self._folder.write(name, archive_format.encode(document)):
                self._known[name] = Cursor(round(1000 * now), file.size, file.stamp)
                storage.save_cursor(self._database, SYNCED, name, self._known[name])
            if is_own_work:
                storage.set_basis(self._database, "sent", f"{now} {document.name}")
        return True

    def _other_files(self, name: str, now: float, coming: list[str]) -> dict[str, float]:
        """Return when the latest other days of our own work were written, or are about to be."""
        written = {other: cursor.offset / 1000 for other, cursor in self._known.items() if self._is_own(other)}
        written |= dict.fromkeys(coming, now)
        days = sorted(other for other in written if archive.day_of(other) and other != name)
        return {other.partition("/")[2]: written[other] for other in days[-_FILES_TOLD_OF:]}

    def _is_own(self, name: str) -> bool:
        return name.partition("/")[0] == self._job.machine and _is_a_days(name) and name in (self._files or ())

    def _take_back(self, names: set[str]) -> None:
        """Remove the files of days that the archive no longer has, as they were left by us."""
        for name in names:
            file = (self._files or {}).get(name)
            if file and self._is_own(name) and name in self._known and not self._known[name].mark:
                self._folder.remove(name)
                del self._known[name]
        if names:
            with transaction(self._database):
                storage.forget_cursors(self._database, _SENT, names)

    def _is_a_sign_of_life_due(self, now: float) -> bool:
        """Return whether to write today's file all the same, so that the others know that nothing is missing."""
        sent_at, _, name = (storage.basis(self._database, "sent") or "0").partition(" ")
        return name != machines.own_name(self._job.options) or not 0 <= now - float(sent_at) < _SIGN_OF_LIFE_SECONDS


def _is_a_days(name: str) -> bool:
    """Return whether we would give a file this name. A sync tool's copy of one is not ours."""
    return bool(WRITTEN.fullmatch(name.partition("/")[2]))


def _checksum(document: Document) -> str:
    return str(zlib.crc32(document.rows))


def _without_a_files_name(turn: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return a turn with only the tool of its heaviest result."""
    cause = turn[_CAUSE] and turn[_CAUSE].partition(" ")[0]
    return (*turn[:_CAUSE], cause, *turn[_CAUSE + 1 :])
