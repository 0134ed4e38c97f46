"""The ledger's tables, and the one way in which rows get into them, from wherever they come."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import starmap
from operator import attrgetter
from typing import Any, Generic

from msgspec.structs import astuple, replace

from nazar_statusline.core.formats import DAY
from nazar_statusline.ledger import merging, rows
from nazar_statusline.ledger.merging import SomeRow
from nazar_statusline.ledger.rows import Response, Row, Rows, Session


@dataclass(frozen=True)
class Table(Generic[SomeRow]):
    """`key` names the columns that identify a row. If that is a single one, it does so over all sessions."""

    name: str
    kind: type[SomeRow]
    key: tuple[str, ...]
    merged: Callable[[SomeRow, SomeRow], SomeRow]

    @property
    def columns(self) -> str:
        return ", ".join(self.kind.__struct_fields__)

    def load(self, database: sqlite3.Connection, condition: str, *values: object) -> list[SomeRow]:
        return list(starmap(self.kind, database.execute(f"SELECT {self.columns} FROM {self.name} {condition}", values)))

    def find(self, database: sqlite3.Connection, keys: Iterable[object]) -> list[SomeRow]:
        return self.load(database, f"WHERE {self.key[0]} IN (SELECT value FROM json_each(?))", json.dumps(list(keys)))

    def store(self, database: sqlite3.Connection, changed: Iterable[SomeRow]) -> None:
        places = ", ".join("?" * len(self.kind.__struct_fields__))
        statement = f"INSERT OR REPLACE INTO {self.name} ({self.columns}) VALUES ({places})"
        database.executemany(statement, map(astuple, changed))

    def stored_like(self, database: sqlite3.Connection, found: list[SomeRow]) -> list[SomeRow]:
        """Return the stored rows among which are all that have the key of one of these."""
        if "time" not in self.key:
            return self.find(database, {getattr(row, self.key[0]) for row in found})
        condition = "WHERE session = ? AND time BETWEEN ? AND ?"
        return [
            row for session, span in _spans(found).items() for row in self.load(database, condition, session, *span)
        ]


SESSIONS = Table("sessions", Session, ("session",), merging.session)
RESPONSES = Table("responses", Response, ("key",), merging.response)
STATEMENTS = Table("statements", rows.Statement, ("session", "time", "key"), merging.first)
TURNS = Table("turns", rows.Turn, ("response",), merging.turn)
COMPACTIONS = Table("compactions", rows.Compaction, ("session", "time", "before"), merging.later)
MOVES = Table("moves", rows.Move, ("session", "time", "origin"), merging.first)
AGENTS = Table("agents", rows.Agent, ("session", "agent"), merging.earlier)
PULL_REQUESTS = Table("pull_requests", rows.PullRequest, ("session", "repository", "number"), merging.earlier)
ALL: tuple[Table[Any], ...] = SESSIONS, RESPONSES, STATEMENTS, TURNS, COMPACTIONS, MOVES, AGENTS, PULL_REQUESTS

WHOLE = 0.0  # as the time since which something has changed

# Without an adapter, `sqlite3` searches for one at each None, which is a third of the time that a wide row takes.
sqlite3.register_adapter(type(None), lambda none: none)


def save(database: sqlite3.Connection, found: Rows, is_archived: bool = False) -> None:
    """Merge rows into the index, and note what then has to be settled and archived.

    Saving them twice changes nothing.
    """
    batch = _Batch(database)
    batch.merge(SESSIONS, _with_spans(database, found, is_archived))
    owners = {row.key: row.session for row in batch.merge(RESPONSES, found.responses)}
    batch.mark_forks()
    # A fork's inherited turns and compactions stay with its parent, as their responses do.
    batch.merge(TURNS, [row for row in found.turns if owners.get(row.response, row.session) == row.session])
    compactions = [row for row in found.compactions if owners.get(row.response or 0, row.session) == row.session]
    batch.merge(COMPACTIONS, compactions)
    others: tuple[Table[Any], ...] = STATEMENTS, MOVES, AGENTS, PULL_REQUESTS
    for table in others:
        batch.merge(table, getattr(found, table.name))
    names = {(row.model, row.model_name) for row in found.statements if row.model and row.model_name}
    database.executemany("INSERT OR REPLACE INTO model_names VALUES (?, ?)", names)
    mark_unsettled(database, batch.unsettled.items())
    mark_unarchived(database, batch.unarchived, only_whole_days=is_archived)


def _spans(found: Iterable[Row]) -> dict[str, tuple[float, float]]:
    times: dict[str, list[float]] = {}
    for row in found:
        times.setdefault(row.session, []).append(row.time)
    return {session: (min(own), max(own)) for session, own in times.items()}


def _with_spans(database: sqlite3.Connection, found: Rows, is_archived: bool) -> list[Session]:
    """Return a row for each session that is named, which reaches from its first row to its last."""
    others = [row for table in ALL[1:] for row in getattr(found, table.name)]
    spans = _spans(others)
    named = {session.session for session in found.sessions}
    machines = {row.session: row.machine for row in others if row.session not in named}
    sessions = found.sessions + [Session(session, 0, machine) for session, machine in machines.items()]
    stored = {} if is_archived else {one.session: one.time for one in SESSIONS.find(database, named)}
    for session in sessions:
        if span := spans.get(session.session):
            session.first = min(span[0], session.first or span[0])
            session.time = max(span[1], session.time)
        if not session.was_seen_running:  # a transcript has the latest names, whenever its last response was
            session.time = max(session.time, stored.get(session.session, 0))
    return [session for session in sessions if session.time]


class _Batch:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._forks: set[str] = set()
        self.unsettled: dict[str, float] = {}  # since when, by session
        self.unarchived: dict[tuple[str, int], float] = {}  # the same, by machine and day

    def merge(self, table: Table[SomeRow], found: list[SomeRow]) -> list[SomeRow]:
        """Merge rows into their table. Returns how those now stand of which there was a copy before."""
        if not found:
            return []
        key_of = attrgetter(*table.key)
        known = {key_of(row): row for row in table.stored_like(self._database, found)}
        changed = {}
        met = {}
        for row in found:
            key = key_of(row)
            old = known.get(key)
            if old is not None:
                row = met[key] = self._merged(table, old, row)
                if row == old:
                    continue
                self._note_replaced(old, row)
            known[key] = changed[key] = row
        table.store(self._database, changed.values())
        self._note_changed(changed.values(), bears_on_costs=table is not SESSIONS)
        return list(met.values())

    def _merged(self, table: Table[SomeRow], old: SomeRow, new: SomeRow) -> SomeRow:
        merged = table.merged(old, new)
        if isinstance(old, Response) and isinstance(new, Response) and old.session != new.session:
            copies = [one.session for one in (old, new) if one.is_copy]
            self._forks.update(copies or (old.session, new.session))  # unmarked, either may be the fork
        if isinstance(merged, Response) and old.machine != new.machine and old.session == new.session:
            # Both have its transcript. It belongs to the one that was seen running the session.
            (session,) = SESSIONS.find(self._database, [merged.session])
            machines = sorted((old.machine, new.machine))
            merged.machine = session.machine if session.machine in machines else machines[0]
        return merged

    def mark_forks(self) -> None:
        stored = SESSIONS.find(self._database, self._forks) if self._forks else []
        self.merge(SESSIONS, [replace(session, is_fork=1) for session in stored])

    def _note_replaced(self, old: Row, new: Row) -> None:
        if isinstance(old, Session):
            if isinstance(new, Session) and old.is_fork != new.is_fork:
                self.unsettled[old.session] = WHOLE
        elif (old.session, old.machine) != (new.session, new.machine):
            self.unsettled[old.session] = WHOLE
            self.unarchived[old.machine, int(old.time // DAY)] = WHOLE

    def _note_changed(self, changed: Iterable[Row], bears_on_costs: bool) -> None:
        unsettled, unarchived = self.unsettled, self.unarchived
        for row in changed:
            moment = row.time
            if bears_on_costs and moment <= unsettled.get(row.session, moment):
                unsettled[row.session] = moment
            day = row.machine, int(moment // DAY)
            if moment <= unarchived.get(day, moment):
                unarchived[day] = moment


def mark_unsettled(database: sqlite3.Connection, sessions: Iterable[tuple[str, float]]) -> None:
    statement = "INSERT INTO unsettled VALUES (?, ?) ON CONFLICT (session) DO UPDATE SET since = min(since, ?2)"
    database.executemany(statement, sessions)


def mark_unarchived(
    database: sqlite3.Connection, days: dict[tuple[str, int], float], only_whole_days: bool = False
) -> None:
    statement = (
        "INSERT INTO unarchived VALUES (?, ?, ?) ON CONFLICT (machine, day) DO UPDATE SET since = min(since, ?3)"
    )
    marks = ((*day, since) for day, since in days.items() if since == WHOLE or not only_whole_days)
    database.executemany(statement, marks)


def delete(database: sqlite3.Connection, table: Table[Any], condition: str, *values: object) -> None:
    """Delete rows from the index, and have them taken out of the archive."""
    query = f"SELECT DISTINCT machine, CAST(time / {DAY} AS INTEGER) FROM {table.name} WHERE {condition}"
    days = dict.fromkeys(database.execute(query, values), WHOLE)
    if days:
        mark_unarchived(database, days)
        database.execute(f"DELETE FROM {table.name} WHERE {condition}", values)


def definitions() -> Iterator[str]:
    """Yield the statements that make the tables.

    Those that are looked up over all sessions lie in the order of arrival.
    """
    for table in ALL:
        if table.key[0] == "session":
            yield f"CREATE TABLE {table.name} ({table.columns}, PRIMARY KEY ({', '.join(table.key)})) WITHOUT ROWID"
        else:
            yield f"CREATE TABLE {table.name} ({table.columns}, UNIQUE ({table.key[0]}))"
            yield f"CREATE INDEX {table.name}_by_session ON {table.name} (session, time)"
