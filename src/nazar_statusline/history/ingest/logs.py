"""Our log's records, folded into the index: turns, compactions, spending and quota readings."""

from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, Literal, NotRequired, TypedDict, cast

import msgspec

from nazar_statusline.client import transcript
from nazar_statusline.core import quota
from nazar_statusline.core.formats import DAY, QUARTER_HOUR
from nazar_statusline.core.ledger import spent_by
from nazar_statusline.core.values import LATEST_TIME, MOST_TOKENS
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.ingest import cursors
from nazar_statusline.history.ingest.cursors import Cursor, File
from nazar_statusline.store import turn_log
from nazar_statusline.store.home import Home
from nazar_statusline.system import files, timestamps

_KIND = "log"
_TIMED_TABLES = ("logged_turns", "logged_compactions", "spending", "quota_readings")
_OPEN_TURNS = 8  # several terminals can each be in a turn of one session
_NO_READING = None, None

_Time = Annotated[float, msgspec.Meta(ge=0, le=LATEST_TIME)]
_Amount = Annotated[float, msgspec.Meta(ge=0, le=1e7)]
_Tokens = Annotated[int, msgspec.Meta(ge=-MOST_TOKENS, le=MOST_TOKENS)]


class Record(TypedDict):
    """What `store.turn_log` writes. Version 1 has nothing from `since` on."""

    v: Literal[1, 2]
    time: _Time
    session: str
    turn: _Tokens
    account: NotRequired[str | None]
    model: NotRequired[str | None]
    project: NotRequired[str | None]
    tokens: NotRequired[_Tokens | None]
    delta: NotRequired[_Tokens | None]
    window: NotRequired[_Tokens | None]
    cost: NotRequired[_Amount | None]
    quota: NotRequired[dict[str, tuple[_Amount, _Time | None]]]
    compaction: NotRequired[str | None]
    since: NotRequired[_Time]
    spent: NotRequired[_Amount | None]
    added: NotRequired[_Amount]
    compactions: NotRequired[_Tokens]
    model_id: NotRequired[str | None]
    name: NotRequired[str | None]
    branch: NotRequired[str | None]
    origin: NotRequired[tuple[str, str | None] | None]


class _Turn(msgspec.Struct, gc=False):
    """A row of `logged_turns`."""

    id: int
    session: str
    series: str
    turn: int
    time: float
    model: str | None = None
    project: str | None = None
    tokens: int | None = None
    delta: int | None = None
    growth: int = 0
    peak: int = 0
    window: int | None = None
    cost: float | None = None
    total: float | None = None
    five_hour: float | None = None
    seven_day: float | None = None
    compaction: str | None = None


def _day_files(home: Home) -> dict[str, File]:
    names = sorted(name for name in files.names(home.history) if name.endswith(turn_log.SUFFIX))
    return {name: file for name in names if (file := cursors.look_at(f"{home.history}/{name}"))}


def unread_bytes(database: Database, home: Home) -> int:
    known = cursors.load(database, _KIND)
    return sum(max(0, file.size - known.get(name, Cursor()).offset) for name, file in _day_files(home).items())


def update(database: Database, home: Home, advance: Callable[[int], None]) -> None:
    days = _day_files(home)
    if {name: file.stamp for name, file in days.items()} == {
        name: one.stamp for name, one in cursors.load(database, _KIND).items()
    }:
        return
    with transaction(database):
        _forget_what_is_gone(database, _day_files(home))
    for name, file in days.items():
        while _read_on(database, name, file, advance):
            pass


def _forget_what_is_gone(database: Database, days: dict[str, File]) -> None:
    """The sweep removes the oldest days. After any other change to what was read, all is read again."""
    known = cursors.load(database, _KIND)
    gone = [name for name in known if name not in days]
    was_swept = not gone or (bool(days) and max(gone) < min(days))
    has_new_past = any(name not in known and name < max(known, default="") for name in days)
    changed = (name for name, cursor in known.items() if name in days and cursor.stamp != days[name].stamp)
    if not was_swept or has_new_past or not all(known[name].still_fits(days[name].path) for name in changed):
        gone, until = list(known), float(LATEST_TIME)
        database.execute("DELETE FROM running_totals")
    else:
        until = (timestamps.read(f"{max(gone)[:10]}T00:00:00Z") or 0) + DAY if gone else 0
    if gone:
        database.executemany("DELETE FROM files WHERE kind = ? AND key = ?", [(_KIND, name) for name in gone])
        for table in _TIMED_TABLES:
            database.execute(f"DELETE FROM {table} WHERE time < ?", [until])
        database.execute(
            """DELETE FROM sessions WHERE id NOT IN (SELECT session FROM logged_turns)
            AND id NOT IN (SELECT session FROM quarters) AND id NOT IN (SELECT session FROM cost_states)"""
        )


def _read_on(database: Database, name: str, file: File, advance: Callable[[int], None]) -> bool:
    """Whether there is more. The cursor is read within the transaction, as another command may have moved it."""
    with transaction(database):
        cursor = cursors.load(database, _KIND).get(name, Cursor())
        if cursor.stamp == file.stamp:
            return False
        lines, end = next(transcript.chunks(file.path, cursor.offset), (b"", cursor.offset))
        add(database, _records(lines))
        has_more = end > cursor.offset
        cursors.save(
            database, _KIND, name, Cursor("" if has_more else file.stamp, end, cursors.mark_of(file.path, end))
        )
    advance(end - cursor.offset)
    return has_more


def _records(lines: bytes) -> Iterator[Record]:
    """A line that was cut short or damaged is skipped."""
    decode = msgspec.json.Decoder(Record).decode
    for line in lines.split(b"\n"):
        try:
            yield decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError):
            continue


