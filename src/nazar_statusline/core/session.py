"""Everything remembered about one session, and how a reading moves it on."""

from __future__ import annotations

from nazar_statusline.core.forecast import CompactionPolicy
from nazar_statusline.core.quota import Responses
from nazar_statusline.core.stored import Stored, is_number, is_string, is_whole, optional
from nazar_statusline.core.turns import Turns
from nazar_statusline.core.window import WindowBounds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.reading import Reading
    from nazar_statusline.core.turns import Boundary

_PARTS = ("turns", "bounds", "responses", "policy")


class SessionState(Stored):
    FIELDS = {
        "session_id": optional(is_string),
        "account": optional(is_string),
        "first_seen_at": optional(is_number),
        "transcript_start": is_whole,
        "cost": optional(is_number),
    }

    def __init__(self, session_id: str | None) -> None:
        self.session_id = session_id
        self.account: str | None = None
        self.first_seen_at: float | None = None
        self.transcript_start = 0  # the transcript's size when the session was first seen
        self.cost: float | None = None
        self.turns = Turns()
        self.bounds = WindowBounds()
        self.responses = Responses()
        self.policy = CompactionPolicy()

    def advance(self, reading: Reading, boundaries: list[Boundary], compact_min: int, now: float) -> None:
        """Repeating a reading changes nothing."""
        self.turns.advance(reading.prompt_id, reading.tokens, boundaries, compact_min)
        if reading.tokens is not None:
            self.bounds.add(reading.tokens, reading.percent, reading.size, reading.model_id)
        self.responses.advance(reading.api_milliseconds, reading.tokens, reading.quota, now)
        self.cost = reading.cost

    def dump(self) -> dict[str, object]:
        return super().dump() | {name: getattr(self, name).dump() for name in _PARTS}

    def restore(self, saved: object) -> None:
        # Ids that cannot be file names share one file.
        if isinstance(saved, dict) and saved.get("session_id") == self.session_id:
            super().restore(saved)
            for name in _PARTS:
                getattr(self, name).restore(saved.get(name))
