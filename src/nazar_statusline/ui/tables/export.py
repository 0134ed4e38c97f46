"""The history and the usage as rows, for spreadsheets and programs."""

import csv
import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, TextIO

from nazar_statusline.system import timestamps

if TYPE_CHECKING:
    from nazar_statusline.history.queries.turns_taken import Turn
    from nazar_statusline.history.queries.usage import Total

Row = tuple[object, ...]
USAGE_KEYS = ("key", "inputTokens", "outputTokens", "cacheCreationTokens", "cacheReadTokens", "costUsd")
TURN_KEYS = (
    *("schemaVersion", "time", "sessionId", "turn", "model", "project", "tokens", "turnDelta", "effectiveWindow"),
    *("turnCostUsd", "costUsd", "fiveHourPct", "sevenDayPct", "compaction"),
)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def turn_row(turn: "Turn") -> Row:
    return (
        *(1, timestamps.write(turn.time), turn.session, turn.number, turn.model, turn.project),
        *(turn.tokens, turn.delta, turn.window, _rounded(turn.cost), turn.total),
        *(turn.five_hour, turn.seven_day, turn.compaction),
    )


def usage_row(key: str, total: "Total") -> Row:
    return key, *(count if total.has_tokens else None for count in total.counts), _rounded(total.cost)


def write_json(keys: tuple[str, ...], rows: Iterable[Row], file: TextIO) -> None:
    file.write("[")
    for index, row in enumerate(rows):
        file.write((",\n" if index else "\n") + json.dumps(dict(zip(keys, row, strict=True))))
    file.write("\n]\n")


def write_csv(keys: tuple[str, ...], rows: Iterable[Row], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(keys)
    writer.writerows(map(_inert, row) for row in rows)


def _rounded(dollars: float | None) -> float | None:
    return None if dollars is None else round(dollars, 9)


def _inert(value: object) -> object:
    """The apostrophe tells a spreadsheet that this is text."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value
