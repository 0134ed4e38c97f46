"""Everything remembered about one session: a conversation, shown by one process or by several."""

from __future__ import annotations

from nazar_statusline.core.process import Process
from nazar_statusline.core.stored import Stored, is_flag, is_whole, maybe_number, maybe_string, strings
from nazar_statusline.core.values import LONGEST_TEXT, at, digest, items, number, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self

MOST_PROCESSES = 8


class SessionState(Stored):
    FIELDS = {
        "session_id": maybe_string,
        "account": maybe_string,
        "first_seen_at": maybe_number,
        "transcript_start": is_whole,
        "is_inherited": is_flag,
        "turn": is_whole,
        "compactions": is_whole,
        "boundaries": strings,
        "forgotten": strings,
        "spent": maybe_number,
        "branch": maybe_string,
        "active_at": maybe_number,
    }

    session_id: str | None = None
    account: str | None = None
    first_seen_at: float | None = None
    transcript_start = 0  # no record of a compaction before this offset is still to be counted
    is_inherited = False  # it was first seen with a past: resumed or forked
    turn = 0
    compactions = 0
    boundaries: list[str] = []  # the records that were counted
    forgotten: list[str] = []  # the last prompts of the processes that no longer fit
    branch: str | None = None
    active_at: float | None = None  # when a payload last brought more than a redraw
    spent: float | None = None  # by all its processes, since it was first seen

    def __init__(self, session_id: str | None) -> None:
        self.session_id = session_id and session_id[:LONGEST_TEXT]
        self.processes: list[Process] = []  # the one that was active last comes first

    def dump(self) -> dict[str, object]:
        return super().dump() | {"processes": [process.dump() for process in self.processes]}

    def restore(self, saved: object) -> Self:
        # Ids that cannot be file names share one file.
        if not isinstance(saved, dict) or saved.get("session_id") != self.session_id:
            return self
        saved = saved if "processes" in saved else _from_format_1(saved)
        processes = saved["processes"]
        if isinstance(processes, list):
            self.processes = [Process().restore(process) for process in processes[:MOST_PROCESSES]]
        return super().restore(saved)


def _from_format_1(saved: dict[str, object]) -> dict[str, object]:
    """Migrate the first format, which knew no processes: all of it becomes one whose id is not known yet."""
    turns = saved.get("turns")
    prompt_id = string(at(saved, "turns", "prompt_id"))
    prompt = digest(prompt_id) if prompt_id else None
    is_counted = at(turns, "turn") == at(turns, "counted_turn")
    turn = at(turns, "counted_turn") or 0
    process = {
        "timer": at(saved, "responses", "api_milliseconds"),
        "cost": saved.get("cost"),
        "prompts": [prompt] if prompt else [],
        "turn_prompt": prompt if is_counted else None,
        "turn": turn,
        "is_migrated": bool(at(saved, "responses", "carried_quota")),
        "percent": at(saved, "bounds", "percent"),
        "has_responded": True,
        **{part: saved.get(part) for part in ("turns", "bounds", "policy")},
    }
    identities = at(turns, "boundaries")
    return saved | {
        "processes": [process],
        "turn": turn,
        "compactions": at(turns, "compactions") or 0,
        "boundaries": [digest(str(identity)) for identity in items(identities)],
        "spent": number(saved.get("cost")),
    }
