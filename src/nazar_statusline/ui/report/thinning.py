"""Fewer points for a chart, so that the page has a bounded size."""

import math
from collections.abc import Sequence

FEWEST_POINTS = 4


def thinned(values: Sequence[float], most: int) -> list[int]:
    """Return which points to draw: the ends, and the lowest and highest of each stretch, so that no peak is lost."""
    count = len(values)
    most = max(most, FEWEST_POINTS)
    if count <= most:
        return list(range(count))
    step = math.ceil(2 * count / most)
    stretches = (range(start, min(start + step, count)) for start in range(0, count, step))
    return sorted(
        {pick(stretch, key=values.__getitem__) for stretch in stretches for pick in (min, max)} | {0, count - 1}
    )
