"""Converting the index of 0.2.0 to 0.4.0, which was the only copy of what the client had deleted.

It is read a few sessions at a time and never written to, so a render can stop anywhere. Once the archive has all of it,
the file is deleted, and none of this runs again.
"""

import json
import sqlite3
from bisect import bisect_right
from collections import defaultdict
from contextlib import closing

from nazar_statusline.core.formats import MINUTE
from nazar_statusline.history import database as storage
from nazar_statusline.history import tables, transcripts
from nazar_statusline.history.archive import take_in
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.job import Job
from nazar_statusline.ledger import merging, rows
from nazar_statusline.ledger.rows import Response, Rows, Session, Statement, key_of
from nazar_statusline.system import files, timestamps

# The steps that those releases took from version 1 on. They never change.
_STEPS = "migrations/2-one-table-of-turns.sql", "migrations/3-one-ledger.sql"
_SESSIONS_AT_A_TIME = 10
_END = "\U0010ffff"  # sorts after every id
_OF_THE_LOG = "spending", "quota_readings", "logged_turns", "logged_compactions"
_RESCUED = 0  # the `file` of a row that stood in for those of a damaged page


def convert(database: Database, job: Job) -> bool:
    """Take in what the earlier indexes have and the transcripts no longer do.

    Returns False if the deadline came first.
    """
    for path in _paths(job):
        progress = f"converted {storage.identity_of(path)} {files.size(path)}"
        try:
            with closing(storage.open_untouched(path)) as old:
                old.text_factory = lambda data: data.decode(errors="replace")
                if not _convert(database, job, old, progress):
                    return False
        except sqlite3.Error as error:
            if storage.is_busy(error):
                raise
            if not storage.is_damage(error):
                job.problems.append(f"The earlier index {path} cannot be used: {error}. It stays, for another try.")
                continue
            with transaction(database):
                storage.set_basis(database, progress, _END)
                storage.set_basis(database, f"{progress} damaged", "yes")
    return True


def retire(database: Database, job: Job) -> None:
    """Delete the earlier indexes that the archive now has whole. A damaged one stays, as more may be in there."""
    if database.execute("SELECT 1 FROM unarchived").fetchone():
        return
    for path in _paths(job):
        progress = f"converted {storage.identity_of(path)} {files.size(path)}"
        if storage.basis(database, progress) != _END:
            continue
        database.execute("PRAGMA wal_checkpoint(FULL)")  # so that the new index is on the disk
        if storage.basis(database, f"{progress} damaged"):
            files.replace(path, storage.unused_name(f"{job.home.index}.damaged"))
        for suffix in ("", "-wal", "-shm"):
            files.remove(path + suffix)


def _paths(job: Job) -> list[str]:
    folder, _, name = job.home.index.rpartition("/")
    aside = (one for one in sorted(files.names(folder)) if one.startswith(f"{name}.earlier"))
    paths = [f"{folder}/{one}" for one in aside if not one.endswith(("-wal", "-shm"))]
    if not job.is_kept and files.regular_size(job.home.index):  # then it has not been moved aside
        paths.append(job.home.index)
    return paths


def _convert(database: Database, job: Job, old: sqlite3.Connection, progress: str) -> bool:
    (version,) = old.execute("PRAGMA user_version").fetchone()
    done = storage.basis(database, progress) or ""
    if not 0 < version < storage.FIRST_ARCHIVED_VERSION or done == _END:
        return True
    lost_days = _lost_days(old, job) if version > len(_STEPS) else set()
    read_again = storage.cursors(database, transcripts.KIND).keys()
    ids = [identity for (identity,) in old.execute("SELECT id FROM sessions WHERE id > ? ORDER BY id", [done])]
    for last in (*ids[_SESSIONS_AT_A_TIME - 1 :: _SESSIONS_AT_A_TIME], _END):
        with transaction(database):
            try:
                with closing(_piece(old, version, done, last, bool(lost_days))) as piece:
                    found = _Converter(database, piece, job.machine).converted(set(read_again), lost_days)
                    database.executemany(
                        "INSERT OR IGNORE INTO model_names VALUES (?, ?)", piece.execute("SELECT * FROM model_names")
                    )
            except sqlite3.Error as error:
                if not storage.is_damage(error):
                    raise
                found = Rows()
                storage.set_basis(database, f"{progress} damaged", "yes")
            take_in(database, found, is_archived=False)
            storage.set_basis(database, progress, done := last)
        if job.is_late:
            break
    return done == _END


