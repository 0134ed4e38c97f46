"""Turns and compactions come from our log and from the transcripts. Here the two accounts of one become one row."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import NamedTuple

from nazar_statusline.history.database import Database


@dataclass(slots=True)
class TurnRow:
    id: int | None
    session: str
    # What only a transcript knows, or knows better.
    number: int
    start: float
    time: float
    tokens: int | None = None
    peak: int = 0
    delta: int | None = None
    growth: int = 0
    compaction: str | None = None
    response: int | None = None
    cause: str | None = None
    sources: str | None = None
    # What only our log knows.
    series: str | None = None
    logged_number: int | None = None
    project: str | None = None
    window: int | None = None
    total: float | None = None
    five_hour: float | None = None
    seven_day: float | None = None
    # The log has the model's name for people, and a transcript its id. The cost is added up from the ledger.
    model: str | None = None
    cost: float | None = None


class CompactionRow(NamedTuple):
    session: str
    identity: str
    is_recorded: int
    time: float
    trigger: str
    before: int | None
    after: int | None


_NEIGHBOURS = 8  # how many turns on either side of a logged one may be the same
_NAMES = [field.name for field in fields(TurnRow)]
_TRANSCRIBED = _NAMES[_NAMES.index("number") : _NAMES.index("series")]
_LOGGED = _NAMES[_NAMES.index("series") : _NAMES.index("model")]


def load(database: Database, condition: str, *values: object) -> list[TurnRow]:
    found = database.execute(f"SELECT {', '.join(_NAMES)} FROM turns WHERE {condition}", values)
    return [TurnRow(*row) for row in found]


def _insertion(names: list[str]) -> str:
    return f"INTO turns ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"


def save(database: Database, rows: Iterable[TurnRow]) -> None:
    database.executemany(f"INSERT OR REPLACE {_insertion(_NAMES)}", map(attrgetter(*_NAMES), rows))


def save_transcribed(database: Database, rows: list[TurnRow]) -> None:
    """Add a transcript's turns, or bring them up to date, and keep what our log knows of them."""
    names = ["session", *_TRANSCRIBED, "model"]
    replaced = ", ".join(f"{name} = excluded.{name}" for name in names[:-1])
    database.executemany(
        f"""INSERT {_insertion(names)} ON CONFLICT (response) DO UPDATE SET {replaced},
        model = CASE WHEN series IS NULL THEN excluded.model ELSE model END""",
        map(attrgetter(*names), rows),
    )


def save_compactions(database: Database, rows: list[CompactionRow]) -> None:
    for row in rows:
        # A fork that was read before its parent has been given the parent's.
        query = "DELETE FROM compactions WHERE time = ? AND identity = ? AND session != ? AND before"
        database.execute(query, [row.time, row.identity, row.session])
        database.execute("INSERT OR REPLACE INTO compactions VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def drop_outdated(database: Database, responses: Iterable[int]) -> None:
    """Drop the turns that an earlier reading began at these responses, where none begins now."""
    is_outdated = "response IN (SELECT value FROM json_each(?))"
    listed = [json.dumps(list(responses))]
    database.execute(f"DELETE FROM turns WHERE series IS NULL AND {is_outdated}", listed)
    database.execute(f"UPDATE turns SET response = NULL, sources = NULL WHERE {is_outdated}", listed)


def forget_logged(database: Database, until: float) -> None:
    database.execute("DELETE FROM turns WHERE time < ? AND response IS NULL", [until])
    unknown = ", ".join(f"{column} = NULL" for column in _LOGGED)
    database.execute(f"UPDATE turns SET {unknown} WHERE time < ? AND series IS NOT NULL", [until])
    database.execute("DELETE FROM compactions WHERE time < ? AND NOT is_recorded", [until])


def reconcile(database: Database, session: str) -> None:
    """Join what the log and the transcript say of a session, after either has added to it."""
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
        _join(database, session)


def _join(database: Database, session: str) -> None:
    rows = load(database, "session = ? ORDER BY id", session)
    only_logged = [row for row in rows if row.response is None]
    matcher = _Matcher(database, session, [row for row in rows if row.response is not None])
    changed = {}
    absorbed = set()
    for logged in only_logged:
        same = matcher.same_turn(logged)
        if same is None:
            changed[logged.id] = logged
            continue
        # The logged row's id is the one that stays, since later records of its turn look for the latest ids.
        absorbed.add(same.id)
        changed.pop(same.id, None)
        for name in ("id", "model", *_LOGGED):
            setattr(same, name, getattr(logged, name))
        changed[same.id] = same
    remaining = {row.id: row for row in rows if row.id not in absorbed} | changed
    _number_on(remaining.values())
    database.executemany("DELETE FROM turns WHERE id = ?", [(identity,) for identity in absorbed])
    save(database, changed.values())


def _number_on(rows: Iterable[TurnRow]) -> None:
    """Number the turns that the transcript does not have yet, on from those that it has."""
    number = None
    for row in sorted(rows, key=lambda row: (row.time, row.id)):
        if row.response is not None:
            number = row.number
        elif number is not None:
            number = row.number = number + 1


class _Matcher:
    """Finds a logged turn in the transcript. A payload gives the exact size of a response, which ties the two."""

    def __init__(self, database: Database, session: str, transcribed: list[TurnRow]) -> None:
        self._turns = sorted(transcribed, key=lambda turn: turn.start)
        self._starts = [turn.start for turn in self._turns]
        self._by_size: dict[int | None, list[TurnRow]] = defaultdict(list)
        for turn in self._turns:
            self._by_size[turn.tokens].append(turn)
        self._response_times: dict[int, list[float]] = defaultdict(list)
        query = "SELECT context, time FROM responses WHERE session = ? AND context IS NOT NULL ORDER BY time"
        for size, moment in database.execute(query, [session]):
            self._response_times[size].append(moment)

    def same_turn(self, logged: TurnRow) -> TurnRow | None:
        if logged.tokens is None:
            return None
        of_its_size = self._by_size.get(logged.tokens, [])
        place = bisect_right(of_its_size, logged.time, key=lambda turn: turn.start)
        candidates = of_its_size[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]
        if not candidates:  # it was last drawn before its end, or a notice went on with it
            times = self._response_times.get(logged.tokens) or [logged.time]
            place = bisect_right(times, logged.time)
            candidates = [turn for moment in times[max(0, place - 1) : place + 1] for turn in self._holding(moment)]
        return min(candidates, key=lambda turn: (turn.series is not None, abs(turn.time - logged.time)), default=None)

    def _holding(self, moment: float) -> list[TurnRow]:
        place = bisect_right(self._starts, moment)
        return [turn for turn in self._turns[max(0, place - _NEIGHBOURS) : place] if moment <= turn.time]
