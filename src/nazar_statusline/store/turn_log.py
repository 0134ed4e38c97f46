"""Append to the history: one file for each UTC day, one JSON record a line. A render never reads it."""

from __future__ import annotations

from nazar_statusline.core.values import text
from nazar_statusline.system import codec, files, timestamps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.figures import Figures
    from nazar_statusline.store.home import Home

RECORD_VERSION = 1
SUFFIX = ".jsonl"


def day_file(seconds: float) -> str:
    return timestamps.write(seconds)[:10] + SUFFIX


def record(figures: Figures, account: str, compacted: bool) -> dict[str, object]:
    reading = figures.reading
    counted = reading.tokens is not None
    return {
        "v": RECORD_VERSION,
        "time": round(figures.now, 3),
        "session": text(reading.session_id) or "unknown",
        "account": account,
        "turn": figures.turns.turn,
        "model": reading.model,
        "project": reading.project,
        "tokens": reading.tokens,
        "delta": figures.delta if counted else None,
        "window": figures.window,
        "cost": reading.cost,
        "quota": {window.name: [window.percent, window.resets_at] for window in figures.quota},
        "compaction": figures.turns.mark if compacted else None,
    }


def append(home: Home, figures: Figures, account: str, compacted: bool) -> None:
    # The line break comes first, so that a record cut short cannot run into the next one.
    line = b"\n" + codec.encode(record(figures, account, compacted))
    files.append(f"{home.history}/{day_file(figures.now)}", line)
