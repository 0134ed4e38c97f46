"""Our log's records, folded into the index: turns, compactions, spending and quota readings."""

from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, Literal, NotRequired, TypedDict, cast

import msgspec

from nazar_statusline.core import quota
from nazar_statusline.core.formats import DAY, MINUTE, QUARTER_HOUR
from nazar_statusline.core.ledger import spent_by
from nazar_statusline.core.values import LATEST_TIME, MOST_TOKENS
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.ingest import cursors, turns
from nazar_statusline.history.ingest.turns import TurnRow
from nazar_statusline.store import turn_log
from nazar_statusline.store.home import Home
from nazar_statusline.system import files, timestamps
from nazar_statusline.transcript.cursor import Cursor

_KIND = "log"
_BYTES_A_TRANSACTION = 4 * 1024 * 1024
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


def _day_files(home: Home) -> dict[str, files.Version]:
    names = sorted(name for name in files.names(home.history) if name.endswith(turn_log.SUFFIX))
    return {name: file for name in names if (file := files.version(f"{home.history}/{name}"))}


def unread_bytes(database: Database, home: Home) -> int:
    known = cursors.load(database, _KIND)
    return sum(max(0, file.size - known.get(name, Cursor()).offset) for name, file in _day_files(home).items())


def update(database: Database, home: Home, advance: Callable[[int], None], skip: Callable[[OSError], None]) -> None:
    days, known = _day_files(home), cursors.load(database, _KIND)
    unread = [name for name, file in days.items() if not known.get(name, Cursor()).has_read(file)]
    if not unread and days.keys() == known.keys():
        return
    with transaction(database):
        starts_again = _forget_what_is_gone(database, _day_files(home))
    for name in days if starts_again else unread:
        try:
            while _read_on(database, name, home, advance):
                pass
        except OSError as error:
            skip(error)


def forget_all(database: Database) -> None:
    database.execute("DELETE FROM running_totals")
    _forget(database, list(cursors.load(database, _KIND)), LATEST_TIME)


def _forget_what_is_gone(database: Database, days: dict[str, files.Version]) -> bool:
    """The sweep removes the oldest days. After any other change to what was read, all is read again."""
    known = cursors.load(database, _KIND)
    gone = [name for name in known if name not in days]
    was_swept = not gone or (bool(days) and max(gone) < min(days))
    has_new_past = any(name not in known and name < max(known, default="") for name in days)
    if not was_swept or has_new_past or not all(_fits(known[name], days[name]) for name in known.keys() & days.keys()):
        forget_all(database)
        return True
    if gone:
        _forget(database, gone, (timestamps.read(f"{max(gone)[:10]}T00:00:00Z") or 0) + DAY)
    return False


def _fits(cursor: Cursor, file: files.Version) -> bool:
    try:
        return cursor.fits(file)
    except OSError:
        return True  # what was read stays, and reading on names the file


def _forget(database: Database, days: list[str], until: float) -> None:
    database.executemany("DELETE FROM files WHERE kind = ? AND key = ?", [(_KIND, name) for name in days])
    turns.forget_logged(database, until)
    for table in ("spending", "quota_readings"):
        database.execute(f"DELETE FROM {table} WHERE time < ?", [until])
    database.execute(
        """DELETE FROM sessions WHERE id NOT IN (SELECT session FROM turns)
        AND id NOT IN (SELECT session FROM quarters) AND id NOT IN (SELECT session FROM cost_states)"""
    )


def _read_on(database: Database, name: str, home: Home, advance: Callable[[int], None]) -> bool:
    """Whether there is more. The cursor is read within the transaction, as another command may have moved it."""
    with transaction(database):
        cursor, file = cursors.load(database, _KIND).get(name, Cursor()), files.version(f"{home.history}/{name}")
        if file is None or cursor.has_read(file):
            return False
        start = cursor.offset
        add(database, _records(cursor.read_on(file, _BYTES_A_TRANSACTION)))
        cursors.save(database, _KIND, name, cursor)
    advance(cursor.offset - start)
    return not cursor.has_read(file)


