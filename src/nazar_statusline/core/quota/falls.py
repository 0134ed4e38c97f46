"""Where a window's figure really fell, as after a change of plan or a reset by hand.

A response brings the figure from when it began. Beside other work a slow one therefore reads low, which is no fall.
"""

from collections.abc import Sequence

from nazar_statusline.core.formats import MINUTE
from nazar_statusline.core.quota import LONGEST_RESPONSE_SECONDS
from nazar_statusline.core.quota.stretches import Reading

_SMALLEST_FALL = 2
_MOST_POINTS_A_SECOND = 4 / MINUTE


def last_fall(readings: Sequence[Reading]) -> int | None:
    """Return the place of the first reading after the last fall. The next one, if there is one, has to be low too."""
    found = None
    highest = 0.0
    recent = 0  # the place of the oldest reading that a response can have outlasted
    for place, reading in enumerate(readings):
        while readings[recent].time < reading.time - LONGEST_RESPONSE_SECONDS:
            recent += 1
        lowest_without_a_fall = highest - _SMALLEST_FALL - _most_lag(reading, readings[recent], highest)
        if all(one.percent < lowest_without_a_fall for one in readings[place : place + 2]):
            found = place
            recent = place
            highest = 0
        highest = max(highest, reading.percent)
    return found


def _most_lag(reading: Reading, earlier: Reading, highest: float) -> float:
    """Return by how many points other work can have overtaken a response that began after the earlier reading."""
    return min(highest - earlier.percent, _MOST_POINTS_A_SECOND * (reading.time - earlier.time))
