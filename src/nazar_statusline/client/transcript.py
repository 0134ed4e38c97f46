"""Reading a transcript: its end, or on from a cursor. A transcript is only ever read."""

from __future__ import annotations

from nazar_statusline.core.responses import Boundary, context_of, is_boundary
from nazar_statusline.core.values import at, digest, text
from nazar_statusline.system import codec, files, timestamps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nazar_statusline.core.responses import Record

_TAIL_BYTES = 1024 * 1024
LONGEST_LINE = 32 * 1024 * 1024
_CLOCK_SLACK_SECONDS = 5


def boundaries(path: str, start: int, not_before: float | None) -> list[Boundary]:
    """The main conversation's compactions from `start` on. A fork's file repeats its parent's, with their dates."""
    tail, offset = files.read_tail(path, _TAIL_BYTES, max(0, start - _partial_line(path, start))) or (b"", 0)
    found = []
    for begin, line in lines_with(tail, b'"compact_boundary"'):
        record = codec.parse_object(line) or {}
        written_at = timestamps.read(record.get("timestamp")) or 0
        is_inherited = not_before is not None and written_at < not_before - _CLOCK_SLACK_SECONDS
        if is_boundary(record) and not is_inherited:
            identity = digest(text(record.get("uuid")) or f"{written_at}@{offset + begin}")
            found.append(Boundary(identity, at(record, "compactMetadata", "trigger"), offset + begin))
    return found


def _partial_line(path: str, start: int) -> int:
    """How much of a line was already written when the file was `start` bytes long."""
    before = files.read_at(path, max(0, start - 4096), min(start, 4096)) if start else b""
    return len(before.rpartition(b"\n")[2])


def lines_with(data: bytes, marker: bytes) -> Iterator[tuple[int, bytes]]:
    """Each line that holds the marker, and where it begins. Searching bytes is far quicker than parsing them."""
    end = 0
    while (hit := data.find(marker, end)) >= 0:
        begin = data.rfind(b"\n", 0, hit) + 1
        end = data.find(b"\n", hit) + 1 or len(data)
        yield begin, data[begin:end]


def latest_records(path: str, start: int = 0) -> Iterator[Record]:
    """The prompts, results, responses and compactions near the end, the last one first."""
    tail, _ = files.read_tail(path, _TAIL_BYTES, start) or (b"", 0)
    end = len(tail)
    while end > 0:
        begin = tail.rfind(b"\n", 0, end - 1) + 1
        if is_conversation(line := tail[begin:end]) and (record := codec.parse_object(line)):
            yield record
        end = begin


def is_conversation(line: bytes) -> bool:
    """A quick test that no prompt, result, response or compaction fails."""
    return b'"user"' in line or b'"assistant"' in line or b'"compact_boundary"' in line


def has_changed_context(path: str, start: int, tokens: int | None) -> bool:
    """Whether a response of another size, or a compaction, was written after `start`."""
    for record in latest_records(path, start):
        if is_boundary(record):
            return True
        if size := context_of(record):
            return size != tokens
    return (files.regular_size(path) or 0) - start > _TAIL_BYTES


def whole_lines(path: str, start: int, most: int) -> tuple[bytes, int]:
    """About `most` bytes of whole lines, and where the next begin. A line that is still being written is left."""
    length = most
    while True:
        data = files.read_at(path, start, length)
        lines = data[: data.rfind(b"\n") + 1]
        if lines:
            return lines, start + len(lines)
        if len(data) < length:  # the file ends here, and its last line counts once it is whole
            is_whole = data.rstrip().endswith(b"}") and codec.parse_object(data) is not None
            return (data, start + len(data)) if is_whole else (b"", start)
        if length >= LONGEST_LINE:
            return b"", start + len(data)  # its remainder will not parse, and is skipped too
        length = min(LONGEST_LINE, length * 4)


def chunks(path: str, start: int = 0, size: int = 4 * _TAIL_BYTES) -> Iterator[tuple[bytes, int]]:
    """All the whole lines from `start` on, some at a time, each time with the cursor after them."""
    while True:
        lines, end = whole_lines(path, start, size)
        if end == start:
            return
        yield lines, end
        start = end


def subagent_paths(path: str) -> list[str]:
    folder = path.removesuffix(".jsonl") + "/subagents"
    return [f"{folder}/{name}" for name in sorted(files.names(folder)) if name.endswith(".jsonl")]
