"""Find compaction records near the end of a session's transcript."""

from __future__ import annotations

from nazar_statusline.core.turns import Boundary
from nazar_statusline.core.values import at, text
from nazar_statusline.system import codec, files, timestamps

_TAIL_BYTES = 1024 * 1024
_SUBTYPE = "compact_boundary"
_CLOCK_SLACK_SECONDS = 5


def boundaries(path: str, start: int, first_seen_at: float) -> list[Boundary]:
    """The main conversation's records, less those that a resumed session brought along.

    Those lie before `start`, the transcript's size at `first_seen_at`, and are dated before it too.
    """
    tail, offset = files.read_tail(path, _TAIL_BYTES) or (b"", 0)
    marker = f'"{_SUBTYPE}"'.encode()
    found = []
    end = 0
    while (hit := tail.find(marker, end)) >= 0:
        begin = tail.rfind(b"\n", 0, hit) + 1
        end = tail.find(b"\n", hit) + 1 or len(tail)
        record = codec.parse_object(tail[begin:end]) or {}
        if record.get("subtype") != _SUBTYPE or record.get("isSidechain"):
            continue
        written_at = timestamps.read(record.get("timestamp")) or 0
        if offset + begin >= start or written_at >= first_seen_at - _CLOCK_SLACK_SECONDS:
            identity = text(record.get("uuid")) or f"{written_at}@{offset + begin}"
            found.append(Boundary(identity, at(record, "compactMetadata", "trigger")))
    return found
