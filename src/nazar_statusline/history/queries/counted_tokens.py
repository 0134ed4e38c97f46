"""The responses in the index, and their totals for each quarter of an hour, which most questions can do with."""

import json
import operator
from collections.abc import Iterable
from typing import Any

from nazar_statusline.core.formats import QUARTER_HOUR
from nazar_statusline.core.values import LATEST_TIME
from nazar_statusline.history.database import Database

# A row of `responses`: the key, session, whether it is a copy, the time, the model and four counts.
Response = tuple[Any, ...]
Quarters = dict[tuple[Any, ...], list[int]]
_FULL_BATCH = 15_000  # the last one is saved when the workers have nothing left to do
_SUMS = "sum(input), sum(output), sum(written), sum(read)"


def by_quarter(responses: Iterable[Response]) -> Quarters:
    totals: Quarters = {}
    _count(totals, responses)
    return totals


def _count(totals: Quarters, responses: Iterable[Response], sign: int = 1) -> None:
    for _, session, _, moment, model, sent, received, written, read in responses:
        sums = totals.setdefault((session, moment - moment % QUARTER_HOUR, model or ""), [0, 0, 0, 0])
        sums[0] += sign * sent
        sums[1] += sign * received
        sums[2] += sign * written
        sums[3] += sign * read


class Batch:
    """Responses on their way into the index. Their keys are digests, so many go in far sooner than few, once sorted."""

    def __init__(self) -> None:
        self._responses: dict[int, Response] = {}
        self._quarters: Quarters = {}

    @property
    def is_full(self) -> bool:
        return len(self._responses) > _FULL_BATCH

    def add(self, responses: dict[int, Response], quarters: Quarters) -> None:
        """`quarters` are the totals of these responses."""
        earlier = [self._responses[key] for key in responses.keys() & self._responses.keys()]
        self._responses |= responses
        for key, sums in quarters.items():
            known = self._quarters.get(key)
            self._quarters[key] = list(map(operator.add, known, sums)) if known else sums
        self._count_once(earlier)

    def save(self, database: Database) -> None:
        keys = sorted(self._responses)
        query = "SELECT responses.* FROM json_each(?) AS wanted CROSS JOIN responses ON responses.key = wanted.value"
        self._count_once(database.execute(query, [json.dumps(keys)]).fetchall())
        rows = [self._responses[key] for key in keys]
        database.executemany("INSERT OR REPLACE INTO responses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        database.executemany(
            """INSERT INTO quarters VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            input = input + excluded.input, output = output + excluded.output,
            written = written + excluded.written, read = read + excluded.read""",
            [(*key, *sums) for key, sums in self._quarters.items() if any(sums)],
        )

    def _count_once(self, earlier: list[Response]) -> None:
        """These have a later copy in the batch, and so far both count."""
        later = [self._responses[response[0]] for response in earlier]
        merged = list(map(_merged, earlier, later))
        _count(self._quarters, [*earlier, *later], sign=-1)
        _count(self._quarters, merged)
        self._responses |= {response[0]: response for response in merged}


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
