"""A row of the ledger, and how it gets into the index, where each response stands once."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any

from nazar_statusline.core import prices
from nazar_statusline.history.database import Database

Values = tuple[Any, ...]
RESCUED = 0  # the `file` of a row that stands for responses which were lost with a damaged page


@dataclass(slots=True)
class ResponseRow:
    """One response. A row without a `key` is an amount that the client stated and no response accounts for."""

    # Whose it is.
    key: int | None
    session: str
    is_copy: int
    time: float
    # Where it comes from. `message` and `file` are digests, and `agent` is None in a main conversation.
    model: str | None
    agent: str | None = None
    message: int | None = None
    file: int | None = None
    credential: str | None = None
    # What it was charged for.
    input: int = 0
    output: int = 0
    written: int = 0
    written_for_an_hour: int = 0
    read: int = 0
    web_searches: int = 0
    is_fast: int = 0
    is_us_only: int = 0
    # When it was asked for, the size of the main conversation, its `Makeup`, and a rebuild of the cache.
    requested_at: float | None = None
    context: int | None = None
    read_start: int | None = None
    read_results: int | None = None
    read_prompts: int | None = None
    fresh_start: int | None = None
    fresh_results: int | None = None
    fresh_prompts: int | None = None
    lost: int | None = None
    cause: str | None = None
    pause: float | None = None
    # Worked out from the above. `cost` is its share of what the client stated, or else its price.
    price: float | None = None
    weight: float = 0
    cost: float | None = None

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.written + self.read

    def work_out_price(self) -> None:
        self.price = self.cost = prices.price(self)
        self.weight = prices.weight(self.model, self.input + self.written, self.read, self.output)


_NAMES = [field.name for field in fields(ResponseRow)]
COLUMNS = ", ".join(_NAMES)
values_of = attrgetter(*_NAMES)  # plain tuples pass between processes, and into SQLite, several times as fast


def _names(first: str, last: str) -> list[str]:
    return _NAMES[_NAMES.index(first) : _NAMES.index(last) + 1]


_OWNER = _names("key", "time")
_SOURCE = _names("model", "credential")
_CHARGES = _names("input", "is_us_only")
_EXPLANATION = _names("requested_at", "pause")


def load(database: Database, condition: str, *parameters: object) -> list[ResponseRow]:
    found = database.execute(f"SELECT {COLUMNS} FROM responses WHERE {condition}", parameters)
    return [ResponseRow(*values) for values in found]


def find(database: Database, keys: Iterable[int]) -> dict[int, ResponseRow]:
    rows = load(database, "key IN (SELECT value FROM json_each(?))", json.dumps(list(keys)))
    return {row.key or 0: row for row in rows}


def insert(database: Database, rows: Iterable[Values]) -> None:
    places = ", ".join("?" * len(_NAMES))
    database.executemany(f"INSERT OR REPLACE INTO responses ({COLUMNS}) VALUES ({places})", rows)


def save(database: Database, scanned: dict[int, Values], is_whole_file: bool) -> dict[int, str]:
    """Add a file's responses, by their keys. Returns the session that now has each of those that were known before."""
    known = find(database, scanned)
    changed = [values for key, values in scanned.items() if key not in known]
    owners = {}
    for key, old in known.items():
        new = _merged(old, ResponseRow(*scanned[key]), is_whole_file)
        owners[key] = new.session
        if new != old:
            changed.append(values_of(new))
            mark_unsettled(database, {old.session, new.session})
    insert(database, changed)
    return owners


def remove(database: Database, keys: set[int]) -> None:
    known = find(database, keys)
    database.executemany("DELETE FROM responses WHERE key = ?", [(key,) for key in known])
    mark_unsettled(database, {row.session for row in known.values()})


def mark_unsettled(database: Database, sessions: Iterable[str]) -> None:
    database.executemany("INSERT OR IGNORE INTO unsettled VALUES (?)", [(session,) for session in sessions])


def _merged(old: ResponseRow, new: ResponseRow, is_whole_file: bool) -> ResponseRow:
    """Return what two copies of a response say together.

    It stays with the session that was not merely given a copy, and a file that is read anew corrects itself.
    """
    is_correction = is_whole_file and old.file in (None, new.file) and old.session == new.session
    taken = []
    if old.is_copy and not new.is_copy:
        taken += _OWNER
    if is_correction or old.file is None or new.agent is None:
        taken += _SOURCE
    if new.tokens >= old.tokens or (is_correction and old.file):
        taken += _CHARGES
    if is_correction or (old.read_start is None and old.lost is None):
        taken += _EXPLANATION
    merged = ResponseRow(*values_of(old))
    for name in taken:
        setattr(merged, name, getattr(new, name))
    merged.credential = merged.credential or old.credential
    merged.work_out_price()
    if merged.price == old.price:
        merged.cost = old.cost
    return merged
