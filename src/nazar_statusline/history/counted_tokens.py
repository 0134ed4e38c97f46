"""The responses in the index, and their totals for each quarter of an hour, which most questions can do with."""

import json
from collections.abc import Iterable
from typing import Any

from nazar_statusline.core.formats import QUARTER_HOUR
from nazar_statusline.core.values import LATEST_TIME
from nazar_statusline.history.database import Database

# A row of `responses`: the key, session, whether it is a copy, the time, the model and four counts.
Response = tuple[Any, ...]
Quarters = dict[tuple[Any, ...], list[int]]
_SUMS = "sum(input), sum(output), sum(written), sum(read)"


def by_quarter(added: Iterable[Response], removed: Iterable[Response] = ()) -> Quarters:
    totals: Quarters = {}
    for sign, responses in ((1, added), (-1, removed)):
        for _, session, _, moment, model, sent, received, written, read in responses:
            sums = totals.setdefault((session, moment - moment % QUARTER_HOUR, model or ""), [0, 0, 0, 0])
            sums[0] += sign * sent
            sums[1] += sign * received
            sums[2] += sign * written
            sums[3] += sign * read
    return totals


def save(database: Database, responses: dict[int, Response], quarters: Quarters | None = None) -> None:
    """`quarters` are the totals of these responses, if they have been added up already."""
    query = "SELECT * FROM responses WHERE key IN (SELECT value FROM json_each(?))"
    known = database.execute(query, [json.dumps(list(responses))]).fetchall()
    responses = responses | {old[0]: _merged(old, responses[old[0]]) for old in known}
    if known or quarters is None:
        quarters = by_quarter(responses.values(), known)
    database.executemany("INSERT OR REPLACE INTO responses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", responses.values())
    database.executemany(
        """INSERT INTO quarters VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
        input = input + excluded.input, output = output + excluded.output,
        written = written + excluded.written, read = read + excluded.read""",
        [(*key, *sums) for key, sums in quarters.items()],
    )


def _merged(old: Response, new: Response) -> Response:
    """The larger copy has the right counts. A response stays with the session that was not merely given a copy."""
    owner = new if old[2] and not new[2] else old
    return *owner[:5], *max(old[5:], new[5:], key=sum)


def within(database: Database, since: float, until: float) -> list[tuple[Any, ...]]:
    """The session, a time, the model and four counts, for each quarter of an hour of the period."""
    first, last = since + -since % QUARTER_HOUR, until - until % QUARTER_HOUR
    times = {"since": since, "until": until, "first": first, "last": last}
    rows = database.execute("SELECT * FROM quarters WHERE time >= :first AND time < :last", times).fetchall()
    if since < first or last < until < LATEST_TIME:  # the period cuts through a quarter
        rows += database.execute(
            f"""SELECT session, min(time), model, {_SUMS} FROM responses
            WHERE time >= :since AND time < :until AND (time < :first OR time >= :last)
            GROUP BY session, time < :first, model""",
            times,
        )
    return rows


def by_model(database: Database, session: str) -> dict[str, int]:
    query = "SELECT model, sum(input + output + written + read) FROM quarters WHERE session = ? GROUP BY model"
    return {model: tokens for model, tokens in database.execute(query, [session]) if tokens}


def first_responses(database: Database, sessions: list[str]) -> dict[str, float]:
    query = "SELECT session, min(time) FROM responses WHERE session IN (SELECT value FROM json_each(?)) GROUP BY 1"
    return dict(database.execute(query, [json.dumps(sessions)])) if sessions else {}
