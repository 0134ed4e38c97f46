"""The prompt cache of one process: when it runs out, and when it had to be written again."""

from __future__ import annotations

from nazar_statusline.core import models
from nazar_statusline.core.formats import HOUR, MINUTE
from nazar_statusline.core.stored import Stored, is_whole, maybe_number, maybe_string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.payload import Payload

LARGE_CONTEXT = 100_000  # from this size on, a cold cache is worth a word
_FEWEST_LOST = 2000
_SMALLEST_LOST_SHARE = 0.05


def lost_tokens(cached_before: int, context: int, read: int) -> int:
    """Return the tokens that a rebuild has written again.

    A request normally reads all that the one before it read or wrote. 0 unless the loss counts as a rebuild.
    """
    lost = min(cached_before, context) - read
    if lost >= _FEWEST_LOST and lost > _SMALLEST_LOST_SHARE * context:
        return lost
    return 0


def lifetime(is_for_an_hour: bool) -> int:
    """Return the seconds for which the cache keeps what a request wrote."""
    if is_for_an_hour:
        return HOUR
    return 5 * MINUTE


class Cache(Stored):
    """The prompt cache as of the last response. A payload omits it after a resume, and calls it warm after `/model`."""

    FIELDS = {
        "expires_at": maybe_number,
        "model_id": maybe_string,
        "tokens": is_whole,
        "rebuilt": is_whole,
        "rebuilt_in_turn": is_whole,
    }

    expires_at: float | None = None
    model_id: str | None = None
    tokens = 0  # what the next request should read
    rebuilt = rebuilt_in_turn = 0

    def take_response(self, payload: Payload, turn: int) -> None:
        written, read = payload.cache_counts
        lost = lost_tokens(self.tokens, payload.tokens or 0, read)
        if lost >= LARGE_CONTEXT:
            self.rebuilt = lost
            self.rebuilt_in_turn = turn
        self.expires_at = payload.cache_expires_at
        self.model_id = payload.model_id
        self.tokens = written + read

    def take_opening(self, payload: Payload, last_used: Cache | None) -> None:
        """Take the first payload of a resumed process.

        `last_used` is from the transcript, which has seen every process.
        """
        self.tokens = sum(payload.cache_counts) or self.tokens
        self.rebuilt = 0
        if last_used:
            self.expires_at = last_used.expires_at
            self.model_id = last_used.model_id or self.model_id
        self.model_id = self.model_id or payload.model_id

    def is_warm(self, payload: Payload, now: float) -> bool | None:
        said = payload.is_cache_warm(now)
        expires_at = payload.cache_expires_at or self.expires_at
        if said is None and expires_at is None:
            return None
        has_expired = said is False or (expires_at is not None and expires_at <= now)
        return not has_expired and models.is_same(self.model_id, payload.model_id)