def _records(chunks: Iterable[list[bytes]]) -> Iterator[Record]:
    """A line that was cut short or damaged is skipped."""
    decode = msgspec.json.Decoder(Record).decode
    for lines in chunks:
        for line in lines:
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
        self.last_id = database.execute("SELECT coalesce(max(id), 0) FROM turns").fetchone()[0]
        self.totals: dict[str, float] = {}
        self.open_turns: dict[str, list[TurnRow]] = {}
        self.turns: dict[int, TurnRow] = {}
        self.latest: dict[str, Record] = {}
        self.spending: dict[tuple[object, ...], list[Any]] = {}
        self.compactions: list[tuple[object, ...]] = []
        self.first_sizes: list[tuple[int, str, float]] = []  # since the batch began, or since a compaction
        self.sized: set[str] = set()
        self.readings: list[tuple[object, ...]] = []
        self.last_readings: dict[tuple[object, ...], tuple[float, float]] = {}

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
            identity = f"logged {record.get('since')} {record.get('compactions', moment)}"  # a kill can double a record
            self.compactions.append((session, identity, moment, trigger))
        if tokens and (trigger or session not in self.sized):
            self.first_sizes.append((tokens, session, moment))
            self.sized.add(session)
        elif trigger:
            self.sized.discard(session)
        account = record.get("account") or ""
        for name, (percent, resets_at) in record.get("quota", {}).items():
            window = account, name, resets_at
            # A figure that stands still is worth a row now and then: it shows when this machine fell silent.
            if self.last_readings.get(window) != (percent, moment // MINUTE):
                self.last_readings[window] = percent, moment // MINUTE
                self.readings.append((account, name, moment, percent, resets_at))

    def _load(self, session: str) -> None:
        latest = "session = ? AND series IS NOT NULL ORDER BY id DESC LIMIT ?"
        self.open_turns[session] = turns.load(self.database, latest, session, _OPEN_TURNS)
        # A session's series are its id, and its id with a space and a time. "!" sorts just after the space.
        query = "SELECT series, total FROM running_totals WHERE series >= ? AND series < ?"
        self.totals.update(self.database.execute(query, [session, session + "!"]))

    def _turn_of(self, record: Record) -> TurnRow:
        series, recent = str(record.get("since", "")), self.open_turns[record["session"]]
        number = record["turn"]
        for turn in recent if series else recent[:1]:
            if turn.logged_number == number and (turn.series == series or (not turn.series and turn is recent[0])):
                return turn
        self.last_id += 1
        times = record["time"], record["time"]
        recent.insert(0, TurnRow(self.last_id, record["session"], number, *times, series=series, logged_number=number))
        del recent[_OPEN_TURNS:]
        return recent[0]

    def _add_to_turn(self, record: Record, spent: float | None) -> None:
        turn = self._turn_of(record)
        self.turns[turn.id] = turn
        if turn.response is None:  # else its transcript says this, and better
            _follow_sizes(turn, record)
        if spent is not None:
            turn.cost = (turn.cost or 0) + spent
        windows = record.get("quota", {})
        turn.model, turn.project, turn.window = record.get("model"), record.get("project"), record.get("window")
        turn.five_hour = windows.get(quota.FIVE_HOUR, _NO_READING)[0]
        turn.seven_day = windows.get(quota.SEVEN_DAY, _NO_READING)[0]
        turn.total = record.get("cost")

    def save(self) -> None:
        many = self.database.executemany
        turns.save(self.database, self.turns.values())
        many("INSERT INTO spending VALUES (?, ?, ?, ?)", self.spending.values())
        many("INSERT OR IGNORE INTO compactions VALUES (?, ?, 0, ?, ?, NULL, NULL)", self.compactions)
        awaits_a_size = "NOT is_recorded AND after IS NULL AND session = ? AND time <= ?"
        many(f"UPDATE compactions SET after = ? WHERE {awaits_a_size}", self.first_sizes)
        many("INSERT INTO quota_readings VALUES (?, ?, ?, ?, ?)", self.readings)
        many("INSERT OR REPLACE INTO running_totals VALUES (?, ?)", self.totals.items())
        for session, record in self.latest.items():
            origin, project = record.get("origin") or (None, record.get("project"))
            facts = record.get("account"), record.get("name"), project, origin, record.get("branch")
            note_session(self.database, session, *facts, record["time"], None)
            turns.reconcile(self.database, session)
            if record.get("model_id") and record.get("model"):
                many("INSERT OR REPLACE INTO model_names VALUES (?, ?)", [(record["model_id"], record["model"])])


def _follow_sizes(turn: TurnRow, record: Record) -> None:
    tokens, delta = record.get("tokens"), record.get("delta")
    if tokens is not None:
        # A session whose very first payload had a count was already running, as when the line is installed.
        is_new_context = delta is None and record["turn"] <= 1 and record.get("since") != record["time"]
        first_step = tokens if is_new_context else delta or 0
        turn.growth += max(0, first_step if turn.tokens is None else tokens - turn.tokens)
        turn.tokens, turn.delta, turn.peak = tokens, delta, max(turn.peak, tokens)
    if tokens is not None or turn.tokens is None:
        turn.time = record["time"]
    turn.compaction = record.get("compaction") or turn.compaction


def note_session(database: Database, *row: object) -> None:
    """A row of `sessions`. What is not known leaves what was."""
    database.execute(
        """INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
        account = coalesce(account, excluded.account), name = coalesce(excluded.name, name),
        project = CASE WHEN origin IS NULL THEN coalesce(excluded.project, project) ELSE project END,
        origin = coalesce(origin, excluded.origin), branch = coalesce(excluded.branch, branch),
        last = max(coalesce(last, 0), coalesce(excluded.last, 0)),
        is_headless = coalesce(excluded.is_headless, is_headless)""",
        row,
    )
