"""The prompt cache of one process: when it runs out, and when it had to be written again."""

from __future__ import annotations

LARGE_CONTEXT = 100_000  # from this size on, a cold cache is worth a word
_FEWEST_LOST, _SMALLEST_LOST_SHARE = 2000, 0.05


def lost_tokens(cached_before: int, context: int, read: int) -> int:
    """A request normally reads all that the one before it read or wrote. 0 unless the loss counts as a rebuild."""
    lost = min(cached_before, context) - read
    return lost if lost >= _FEWEST_LOST and lost > _SMALLEST_LOST_SHARE * context else 0
