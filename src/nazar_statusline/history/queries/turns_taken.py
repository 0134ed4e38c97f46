"""Turns and compactions. A transcript's turn gains what its renders say, and renders without one form turns too."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from nazar_statusline.core.formats import DAY, HOUR, MINUTE
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.scope import IN_THE_PERIOD, Scope, Selection, model_names
from nazar_statusline.history.tables import COMPACTIONS, TURNS
from nazar_statusline.ledger.rows import RENDER, Compaction, Turn

_LONGEST_TURN = DAY  # of those that only renders tell of
_RENDERS_A_TURN = 4


def turns(database: Database, scope: Scope) -> list[Turn]:
    """Return the turns that ended in the period, in the order of time."""
    selection = Selection(database, scope)
    names = model_names(database)
    found = (turn for session in selection.facts for turn in turns_of(database, session, scope, names))
    return sorted((turn for turn in found if selection.holds(turn.session, turn.time)), key=lambda turn: turn.time)


def latest_turns(database: Database, session: str, most: int) -> list[Turn]:
    """Return a session's last turns, without going through all of a long one."""
    starts = []
    for table, count in (("turns", most), ("statements", _RENDERS_A_TURN * most)):
        query = f"SELECT time FROM {table} WHERE session = ? ORDER BY time DESC LIMIT 1 OFFSET ?"
        starts += [moment for (moment,) in database.execute(query, [session, count])]
    return _joined(database, session, max(starts, default=0), math.inf, model_names(database))[-most:]


def turns_of(database: Database, session: str, scope: Scope, names: dict[str, str]) -> list[Turn]:
    found = _joined(database, session, scope.since - _LONGEST_TURN, scope.until + _LONGEST_TURN, names)
    return [turn for turn in found if scope.since <= turn.time < scope.until]


def _joined(database: Database, session: str, since: float, until: float, names: dict[str, str]) -> list[Turn]:
    transcribed = TURNS.load(
        database, "WHERE session = ? AND time >= ? AND start < ? ORDER BY time, number", session, since, until
    )
    _place(database, session, transcribed)
    for turn in transcribed:
        turn.model = names.get(turn.model or "", turn.model)
    by_response = {turn.response: turn for turn in transcribed}
    found = list(transcribed)
    for logged in _logged_turns(database, session, since, until):
        if own := by_response.get(logged.response):
            for name in ("model", "project", "window", "total", "five_hour", "seven_day"):
                setattr(own, name, getattr(logged, name) or getattr(own, name))
            own.cost = _sum(own.cost, logged.cost)
        elif not logged.response:
            found.append(logged)
    if transcribed:
        found.sort(key=lambda turn: turn.time)
        _number_on(found)
    _add_costs(database, session, found, until)
    return found


def _place(database: Database, session: str, found: list[Turn]) -> None:
    if not found:
        return
    moves = database.execute("SELECT time, project FROM moves WHERE session = ?", [session]).fetchall()
    (first,) = database.execute("SELECT max(project) FROM sessions WHERE session = ?", [session]).fetchone()
    for turn in found:
        turn.project = next((project for since, project in reversed(moves) if since <= turn.time), first)


