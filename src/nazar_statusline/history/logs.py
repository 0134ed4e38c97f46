"""Reading the day files that renders append to. Each record is a statement."""

import zlib
from typing import Annotated, Any

from msgspec import Meta, Struct

from nazar_statusline.core.values import LATEST_TIME, MOST_TOKENS, number
from nazar_statusline.history import database as storage
from nazar_statusline.history import tables
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.job import Job
from nazar_statusline.ledger.rows import RENDER, Readings, Rows, Session, Statement, Time
from nazar_statusline.store import turn_log
from nazar_statusline.system import files
from nazar_statusline.transcript.counts import name_of
from nazar_statusline.transcript.cursor import Cursor
from nazar_statusline.transcript.reader import UNKNOWN_SESSION
from nazar_statusline.transcript.records import Count, Dollars, Parser

KIND = "log"
_BYTES_A_TRANSACTION = 512 * 1024

Signed = Annotated[int, Meta(ge=-MOST_TOKENS, le=MOST_TOKENS)]


class Record(Struct, gc=False):
    """What `store.turn_log` writes. Version 1 has no `since`, `spent` or `added`."""

    v: Annotated[int, Meta(ge=1, le=turn_log.RECORD_VERSION)]
    time: Time
    session: str
    turn: Signed
    since: Time | None = None
    account: str | None = None
    name: str | None = None
    model: str | None = None
    model_id: str | None = None
    project: str | None = None
    origin: tuple[str | None, str | None] | None = None
    branch: str | None = None
    tokens: Count | None = None
    delta: Signed | None = None
    window: Count | None = None
    cost: Dollars | None = None
    spent: Dollars | None = None
    added: Dollars | None = None
    is_first: bool | None = None
    began: Time | None = None
    optional_start: Count | None = None
    quota: dict[str, Any] | None = None
    compaction: str | None = None
    compactions: Count | None = None


_RECORDS = Parser(Record)


def rows_of(lines: list[bytes], machine: str, account_names: dict[str, str]) -> Rows:
    """Return the rows of the sound records. A crash can leave one cut short, or followed by NULs."""
    found = Rows()
    latest: dict[str, Record] = {}
    for line in lines:
        line = line.strip(b"\0\r\n")
        if line and (record := _RECORDS.parse(line)):
            statement = _statement(record, zlib.crc32(line), machine)
            found.statements.append(statement)
            latest[statement.session] = record
    for identity, record in latest.items():
        session = Session(identity, record.time, machine, account=name_of(record.account), was_seen_running=1)
        session.account_name = account_names.get(session.account or "")
        session.origin, session.project = map(name_of, record.origin or (None, record.project))
        session.name = name_of(record.name)
        session.branch = name_of(record.branch)
        session.optional_start = record.optional_start
        found.sessions.append(session)
    return found


def _statement(record: Record, key: int, machine: str) -> Statement:
    is_first = record.is_first
    if is_first is None:  # 0.2.0 and 0.3.0 do not say
        is_first = bool(record.spent) and record.spent == record.added == round(record.cost or 0, 9)
    statement = Statement(
        name_of(record.session) or UNKNOWN_SESSION,
        record.time,
        machine,
        key,
        RENDER,
        total=record.cost,
        began=record.began,
        added=None if record.spent is None else record.added or 0,
        spent=record.spent,
        series=record.since,
        is_first=int(is_first),
        model=name_of(record.model_id or record.model),
        model_name=name_of(record.model),
        project=name_of(record.project),
        turn_number=record.turn,
        context=record.tokens,
        delta=record.delta,
        window=record.window,
        compaction=record.compaction and name_of(record.compaction),
        compactions=record.compactions,
        has_unknown_model=None if record.model_id else 0,  # a name alone does not say whose model it is
    )
    if record.quota:
        statement.take_readings(_readings(record.quota))
    return statement


def _readings(written: dict[str, Any]) -> Readings:
    found: Readings = {}
    for name, pair in written.items():
        if name.isidentifier() and type(pair) is list and len(pair) == 2 and number(pair[0], 1e7) is not None:
            found[name[:40]] = pair[0], number(pair[1], LATEST_TIME)
    return found


class LogReader:
    """Reads what is new in the day files. One that is gone takes nothing with it."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job
        self._known = storage.cursors(database, KIND)
        names = () if job.is_a_look else sorted(files.names(job.home.history))
        versions = {
            name: files.version(f"{job.home.history}/{name}") for name in names if name.endswith(turn_log.SUFFIX)
        }
        self._gone = self._known.keys() - versions.keys()
        self._due = {
            name: file
            for name, file in versions.items()
            if file and not self._known.setdefault(name, Cursor()).has_read(file)
        }

    @property
    def unread_bytes(self) -> int:
        return sum(max(0, file.size - self._known[name].offset) for name, file in self._due.items())

    def read(self) -> bool:
        """Read the latest day first. Returns False if the deadline came before the end."""
        if self._gone:
            with transaction(self._database):
                storage.forget_cursors(self._database, KIND, self._gone)
        pieces = 0
        for name, file in reversed(self._due.items()):
            try:
                cursor = self._known[name] if self._known[name].fits(file) else Cursor()
                while not cursor.has_read(file):
                    if pieces and self._job.is_late:
                        return False
                    self._read_on(name, file, cursor)
                    pieces += 1
            except OSError as error:
                self._job.unreadable.append(error)
        return True

    def _read_on(self, name: str, file: files.Version, cursor: Cursor) -> None:
        start = cursor.offset
        lines = [line for chunk in cursor.read_on(file, _BYTES_A_TRANSACTION) for line in chunk]
        found = rows_of(lines, self._job.machine, self._job.accounts.plain_names)
        with transaction(self._database):
            tables.save(self._database, found)
            storage.save_cursor(self._database, KIND, name, cursor)
        self._job.advance(cursor.offset - start)
