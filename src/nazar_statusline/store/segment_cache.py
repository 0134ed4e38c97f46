"""What a segment worked out on an earlier render. Any of it may be deleted, at the cost of working it out again."""

from __future__ import annotations

from nazar_statusline.core.values import digest
from nazar_statusline.store.state import Journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home


class SegmentCache(Journal):
    longest_entry = 8 * 1024 * 1024  # it has a cursor for each of a session's subagents

    def __init__(self, home: Home, kind: str, key: str) -> None:
        super().__init__(f"{home.results}/{kind}-{digest(key)}.jsonl")
        self.saved = self.latest or {}