def _logged_turns(database: Database, session: str, since: float, until: float) -> list[Turn]:
    """Return the turns as the renders have them. `response` is that of the transcript's turn, or 0 without one."""
    renders = database.execute(
        f"""SELECT time, series, turn_number, turn, context, delta, compaction, unshared,
            model_name, project, window, total, five_hour, seven_day
        FROM statements WHERE session = ? AND time >= ? AND time < ? AND kind = '{RENDER}'
            AND (added OR unshared OR context OR compaction IS NOT NULL) ORDER BY time, turn_number, total""",
        [session, since, until],
    )
    found: list[Turn] = []
    by_number: dict[tuple[float | None, int], Turn] = {}
    for moment, series, number, response, context, delta, compaction, unshared, *facts in renders:
        turn = by_number.get((series, number))
        if turn is None and found and found[-1] is by_number.get((None, number)):  # the upgrade came within it
            turn = by_number[series, number] = found[-1]
        if turn is None or (series is None and turn is not found[-1]):  # version 1 counts again after a week
            turn = by_number[series, number] = Turn(session, moment, "", 0, number, moment)
            found.append(turn)
        if context is not None:
            # A session whose very first payload had a count was already running, as when the line is installed.
            if turn.tokens is not None:
                turn.growth += max(0, context - turn.tokens)
            elif delta is None and number <= 1 and series != moment:
                turn.growth += context
            else:
                turn.growth += max(0, delta or 0)
            turn.tokens = context
            turn.delta = delta
            turn.peak = max(turn.peak, context)
        if context is not None or turn.tokens is None:
            turn.time = moment
        turn.response = response or turn.response
        turn.compaction = compaction or turn.compaction
        turn.cost = _sum(turn.cost, unshared)
        turn.model, turn.project, turn.window, turn.total, turn.five_hour, turn.seven_day = facts
    return found


def _sum(first: float | None, second: float | None) -> float | None:
    return first if second is None else second + (first or 0)


def _number_on(found: list[Turn]) -> None:
    """Number the turns that the transcript does not have yet, on from those that it has."""
    number = None
    for turn in found:
        if turn.response:
            number = turn.number
        elif number is not None:
            number = turn.number = number + 1


def _add_costs(database: Database, session: str, found: list[Turn], until: float) -> None:
    """Add each response's cost to its turn, and what an ending adds to the turn that had begun last."""
    if not found:
        return
    by_start = sorted(found, key=lambda turn: turn.start)
    by_response = {turn.response: turn for turn in found if turn.response}
    query = """SELECT turn, min(time), sum(cost) FROM responses WHERE session = ?1 AND time >= ?2 AND time < ?3
        AND cost IS NOT NULL GROUP BY coalesce(turn, key)
        UNION ALL SELECT NULL, time, unshared FROM statements INDEXED BY endings
        WHERE kind = 'ending' AND session = ?1 AND time >= ?2 AND time < ?3 AND unshared"""
    since = 0 if by_start[0].number <= 1 else by_start[0].start
    for response, moment, cost in database.execute(query, [session, since, until]):
        begun = bisect_right(by_start, moment, key=lambda turn: turn.start)
        turn = by_response.get(response) or by_start[max(0, begun - 1)]
        turn.cost = _sum(turn.cost, cost)


def compactions(database: Database, scope: Scope) -> list[Compaction]:
    """Return those that a transcript has recorded, and those that only a render has seen."""
    query = f"SELECT {COMPACTIONS.columns} FROM compactions WHERE {IN_THE_PERIOD}"
    recorded = [Compaction(*row) for row in database.execute(query, scope.times)]
    return sorted([*recorded, *_logged_compactions(database, scope)], key=lambda one: one.time)


def _logged_compactions(database: Database, scope: Scope) -> Iterator[Compaction]:
    # A render notices a compaction with the next payload, which may be some time coming. A kill can double a record.
    found = database.execute(
        f"""SELECT session, min(time), machine, 0, compaction, (
            SELECT context FROM statements
            WHERE session = render.session AND time >= render.time AND context ORDER BY time
        ) FROM statements AS render WHERE {IN_THE_PERIOD} AND compaction IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM compactions
            WHERE session = render.session AND time BETWEEN render.time - {HOUR} AND render.time + {MINUTE}
        ) GROUP BY session, series, coalesce(nullif(compactions, 0), time)""",
        scope.times,
    )
    return (Compaction(*row) for row in found)


def growth_by_source(database: Database, scope: Scope) -> Counter[str]:
    sessions = Selection(database, scope).facts
    totals: Counter[str] = Counter()
    rows = database.execute(
        f"""SELECT session, source.key, sum(source.value)
        FROM turns, json_each(turns.sources) AS source WHERE {IN_THE_PERIOD} GROUP BY 1, 2""",
        scope.times,
    )
    for session, source, tokens in rows:
        if session in sessions:
            totals[source] += tokens
    return +totals