def add(database: Database, records: Iterable[Record]) -> None:
    batch = _Batch(database)
    for record in records:
        batch.add(record)
    batch.save()


class _Batch:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.last_id = database.execute("SELECT coalesce(max(id), 0) FROM logged_turns").fetchone()[0]
        self.totals: dict[str, float] = {}
        self.open_turns: dict[str, list[_Turn]] = {}
        self.turns: dict[int, _Turn] = {}
        self.latest: dict[str, Record] = {}
        self.spending: dict[tuple[object, ...], list[Any]] = {}
        self.compactions: list[tuple[object, ...]] = []
        self.readings: list[tuple[object, ...]] = []
        self.last_readings: dict[tuple[object, ...], float] = {}

    def add(self, record: Record) -> None:
        session, moment = record["session"], record["time"]
        if session not in self.latest:
            self._load(session)
        self.latest[session] = record
        spent = spent_by(cast("dict[str, Any]", record), self.totals)
        tokens, trigger = record.get("tokens"), record.get("compaction")
        if spent or tokens or trigger:
            self._add_to_turn(record, spent)
        if spent or (spent is not None and tokens):
            model = record.get("model_id") or record.get("model")
            key = session, record["turn"], moment // QUARTER_HOUR, model
            self.spending.setdefault(key, [session, moment, model, 0])[3] += spent
        if trigger:
            identity = f"{record.get('since')} {record.get('compactions', moment)}"  # a kill can double a record
            self.compactions.append((session, identity, moment, trigger))
        account = record.get("account") or ""
        for name, (percent, resets_at) in record.get("quota", {}).items():
            window = account, name, resets_at
            if self.last_readings.get(window) != percent:
                self.last_readings[window] = percent
                self.readings.append((account, name, moment, percent, resets_at))

    def _load(self, session: str) -> None:
        query = "SELECT * FROM logged_turns WHERE session = ? ORDER BY id DESC LIMIT ?"
        self.open_turns[session] = [_Turn(*row) for row in self.database.execute(query, [session, _OPEN_TURNS])]
        # A session's series are its id, and its id with a space and a time. "!" sorts just after the space.
        query = "SELECT series, total FROM running_totals WHERE series >= ? AND series < ?"
        self.totals.update(self.database.execute(query, [session, session + "!"]))

    def _turn_of(self, record: Record) -> _Turn:
        series, recent = str(record.get("since", "")), self.open_turns[record["session"]]
        number = record["turn"]
        for turn in recent if series else recent[:1]:
            if turn.turn == number and (turn.series == series or (not turn.series and turn is recent[0])):
                return turn
        self.last_id += 1
        recent.insert(0, _Turn(self.last_id, record["session"], series, number, record["time"]))
        del recent[_OPEN_TURNS:]
        return recent[0]

    def _add_to_turn(self, record: Record, spent: float | None) -> None:
        turn, tokens = self._turn_of(record), record.get("tokens")
        self.turns[turn.id] = turn
        if tokens is not None:
            delta = record.get("delta")
            first_step = tokens if delta is None and record["turn"] <= 1 else delta or 0
            turn.growth += max(0, first_step if turn.tokens is None else tokens - turn.tokens)
            turn.tokens, turn.delta, turn.peak = tokens, delta, max(turn.peak, tokens)
        if tokens is not None or turn.tokens is None:
            turn.time = record["time"]
        if spent is not None:
            turn.cost = (turn.cost or 0) + spent
        windows = record.get("quota", {})
        turn.model, turn.project, turn.window = record.get("model"), record.get("project"), record.get("window")
        turn.five_hour = windows.get(quota.FIVE_HOUR, _NO_READING)[0]
        turn.seven_day = windows.get(quota.SEVEN_DAY, _NO_READING)[0]
        turn.total, turn.compaction = record.get("cost"), record.get("compaction") or turn.compaction

    def save(self) -> None:
        many = self.database.executemany
        columns = ", ".join("?" * len(_Turn.__struct_fields__))
        many(
            f"INSERT OR REPLACE INTO logged_turns VALUES ({columns})", map(msgspec.structs.astuple, self.turns.values())
        )
        many("INSERT INTO spending VALUES (?, ?, ?, ?)", self.spending.values())
        many("INSERT OR IGNORE INTO logged_compactions VALUES (?, ?, ?, ?)", self.compactions)
        many("INSERT INTO quota_readings VALUES (?, ?, ?, ?, ?)", self.readings)
        many("INSERT OR REPLACE INTO running_totals VALUES (?, ?)", self.totals.items())
        for session, record in self.latest.items():
            origin, project = record.get("origin") or (None, record.get("project"))
            facts = record.get("account"), record.get("name"), project, origin, record.get("branch")
            note_session(self.database, session, *facts, last=record["time"])
            if record.get("model_id") and record.get("model"):
                many("INSERT OR REPLACE INTO model_names VALUES (?, ?)", [(record["model_id"], record["model"])])


def note_session(database: Database, session: str, *facts: str | None, last: float | None) -> None:
    """`facts` are the account, name, project, origin and branch. What is not known leaves what was."""
    database.execute(
        """INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
        account = coalesce(account, excluded.account), name = coalesce(excluded.name, name),
        project = CASE WHEN origin IS NULL THEN coalesce(excluded.project, project) ELSE project END,
        origin = coalesce(origin, excluded.origin), branch = coalesce(excluded.branch, branch),
        last = max(coalesce(last, 0), coalesce(excluded.last, 0))""",
        [session, *facts, last],
    )
