"""Append to the log of turns: one file for each UTC day, one JSON record a line."""

from __future__ import annotations

from nazar_statusline.core.context.turns import COMPACTED
from nazar_statusline.core.values import text
from nazar_statusline.system import codec, files, timestamps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.figures import Figures
    from nazar_statusline.core.step import Outcome
    from nazar_statusline.store.home import Home
    from nazar_statusline.workspace.repository import Project

RECORD_VERSION = 2
SUFFIX = ".jsonl"


def day_file(seconds: float) -> str:
    return timestamps.write(seconds)[:10] + SUFFIX


def record(outcome: Outcome, figures: Figures, project: Project | None) -> dict[str, object]:
    state = outcome.state
    process = outcome.process
    payload = figures.payload
    # A compaction that comes before a prompt's first response belongs to the turn that is about to begin.
    is_between_turns = process.turns.gap == COMPACTED and payload.prompt != process.turn_prompt
    # A first payload's quota is dated by its own last response, so it must not be what another session has heard since.
    windows = payload.quota if outcome.is_new_process else figures.quota
    entry: dict[str, object] = {
        "v": RECORD_VERSION,
        "time": round(figures.now, 3),
        "session": text(payload.session_id) or "unknown",
        "since": round(state.first_seen_at or 0, 3),
        "account": state.account,
        "name": payload.name,
        "turn": state.turn + 1 if is_between_turns else process.turn,
        "model": payload.model,
        "model_id": payload.model_id,
        "project": payload.project,
        "origin": project and [project.key, project.name],
        "branch": state.branch,
        "tokens": payload.tokens if outcome.responded else None,
        "delta": figures.delta if outcome.responded else None,
        "window": figures.window,
        "cost": payload.cost,
        "spent": state.spent,
        "added": round(outcome.spent, 9),
        "is_first": outcome.is_new_process,
        "quota": {window.name: [window.percent, window.resets_at] for window in windows if outcome.has_news},
        "compaction": outcome.compaction,
        "compactions": state.compactions,
    }
    if outcome.is_new_process and payload.uptime_ms is not None:
        entry["began"] = round(max(0, figures.now - payload.uptime_ms / 1000), 3)
    if process.stated.start:
        entry["optional_start"] = process.stated.optional_start
    return entry


def append(home: Home, entry: dict[str, object], now: float) -> None:
    # The line break comes first, so that a record cut short cannot run into the next one.
    files.append(f"{home.history}/{day_file(now)}", b"\n" + codec.encode(entry))
