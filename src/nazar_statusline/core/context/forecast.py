"""How soon the room before compaction will be used up. Everything here is an estimate.

`docs/line.md` gives the method, and `benchmarks/forecast.py` tests it on recorded sessions.
"""

from __future__ import annotations

_RECENT_TURNS = 10
# Of the turns that grow in real sessions, the share that adds more than so many tokens.
_USUAL_SHARES = (
    *((0, 1.0), (1000, 0.81), (2000, 0.69), (5000, 0.47), (10_000, 0.28), (20_000, 0.13)),
    *((30_000, 0.073), (40_000, 0.042), (60_000, 0.015), (80_000, 0.006), (200_000, 0.0001)),
)
_USUAL_SHARE_WEIGHT = 16  # it counts as much as this many of the session's own turns
_USUAL_GROWTH = 12_000
_USUAL_GROWTH_WEIGHT = 2

_WARNING_CHANCE = 0.1
_LITTLE_ROOM = 20_000
_LAST_ROOM = 5000


def recent_growths(points: list[int]) -> list[int]:
    steps = [points[index] - points[index - 1] for index in range(1, len(points))]
    return [step for step in steps if step > 0][-_RECENT_TURNS:]


def compaction_chance(room: int, growths: list[int]) -> float:
    """Return the chance that the next turn adds more than the room."""
    if room <= 0:
        return 1.0
    exceeding = sum(growth > room for growth in growths)
    return (exceeding + _USUAL_SHARE_WEIGHT * _usual_share(room)) / (len(growths) + _USUAL_SHARE_WEIGHT)


def turns_left(room: int, growths: list[int]) -> int | None:
    """Return how many whole turns fit. A few small turns say little, so their mean is drawn toward the usual growth."""
    if not growths:
        return None
    growth = (sum(growths) + _USUAL_GROWTH_WEIGHT * _USUAL_GROWTH) / (len(growths) + _USUAL_GROWTH_WEIGHT)
    return int(room / growth)


def is_near(room: int, chance: float) -> bool:
    return chance >= _WARNING_CHANCE or room <= _LITTLE_ROOM


def is_imminent(room: int) -> bool:
    return room <= _LAST_ROOM


def _usual_share(room: int) -> float:
    lower, lower_share = _USUAL_SHARES[0]
    for upper, upper_share in _USUAL_SHARES[1:]:
        if room <= upper:
            return float(lower_share * (upper_share / lower_share) ** ((room - lower) / (upper - lower)))
        lower = upper
        lower_share = upper_share
    return 0.0
