"""Times that lie ahead, as the line and the plugin write them."""

from __future__ import annotations

import time

from nazar_statusline.core import formats


def clock_time(moment: float, now: float) -> str:
    """Return the local time, with as much of the date as is needed."""
    pattern = "%b %d"
    if moment - now < formats.DAY:
        pattern = "%H:%M"
    elif moment - now < 7 * formats.DAY:
        pattern = "%a %H:%M"
    return time.strftime(pattern, time.localtime(moment))
