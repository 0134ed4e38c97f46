"""Responses on their way into the index, where each stands once."""

import json
from collections.abc import Iterable

from nazar_statusline.core.formats import QUARTER_HOUR
from nazar_statusline.history.database import Database
from nazar_statusline.history.ingest.scan import Row
from nazar_statusline.transcript.folds.tally import is_fuller

# The parts of a row of `responses`.
KEY, SESSION, _IS_COPY, _AGENT, _FILE = 0, 1, 2, 5, 7
_OWNER, _NAMES, _AMOUNTS, _COUNTS, _CAUSES = slice(0, 4), slice(4, 7), slice(7, 13), slice(8, 12), slice(13, 20)
_INSERT = f"INSERT OR REPLACE INTO responses VALUES ({', '.join('?' * 20)})"


def save(database: Database, rows: list[Row], is_whole_file: bool) -> set[str]:
    """Returns the sessions whose tokens may have changed."""
    known = find(database, (row[KEY] for row in rows))
    merged = (_merged(known[row[KEY]], row, is_whole_file) if row[KEY] in known else row for row in rows)
    changed = [row for row in merged if row != known.get(row[KEY])]
    database.executemany(_INSERT, changed)
    return {row[SESSION] for row in changed} | {known[row[KEY]][SESSION] for row in changed if row[KEY] in known}


def find(database: Database, keys: Iterable[int]) -> dict[int, Row]:
    query = "SELECT responses.* FROM json_each(?) AS wanted CROSS JOIN responses ON responses.key = wanted.value"
    return {row[KEY]: row for row in database.execute(query, [json.dumps(list(keys))])}


def remove(database: Database, keys: set[int]) -> set[str]:
    known = find(database, keys) if keys else {}
    database.executemany("DELETE FROM responses WHERE key = ?", [(key,) for key in known])
    return {row[SESSION] for row in known.values()}


def _merged(old: Row, new: Row, is_whole_file: bool) -> Row:
    """A response stays with the session that was not merely given a copy. A file that is read anew corrects itself."""
    owner = new if old[_IS_COPY] and not new[_IS_COPY] else old
    is_correction = is_whole_file and old[_FILE] in (None, new[_FILE]) and old[SESSION] == new[SESSION]
    counted = new if (is_correction and old[_FILE]) or is_fuller(new[_COUNTS], old[_COUNTS]) else old
    if is_correction and counted[_COUNTS] == new[_COUNTS]:
        counted = new  # version 1 of the index knew neither its file nor its exact weight
    explained = new if new[_CAUSES][0] is not None and (is_correction or old[_CAUSES][0] is None) else old
    named = new if is_correction or old[_FILE] is None or new[_AGENT] is None else old
    return owner[_OWNER] + named[_NAMES] + counted[_AMOUNTS] + explained[_CAUSES]


def add_up(database: Database, session: str, unless_it_lowers: bool = False) -> None:
    """After its responses have changed. A rescue passes `unless_it_lowers`, as some of them may be lost."""
    database.execute(
        """DELETE FROM responses WHERE session = ?1 AND agent IS NOT NULL
        AND message IN (SELECT message FROM responses WHERE session = ?1 AND agent IS NULL)""",
        [session],
    )  # a side question's replays of its parent's responses
    if not unless_it_lowers:
        database.execute("DELETE FROM quarters WHERE session = ?", [session])
    database.execute(
        f"""INSERT OR IGNORE INTO quarters
        SELECT session, CAST(time / {QUARTER_HOUR} AS INTEGER) * {QUARTER_HOUR}, coalesce(model, ''),
            sum(input), sum(output), sum(written), sum(read), sum(weight)
        FROM responses WHERE session = ? GROUP BY 2, 3""",
        [session],
    )
