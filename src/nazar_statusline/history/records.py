"""Read the history, and fold its records into turns."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from nazar_statusline.core.values import LATEST_TIME, MOST_TOKENS
from nazar_statusline.store import turn_log
from nazar_statusline.store.home import Home

_Time = Annotated[float, msgspec.Meta(ge=0, le=LATEST_TIME)]
_Amount = Annotated[float, msgspec.Meta(ge=0, le=1e7)]
_Tokens = Annotated[int, msgspec.Meta(ge=-MOST_TOKENS, le=MOST_TOKENS)]


class Record(msgspec.Struct, gc=False):
    """What `store.history` writes."""

    v: Literal[1]
    time: _Time
    session: str
    turn: int
    account: str = ""
    model: str | None = None
    project: str | None = None
    tokens: _Tokens | None = None
    delta: _Tokens | None = None
    window: _Tokens | None = None
    cost: _Amount | None = None
    quota: dict[str, tuple[_Amount, _Time | None]] = {}
    compaction: str | None = None


class Turn(msgspec.Struct, gc=False):
    """A turn as it ended. `cost` is what this turn added."""

    last: Record
    tokens: int | None = None
    delta: int | None = None
    cost: float | None = None
    compaction: str | None = None


def day_files(home: Home, since: float = 0) -> list[Path]:
    return sorted(
        path for path in Path(home.history).glob("*" + turn_log.SUFFIX) if path.name >= turn_log.day_file(since)
    )


def read(paths: Iterable[Path], advance: Callable[[int], None] = lambda size: None) -> Iterator[Record]:
    """A line that was cut short or damaged is skipped."""
    decode = msgspec.json.Decoder(Record).decode
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            while lines := file.readlines(1 << 20):
                for line in lines:
                    try:
                        yield decode(line)
                    except (msgspec.DecodeError, UnicodeDecodeError):
                        continue
                advance(sum(map(len, lines)))


def with_spending(records: Iterable[Record], since: float) -> Iterator[tuple[Record, float | None]]:
    """Each record from `since` on, and what it added to its session's cost, which the client reports as a total."""
    totals: dict[str, float] = {}
    for record in records:
        spent = None
        if record.cost is not None:
            before = totals.get(record.session)
            if before is None:
                # Before a first response, or with the earlier turns pruned, the total was spent some other time.
                before = record.cost if record.tokens is None or record.turn > 1 else 0
            elif record.cost < before / 2:  # resumed, and counting from zero again; a smaller dip is a late render
                before = 0
            totals[record.session] = max(record.cost, before)
            spent = max(0, record.cost - before)
        if record.time >= since:
            yield record, spent


def turns(spending: Iterable[tuple[Record, float | None]]) -> Iterator[Turn]:
    """A turn comes when its session has moved on, so those of different sessions are not in order of time."""
    running: dict[str, Turn] = {}
    for record, spent in spending:
        turn = running.get(record.session)
        if turn is None or turn.last.turn != record.turn:
            if turn and _happened(turn):
                yield turn
            turn = running[record.session] = Turn(record)
        turn.last = record
        turn.compaction = record.compaction or turn.compaction
        if record.tokens is not None:
            turn.tokens, turn.delta = record.tokens, record.delta
        if spent is not None:
            turn.cost = (turn.cost or 0) + spent
    yield from filter(_happened, running.values())


def _happened(turn: Turn) -> bool:
    return bool(turn.tokens or turn.compaction or turn.cost)
