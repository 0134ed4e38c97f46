"""The window that the client's percentage is really of. No payload field names it."""

from __future__ import annotations

from nazar_statusline.core.stored import Stored, is_flag, is_number, maybe_string, maybe_whole
from nazar_statusline.core.values import MOST_TOKENS

SMALL_WINDOW = 200_000  # the client narrows only larger ones by itself
_ROUND_STEPS = (1_000_000, 100_000, 50_000, 10_000, 5000, 1000, 100, 10, 1)
_SETTLED_SPREAD = 1.5  # one sample at 3% is this narrow
_FLOAT_NOISE = 1e-9


class WindowBounds(Stored):
    FIELDS = {"model_id": maybe_string, "size": maybe_whole, "low": is_number, "high": is_number, "size_fits": is_flag}

    model_id: str | None = None
    size: int | None = None
    low: float = 1
    high: float = MOST_TOKENS
    size_fits = True

    def is_for(self, model_id: str | None, size: int | None) -> bool:
        return (model_id, size) == (self.model_id, self.size)

    def _start_again(self) -> None:
        self.low = 1
        self.high = MOST_TOKENS
        self.size_fits = True

    def add(self, tokens: int, percent: float | None, size: int | None, model_id: str | None) -> None:
        if not self.is_for(model_id, size):
            self.model_id = model_id
            self.size = size
            self._start_again()
        if percent is None or not 1 <= percent < 100:  # the client stops at 100, so that says nothing
            return
        low = 100 * tokens / (percent + 0.5) * (1 - _FLOAT_NOISE)
        high = 100 * tokens / (percent - 0.5) * (1 + _FLOAT_NOISE)
        if low > self.high or high < self.low:
            self._start_again()
        self.low = max(self.low, low)
        self.high = min(self.high, high)
        self.size_fits = self.size_fits and size is not None and agrees(tokens, percent, size)

    def window(self) -> int | None:
        if self.size_fits or self.high > self.low * _SETTLED_SPREAD:
            return self.size
        return _roundest(self.low, self.high) or self.size


def agrees(tokens: int, percent: float, window: int) -> bool:
    """Return whether the client's percentage could be of this window, within a point."""
    return abs(100 * tokens / window - percent) <= 1 + _FLOAT_NOISE


def _roundest(low: float, high: float) -> int | None:
    middle = (low + high) / 2
    for step in _ROUND_STEPS:
        nearest = round(middle / step) * step
        if low <= nearest <= high:
            return nearest
    return None


def client_percent(tokens: int, window: int) -> int:
    """Return the percentage as the client rounds it, so that the figure does not dip when a payload lacks it."""
    return min(100, int(100 * tokens / window + 0.5))
