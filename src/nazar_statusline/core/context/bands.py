"""The four bands of a fill, from calm to critical. Every surface colours by them."""

from __future__ import annotations

BANDS = CALM, NOTICE, WARNING, CRITICAL = "calm", "notice", "warning", "critical"
WARNING_BANDS = BANDS[1:]
USUAL_THRESHOLDS: list[float] = [50, 70, 90]


def band(percent: float | None, tokens: int | None = None, thresholds: list[float] = USUAL_THRESHOLDS) -> str:
    """Return the band that a fill lies in. A threshold above 100 is in tokens."""
    found = CALM
    for name, threshold in zip(WARNING_BANDS, thresholds, strict=True):
        value = tokens if threshold > 100 else percent
        if value is not None and round(value, 6) >= threshold:
            found = name
    return found