def _lost_days(old: sqlite3.Connection, job: Job) -> set[str]:
    """Return the days of the log that only the index still has."""
    read = {name for (name,) in old.execute("SELECT key FROM files WHERE kind = 'log'")}
    return {name[: len("2026-03-01")] for name in read - set(files.names(job.home.history))}


def _piece(old: sqlite3.Connection, version: int, after: str, last: str, with_the_log: bool) -> sqlite3.Connection:
    """Return an index of version 3 with the sessions between two ids."""
    piece = sqlite3.connect(":memory:")
    for kind, name, definition in old.execute(
        "SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL"
    ).fetchall():
        piece.execute(definition)
        if kind != "table" or name == "files" or (name in _OF_THE_LOG and not with_the_log):
            continue
        columns = [column for _, column, *_ in old.execute(f"PRAGMA table_info({name})")]
        owner = "id" if name == "sessions" else "session"
        if owner in columns:
            found = old.execute(f"SELECT * FROM {name} WHERE {owner} > ? AND {owner} <= ?", [after, last])
        else:
            found = old.execute(f"SELECT * FROM {name} WHERE ?", [name == "model_names"])
        piece.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", found)
    for step in _STEPS[version - 1 :]:
        storage.run_script(piece, step)
    return piece


class _Converter:
    """Turns a piece into today's rows, less those that the transcripts have given again."""

    def __init__(self, database: Database, piece: sqlite3.Connection, machine: str) -> None:
        self._database = database
        self._piece = piece
        self._machine = machine

    def _all(self, table: str, condition: str = "") -> list[sqlite3.Row]:
        cursor = self._piece.cursor()
        cursor.row_factory = sqlite3.Row
        return cursor.execute(f"SELECT * FROM {table} {condition}").fetchall()

    def _has(self, table: str, condition: str, *values: object) -> bool:
        return bool(self._database.execute(f"SELECT 1 FROM {table} WHERE {condition}", values).fetchone())

    def _start(self, old: sqlite3.Row, moment: float | None) -> tuple[str, float, str]:
        return old["session"], round(moment or 0, 3), self._machine

    def converted(self, read_again: set[str], lost_days: set[str]) -> Rows:
        found = Rows(responses=self._responses(read_again))
        found.sessions = [self._session(old) for old in self._all("sessions")]
        last_times = {session.session: session.time for session in found.sessions}
        first_times = {one.session: one.time for one in reversed(found.responses)}
        kept = {response.key for response in found.responses}
        found.turns = [self._turn(old) for old in self._all("turns") if old["response"] in kept]
        _give_turns(found)
        found.statements = [*self._endings(), *self._refusals(), *self._renders(lost_days)]
        for old in self._all("compactions", "WHERE is_recorded"):
            found.compactions.append(
                rows.Compaction(*self._start(old, old["time"]), old["before"] or 0, old["trigger"], old["after"])
            )
        for old in self._all("moves"):
            if not self._has("moves", "session = ?", old["session"]):
                moment = old["time"] or first_times.get(old["session"])
                found.moves.append(rows.Move(*self._start(old, moment), old["origin"], old["project"]))
        for old in self._all("agent_types"):
            found.agents.append(
                rows.Agent(*self._start(old, last_times.get(old["session"])), old["agent"], old["type"])
            )
        return found

    def _session(self, old: sqlite3.Row) -> Session:
        session = Session(old["id"], old["last"] or 0, self._machine, is_fork=int(old["parent"] is not None))
        for name in ("account", "name", "title", "project", "origin", "branch", "is_headless", "optional_start"):
            setattr(session, name, old[name])
        for stored in tables.SESSIONS.find(self._database, [session.session]):
            return merging.session(session, stored)
        return session

    def _responses(self, read_again: set[str]) -> list[Response]:
        old_rows = self._all("responses", "WHERE key IS NOT NULL AND time IS NOT NULL ORDER BY time")
        known = {response.key for response in tables.RESPONSES.find(self._database, (old["key"] for old in old_rows))}
        shared = [name for name in merging.facts_of(Response)[4:] if old_rows and name in old_rows[0].keys()]  # noqa: SIM118
        found = []
        for old in old_rows:
            if old["key"] not in known and not self._is_known_by_another_key(old, read_again):
                facts = {name: old[name] for name in shared if old[name] is not None}
                found.append(Response(*self._start(old, old["time"]), old["key"], **facts))
        return found

    def _is_known_by_another_key(self, old: sqlite3.Row, read_again: set[str]) -> bool:
        """Return whether a transcript has given this response again. Those releases took some for two."""
        moment = old["time"]
        if old["file"] == _RESCUED:
            return self._has("responses", "session = ?", old["session"])
        if old["file"] is not None and f"{old['file']:x}" not in read_again:
            return False
        if old["file"] is None and old["message"] is not None:
            return False
        earliest = moment - (0.001 if old["file"] is None else 10 * MINUTE)
        return self._has("responses", "session = ? AND time BETWEEN ? AND ?", old["session"], earliest, moment + 0.001)

    def _turn(self, old: sqlite3.Row) -> rows.Turn:
        names = "model", "tokens", "peak", "delta", "growth", "compaction", "cause", "sources"
        facts = {name: old[name] for name in names if old[name] is not None}
        return rows.Turn(*self._start(old, old["time"]), old["response"], old["number"], old["start"], **facts)

    def _endings(self) -> list[Statement]:
        found = []
        for old in self._all("cost_states"):
            key = key_of(f"{old['started']} {old['total']}")
            if not self._has("statements", "session = ? AND key = ?", old["session"], key):
                by_model = json.loads(old["by_model"])
                ending = Statement(*self._start(old, old["after"]), key, rows.ENDING, old["total"], old["started"])
                ending.by_model = json.dumps({model: [dollars] for model, dollars in by_model.items()})
                ending.model = max(by_model, key=by_model.__getitem__, default=None)
                ending.tokens = old["tokens"]
                ending.has_unknown_model = old["has_unknown_model"]
                found.append(ending)
        return found

    def _refusals(self) -> list[Statement]:
        found = []
        for old in self._all("limit_hits"):
            found.append(Statement(*self._start(old, old["time"]), key_of(old["name"]), rows.REFUSAL))
            found[-1].take_readings({old["name"]: (100, old["resets_at"])})
        return found

    def _renders(self, lost_days: set[str]) -> list[Statement]:
        """Return the records of the days whose log is gone. The others are read from the log itself."""
        renders: dict[tuple[str, float], Statement] = {}
        readings: dict[tuple[str, float], rows.Readings] = defaultdict(dict)

        def render_of(old: sqlite3.Row) -> Statement:
            return renders.setdefault(
                (old["session"], old["time"]), Statement(*self._start(old, old["time"]), 0, rows.RENDER, added=0)
            )

        def of_lost_days(table: str, condition: str = "") -> list[sqlite3.Row]:
            return [old for old in self._all(table, condition) if timestamps.write(old["time"])[:10] in lost_days]

        for old in of_lost_days("spending"):
            render = render_of(old)
            for name in ("model", "added", "total", "context", "is_first", "began"):
                setattr(render, name, old[name])
            query = "SELECT logged_number, window, model, project FROM turns WHERE session = ? AND series IS NOT NULL"
            for number, *facts in self._piece.execute(
                f"{query} AND start <= ? ORDER BY start DESC LIMIT 1", [old["session"], old["time"]]
            ):
                render.turn_number = number
                render.window, render.model_name, render.project = facts
        for old in of_lost_days("quota_readings"):
            render_of(old)
            readings[old["session"], old["time"]][old["name"]] = old["percent"], old["resets_at"]
        for place, own in readings.items():
            renders[place].take_readings(own)
        return list(renders.values())


def _give_turns(found: Rows) -> None:
    """Give each response the turn that had begun last."""
    by_session = defaultdict(list)
    for turn in sorted(found.turns, key=lambda turn: turn.start):
        by_session[turn.session].append(turn)
    openers = {turn.response for turn in found.turns}
    for response in found.responses:
        turns = by_session[response.session]
        begun = bisect_right(turns, response.time + 0.001, key=lambda turn: turn.start)
        if response.key in openers:
            response.turn = response.key
        elif begun:
            response.turn = turns[begun - 1].response
