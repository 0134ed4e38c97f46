"""What two copies of one row say together. Rows arrive in any order, and any number of times."""

from collections.abc import Callable
from copy import copy
from functools import cache
from typing import Any, TypeVar, get_type_hints

from nazar_statusline.ledger.rows import CHARGED, DERIVED, Response, Row, Session, Turn

SomeRow = TypeVar("SomeRow", bound=Row)


@cache
def marked(kind: Any, mark: str) -> tuple[str, ...]:
    """Return the names of the fields with this mark."""
    hints = get_type_hints(kind, include_extras=True)
    return tuple(name for name in kind.__struct_fields__ if mark in getattr(hints[name], "__metadata__", ()))


def facts_of(kind: Any) -> tuple[str, ...]:
    """Return the names of the fields that are not derived. Those come first."""
    names: tuple[str, ...] = kind.__struct_fields__
    return names[: len(names) - len(marked(kind, DERIVED))]


def _filled(preferred: SomeRow, other: SomeRow, stored: SomeRow) -> SomeRow:
    """Return the preferred copy, with what only the other knows, and what was worked out for the stored one."""
    merged = copy(preferred)
    for name in facts_of(type(merged)):
        if getattr(merged, name) is None:
            setattr(merged, name, getattr(other, name))
    _take(merged, stored, marked(type(merged), DERIVED))
    return merged


def _take(row: Row, source: Row, names: tuple[str, ...]) -> None:
    for name in names:
        setattr(row, name, getattr(source, name))


def _by_time(is_new_preferred: Callable[[float, float], bool]) -> Callable[[Any, Any], Any]:
    def merged(old: SomeRow, new: SomeRow) -> SomeRow:
        found = _filled(new, old, old) if is_new_preferred(new.time, old.time) else _filled(old, new, old)
        found.machine = min(old.machine, new.machine)
        return found

    return merged


later = _by_time(lambda new, old: new >= old)
earlier = _by_time(lambda new, old: new < old)


def first(old: SomeRow, new: SomeRow) -> SomeRow:
    """Keep a row that never changes."""
    return old


def turn(old: Turn, new: Turn) -> Turn:
    """Merge a turn. One of another session comes only from the session that now has its response."""
    if new.session != old.session:
        return new
    merged: Turn = later(old, new)
    return merged


def response(old: Response, new: Response) -> Response:
    """Merge a response. It stays with the session that was not merely given a copy, and has its finished counts."""
    merged = _filled(new, old, old) if _is_the_better_source(new, old) else _filled(old, new, old)
    if None in (old.agent, new.agent) and None not in (old.message, new.message):
        merged.agent = None
    if old.session == new.session:
        merged.time = min(old.time, new.time)
    finished = max(old, new, key=lambda one: (one.is_final, one.tokens))
    _take(merged, finished, marked(Response, CHARGED))
    merged.work_out_price()
    if merged.price == old.price:
        merged.cost = old.cost
    return merged


def _is_the_better_source(new: Response, old: Response) -> bool:
    if new.is_copy != old.is_copy:
        return not new.is_copy
    if new.session != old.session:  # neither says that it is the copy. On one machine, the elder file is read first
        return new.machine != old.machine and new.session < old.session
    return new.read_start is not None or old.read_start is None


def session(old: Session, new: Session) -> Session:
    """Merge a session. Its names are the latest, and its project the one in which it began."""
    merged: Session = later(old, new)
    owner = max(old, new, key=lambda one: (one.was_seen_running, one.account is not None))
    if (old.was_seen_running and new.was_seen_running and new.account and new.time > old.time) or (
        not owner.was_seen_running and new.account and new.machine < old.machine
    ):
        owner = new
    _take(merged, owner, ("account", "account_name", "machine", "was_seen_running"))
    placed = next((one for one in (old, new) if one.origin), merged)
    _take(merged, placed, ("project", "origin"))
    merged.first = min((one.first for one in (old, new) if one.first is not None), default=None)
    merged.is_fork = old.is_fork or new.is_fork
    return merged
