"""Our log's records, folded into rows of the index: turns, compactions, statements and readings."""

from collections.abc import Iterable

from nazar_statusline.core import quota, running_totals
from nazar_statusline.core.formats import MINUTE
from nazar_statusline.core.values import LATEST_TIME, number, text, whole
from nazar_statusline.history.database import Database
from nazar_statusline.history.ingest import sessions, turns
from nazar_statusline.history.ingest.log_records import LogRecord
from nazar_statusline.history.ingest.sessions import SessionRow
from nazar_statusline.history.ingest.turns import TurnRow
from nazar_statusline.history.ledger import rows

_OPEN_TURNS = 8  # several terminals can each be in a turn of one session
_NO_READING = None, None


def add(database: Database, records: Iterable[LogRecord], aliases: dict[str, str]) -> None:
    """Save the records. `aliases` gives today's key for an account that was logged under that of a link."""
    batch = _Batch(database)
    for record in records:
        record.account = aliases.get(record.account or "", record.account)
        batch.add(record)
    batch.save()


class _Batch:
    def __init__(self, database: Database) -> None:
        self.database = database
        (self.last_turn_id,) = database.execute("SELECT coalesce(max(id), 0) FROM turns").fetchone()
        self.totals: dict[str, float] = {}
        self.open_turns: dict[str, list[TurnRow]] = {}
        self.turns: dict[int | None, TurnRow] = {}
        self.latest: dict[str, LogRecord] = {}
        self.statements: list[tuple[object, ...]] = []
        self.compactions: list[tuple[object, ...]] = []
        self.first_sizes: list[tuple[int, str, float]] = []  # since the batch began, or since a compaction
        self.sized_sessions: set[str] = set()
        self.readings: list[tuple[object, ...]] = []
        self.last_readings: dict[tuple[object, ...], tuple[float, float]] = {}

    def add(self, record: LogRecord) -> None:
        if record.session not in self.latest:
            self._load(record.session)
        self.latest[record.session] = record
        added = running_totals.added_by(record.fields, self.totals)
        if added or record.tokens or record.compaction:
            self._add_to_turn(record)
        if added is not None:
            self._add_statement(record, added)
        self._add_compaction(record)
        self._add_readings(record)

    def _load(self, session: str) -> None:
        latest = "session = ? AND series IS NOT NULL ORDER BY id DESC LIMIT ?"
        self.open_turns[session] = turns.load(self.database, latest, session, _OPEN_TURNS)
        # A session's series are its id, and its id with a space and a time. "!" sorts just after the space.
        query = "SELECT series, total FROM running_totals WHERE series >= ? AND series < ?"
        self.totals.update(self.database.execute(query, [session, session + "!"]))

    def _add_statement(self, record: LogRecord, added: float) -> None:
        is_first = running_totals.is_first_total(record.fields)
        if not (added or record.tokens or is_first):
            return
        began = number(record.fields.get("began"), LATEST_TIME)
        model = record.model_id or record.model
        self.statements.append(
            (record.session, record.time, model, added, record.total, record.tokens, int(is_first), began)
        )

    def _add_compaction(self, record: LogRecord) -> None:
        session = record.session
        if record.compaction:
            count = whole(record.fields.get("compactions")) or record.time
            identity = f"logged {record.series or None} {count}"  # a kill can double a record
            self.compactions.append((session, identity, record.time, record.compaction))
            self.sized_sessions.discard(session)
        if record.tokens and session not in self.sized_sessions:
            self.first_sizes.append((record.tokens, session, record.time))
            self.sized_sessions.add(session)

    def _add_readings(self, record: LogRecord) -> None:
        for name, (percent, resets_at) in record.quota.items():
            window = record.session, name, resets_at
            # A figure that stands still is worth a row now and then: it shows when this machine fell silent.
            figure = percent, record.time // MINUTE
            if self.last_readings.get(window) != figure:
                self.last_readings[window] = figure
                self.readings.append((record.account or "", name, record.time, percent, resets_at, record.session))

    def _turn_of(self, record: LogRecord) -> TurnRow:
        recent = self.open_turns[record.session]
        for turn in recent if record.series else recent[:1]:
            is_same_series = turn.series == record.series or (not turn.series and turn is recent[0])
            if turn.logged_number == record.turn and is_same_series:
                return turn
        self.last_turn_id += 1
        turn = TurnRow(self.last_turn_id, record.session, record.turn, start=record.time, time=record.time)
        turn.series = record.series
        turn.logged_number = record.turn
        recent.insert(0, turn)
        del recent[_OPEN_TURNS:]
        return turn

    def _add_to_turn(self, record: LogRecord) -> None:
        turn = self._turn_of(record)
        self.turns[turn.id] = turn
        if turn.response is None:  # else its transcript says this, and better
            _follow_sizes(turn, record)
        turn.model = record.model
        turn.project = record.project
        turn.window = record.window
        turn.five_hour, _ = record.quota.get(quota.FIVE_HOUR, _NO_READING)
        turn.seven_day, _ = record.quota.get(quota.SEVEN_DAY, _NO_READING)
        turn.total = record.total

    def save(self) -> None:
        many = self.database.executemany
        turns.save(self.database, self.turns.values())
        many("INSERT INTO spending VALUES (?, ?, ?, ?, ?, ?, ?, ?)", self.statements)
        many("INSERT OR IGNORE INTO compactions VALUES (?, ?, 0, ?, ?, NULL, NULL)", self.compactions)
        awaits_a_size = "NOT is_recorded AND after IS NULL AND session = ? AND time <= ?"
        many(f"UPDATE compactions SET after = ? WHERE {awaits_a_size}", self.first_sizes)
        many("INSERT INTO quota_readings VALUES (?, ?, ?, ?, ?, ?)", self.readings)
        many("INSERT OR REPLACE INTO running_totals VALUES (?, ?)", self.totals.items())
        rows.mark_unsettled(self.database, self.latest)
        for record in self.latest.values():
            sessions.save(self.database, _session_row(record), was_seen_running=True)
            turns.reconcile(self.database, record.session)
            if record.model_id and record.model:
                many("INSERT OR REPLACE INTO model_names VALUES (?, ?)", [(record.model_id, record.model)])


def _session_row(record: LogRecord) -> SessionRow:
    row = SessionRow(record.session, record.account, last=record.time)
    row.origin, row.project = record.origin
    row.name = text(record.fields.get("name"))
    row.branch = text(record.fields.get("branch"))
    row.optional_start = whole(record.fields.get("optional_start"))
    return row


def _follow_sizes(turn: TurnRow, record: LogRecord) -> None:
    if record.tokens is not None:
        turn.growth += max(0, _step(turn, record, record.tokens))
        turn.tokens = record.tokens
        turn.delta = record.delta
        turn.peak = max(turn.peak, record.tokens)
    if record.tokens is not None or turn.tokens is None:
        turn.time = record.time
    turn.compaction = record.compaction or turn.compaction


def _step(turn: TurnRow, record: LogRecord, tokens: int) -> int:
    """Return by how much this record changed the context."""
    if turn.tokens is not None:
        return tokens - turn.tokens
    # A session whose very first payload had a count was already running, as when the line is installed.
    is_new_context = record.delta is None and record.turn <= 1 and record.since != record.time
    if is_new_context:
        return tokens
    return record.delta or 0
