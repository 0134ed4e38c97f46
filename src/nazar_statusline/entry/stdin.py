"""Read the payload. The end of input may never come, so a complete object or the deadline ends the wait too."""

from __future__ import annotations

import sys
import time

from nazar_statusline.system import codec
from nazar_statusline.system.files import LARGEST_INPUT

if sys.platform == "win32":
    from nazar_statusline.entry.windows import read_within
else:
    from nazar_statusline.entry.posix import read_within

_DEADLINE_SECONDS = 2


def receive(most: int = LARGEST_INPUT) -> tuple[bytes, dict[str, object] | None]:
    """Return the bytes, stopping once there are more than `most`, and the JSON object they hold within the limit."""
    deadline = time.monotonic() + _DEADLINE_SECONDS
    data = bytearray()
    payload = None
    while len(data) <= most and (remaining := deadline - time.monotonic()) > 0:
        # After a complete object, take only what is already there: its line break, as a rule.
        chunk = read_within(remaining if payload is None else 0)
        if not chunk:
            break
        data += chunk
        if len(data) > LARGEST_INPUT:
            payload = None
        elif last := chunk.rstrip()[-1:]:
            payload = codec.parse_object(bytes(data)) if last == b"}" else None
    return bytes(data), payload
