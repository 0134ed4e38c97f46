"""The history, one row a turn, for spreadsheets and programs."""

import csv
import json
from collections.abc import Iterable
from typing import TextIO

from nazar_statusline.core import quota
from nazar_statusline.history.records import Turn
from nazar_statusline.system import timestamps

KEYS = (
    *("schemaVersion", "time", "sessionId", "turn", "model", "project", "tokens", "turnDelta", "effectiveWindow"),
    *("turnCostUsd", "costUsd", "fiveHourPct", "sevenDayPct", "compaction"),
)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def _values(turn: Turn) -> tuple[object, ...]:
    last = turn.last
    return (
        *(1, timestamps.write(last.time), last.session, last.turn, last.model, last.project),
        *(turn.tokens, turn.delta, last.window, None if turn.cost is None else round(turn.cost, 9), last.cost),
        *(last.quota[name][0] if name in last.quota else None for name in (quota.FIVE_HOUR, quota.SEVEN_DAY)),
        turn.compaction,
    )


def write_json(turns: Iterable[Turn], file: TextIO) -> None:
    file.write("[")
    for index, turn in enumerate(turns):
        file.write((",\n" if index else "\n") + json.dumps(dict(zip(KEYS, _values(turn), strict=True))))
    file.write("\n]\n")


def write_csv(turns: Iterable[Turn], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(KEYS)
    writer.writerows(map(_inert, _values(turn)) for turn in turns)


def _inert(value: object) -> object:
    """The apostrophe tells a spreadsheet that this is text."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value
