"""The history and the usage as rows, for spreadsheets and programs. Each column is a name and how to get its value."""

import csv
import json
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TextIO

from nazar_statusline.history.queries.usage import Total
from nazar_statusline.ledger.rows import Turn
from nazar_statusline.system import timestamps

if TYPE_CHECKING:
    from nazar_statusline.history.queries.usage_by_window import WindowUsage

Row = dict[str, object]
_FORMULA_STARTS = tuple("=+-@＝＋－＠")

TURN_COLUMNS: dict[str, Callable[[Turn], object]] = {
    "schemaVersion": lambda turn: 1,
    "time": lambda turn: timestamps.write(turn.time),
    "sessionId": lambda turn: turn.session,
    "turn": lambda turn: turn.number,
    "model": lambda turn: turn.model,
    "project": lambda turn: turn.project,
    "tokens": lambda turn: turn.tokens,
    "turnDelta": lambda turn: turn.delta,
    "effectiveWindow": lambda turn: turn.window,
    "turnCostUsd": lambda turn: _rounded(turn.cost),
    "costUsd": lambda turn: turn.total,
    "fiveHourPct": lambda turn: turn.five_hour,
    "sevenDayPct": lambda turn: turn.seven_day,
    "compaction": lambda turn: turn.compaction,
}
TOTAL_COLUMNS: dict[str, Callable[[Total], object]] = {
    "inputTokens": lambda total: _if_counted(total, total.tokens.input),
    "outputTokens": lambda total: _if_counted(total, total.tokens.output),
    "cacheCreationTokens": lambda total: _if_counted(total, total.tokens.written),
    "cacheReadTokens": lambda total: _if_counted(total, total.tokens.read),
    "costUsd": lambda total: _rounded(total.cost),
}
# These come last in each row, so that a spreadsheet's earlier columns keep their places.
MARK_COLUMNS: dict[str, Callable[[Total], object]] = {
    "isCostPartial": lambda total: bool(total.sessions_without_cost),
}
WINDOW_COLUMNS: dict[str, Callable[["WindowUsage"], object]] = {
    "usedPct": lambda one: one.window.since_last_fall().percent,
    "ranOutAt": lambda one: one.window.ran_out_at and timestamps.write(one.window.ran_out_at),
    "size": lambda one: one.size and round(one.size, 3),
}


def row_of(source: Any, columns: dict[str, Callable[[Any], object]]) -> Row:
    return {name: value_of(source) for name, value_of in columns.items()}


def write_json(rows: Iterable[Row], file: TextIO) -> None:
    separator = "\n"
    file.write("[")
    for row in rows:
        file.write(separator + json.dumps(row))
        separator = ",\n"
    file.write("\n]\n")


def write_csv(names: Iterable[str], rows: Iterable[Row], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(names)
    writer.writerows(map(_inert, row.values()) for row in rows)


def _if_counted(total: Total, tokens: int) -> int | None:
    return tokens if total.has_tokens else None


def _rounded(dollars: float | None) -> float | None:
    if dollars is None:
        return None
    return round(dollars, 9)


def _inert(value: object) -> object:
    """Return a value that cannot become a formula. The apostrophe tells a spreadsheet that it is text."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value
