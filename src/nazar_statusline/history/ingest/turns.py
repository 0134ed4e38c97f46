"""Turns and compactions come from our log and from the transcripts. Here the two accounts of one become one row."""

import json
from collections.abc import Iterable

import msgspec

from nazar_statusline.history.database import Database
from nazar_statusline.history.ingest import responses
from nazar_statusline.history.ingest.scan import Scan

# What only a transcript knows, or knows better, and what only our log knows.
_TRANSCRIBED = (
    "number",
    "start",
    "time",
    "tokens",
    "peak",
    "delta",
    "growth",
    "compaction",
    "response",
    "cause",
    "sources",
)
_LOGGED = ("series", "logged_number", "project", "window", "cost", "total", "five_hour", "seven_day")
_RESPONSE_IN_A_SCAN = 10


class TurnRow(msgspec.Struct, gc=False):
    id: int
    session: str
    number: int
    start: float
    time: float
    model: str | None = None
    tokens: int | None = None
    peak: int = 0
    delta: int | None = None
    growth: int = 0
    compaction: str | None = None
    response: int | None = None
    cause: str | None = None
    sources: str | None = None
    series: str | None = None
    logged_number: int | None = None
    project: str | None = None
    window: int | None = None
    cost: float | None = None
    total: float | None = None
    five_hour: float | None = None
    seven_day: float | None = None


def load(database: Database, condition: str, *values: object) -> list[TurnRow]:
    return [TurnRow(*row) for row in database.execute(f"SELECT * FROM turns WHERE {condition}", values)]


def save(database: Database, rows: Iterable[TurnRow]) -> None:
    places = ", ".join("?" * len(TurnRow.__struct_fields__))
    database.executemany(f"INSERT OR REPLACE INTO turns VALUES ({places})", map(msgspec.structs.astuple, rows))


def save_scanned(database: Database, scan: Scan, is_first_reading: bool) -> None:
    """After the scan's responses. A fork's inherited turns stay with its parent, as their responses do."""
    openers = {turn[_RESPONSE_IN_A_SCAN] for turn in scan.turns}
    if scan.is_whole and not is_first_reading:
        _drop_outdated(database, ({row[responses.KEY] for row in scan.responses} | scan.outdated_keys) - openers)
    stored = responses.find(database, openers | {key for key, _ in scan.compactions})
    owners = {key: row[responses.SESSION] for key, row in stored.items()}
    replaced = ", ".join(f"{column} = excluded.{column}" for column in ("session", *_TRANSCRIBED))
    database.executemany(
        f"""INSERT INTO turns (session, number, start, time, model, tokens, peak, delta, growth, compaction, response,
            cause, sources) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT (response) DO UPDATE SET {replaced},
            model = CASE WHEN series IS NULL THEN excluded.model ELSE model END""",
        [turn for turn in scan.turns if owners.get(turn[_RESPONSE_IN_A_SCAN]) == turn[0]],
    )
    for row in (row for key, row in scan.compactions if owners.get(key) == row[0]):
        database.execute("DELETE FROM compactions WHERE identity = ?2 AND session != ?1 AND before", row[:2])
        database.execute("INSERT OR REPLACE INTO compactions VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def _drop_outdated(database: Database, keys: set[int]) -> None:
    """Turns that an earlier reading began at these responses, where none begins now."""
    is_outdated, listed = "response IN (SELECT value FROM json_each(?))", [json.dumps(list(keys))]
    database.execute(f"DELETE FROM turns WHERE series IS NULL AND {is_outdated}", listed)
    database.execute(f"UPDATE turns SET response = NULL, sources = NULL WHERE {is_outdated}", listed)


def forget_logged(database: Database, until: float) -> None:
    database.execute("DELETE FROM turns WHERE time < ? AND response IS NULL", [until])
    unknown = ", ".join(f"{column} = NULL" for column in _LOGGED)
    database.execute(f"UPDATE turns SET {unknown} WHERE time < ? AND series IS NOT NULL", [until])
    database.execute("DELETE FROM compactions WHERE time < ? AND NOT is_recorded", [until])


def reconcile(database: Database, session: str) -> None:
    """After either source has added to a session."""
    # A render notices a compaction with the next payload, which may be some time coming.
    database.execute(
        """DELETE FROM compactions WHERE session = ?1 AND NOT is_recorded AND EXISTS (
        SELECT 1 FROM compactions AS record
        WHERE session = ?1 AND is_recorded AND compactions.time - record.time BETWEEN -60 AND 3600)""",
        [session],
    )
    query = "SELECT count(response), count(*) FROM turns WHERE session = ?"
    in_a_transcript, in_all = database.execute(query, [session]).fetchone()
    if 0 < in_a_transcript < in_all:
        _join(database, load(database, "session = ? ORDER BY id", session))


def _join(database: Database, rows: list[TurnRow]) -> None:
    transcribed = sorted((row for row in rows if row.response is not None), key=lambda row: row.time)
    changed, absorbed = {}, []
    for logged in (row for row in rows if row.response is None):
        changed[logged.id] = logged
        if same := _same_turn(database, logged, transcribed):
            _absorb(logged, same)
            transcribed[transcribed.index(same)] = logged
            absorbed.append(changed.pop(same.id, same).id)
    # A turn that the transcript does not have yet counts on from those that it has.
    number = None
    for row in sorted((row for row in rows if row.id not in absorbed), key=lambda row: (row.time, row.id)):
        if row.response is None and number is not None:
            row.number = number + 1
        number = row.number if row.response is not None or number is not None else None
    database.executemany("DELETE FROM turns WHERE id = ?", [(one,) for one in absorbed])
    save(database, changed.values())


def _same_turn(database: Database, logged: TurnRow, transcribed: list[TurnRow]) -> TurnRow | None:
    """A payload gives the exact size of a response, so that is what ties the two together."""
    if logged.tokens is None:
        return None
    candidates = [turn for turn in transcribed if turn.tokens == logged.tokens]
    if not candidates:  # it was last drawn before its end, or a notice went on with it
        query = "SELECT time FROM responses WHERE session = ? AND agent IS NULL AND input + written + read = ?"
        times = [moment for (moment,) in database.execute(query, [logged.session, logged.tokens])] or [logged.time]
        candidates = [turn for turn in transcribed if any(turn.start <= moment <= turn.time for moment in times)]
    return min(candidates, key=lambda turn: (turn.series is not None, abs(turn.time - logged.time)), default=None)


def _absorb(logged: TurnRow, same: TurnRow) -> None:
    """The logged row is the one that stays, since later records of its turn look for it."""
    if logged.logged_number == 1 < same.number and logged.cost == logged.total:
        logged.cost = None  # the line was installed in mid-session, and its first total is that of all turns so far
    if same.cost is not None:
        logged.cost = (logged.cost or 0) + same.cost
    for column in _TRANSCRIBED:
        setattr(logged, column, getattr(same, column))
