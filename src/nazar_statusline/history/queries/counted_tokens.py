"""The responses in the index, and their totals for each quarter of an hour, which most questions can do with."""

import json
from typing import Any

from nazar_statusline.core.formats import QUARTER_HOUR
from nazar_statusline.core.values import LATEST_TIME
from nazar_statusline.history.database import Database

_SUMS = "sum(input), sum(output), sum(written), sum(read)"
# Sessions are found by their last activity, so that a question about a short period is quick however long the history.
ACTIVE = "session IN (SELECT id FROM sessions WHERE last >= :since)"


def within(database: Database, since: float, until: float) -> list[tuple[Any, ...]]:
    """The session, a time, the model and four counts, for each quarter of an hour of the period."""
    first, last = since + -since % QUARTER_HOUR, until - until % QUARTER_HOUR
    times = {"since": since, "until": until, "first": first, "last": last}
    query = "SELECT session, time, model, input, output, written, read FROM quarters"
    rows = database.execute(f"{query} WHERE time >= :first AND time < :last", times).fetchall()
    if since < first or last < until < LATEST_TIME:  # the period cuts through a quarter
        rows += database.execute(
            f"""SELECT session, min(time), model, {_SUMS} FROM responses
            WHERE {ACTIVE} AND time >= :since AND time < :until AND (time < :first OR time >= :last)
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
