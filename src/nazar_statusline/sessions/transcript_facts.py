"""What segments learn from a transcript. Each render reads on from a cursor, within a budget."""

from __future__ import annotations

from nazar_statusline.client import transcript
from nazar_statusline.core.responses import context_of, is_boundary
from nazar_statusline.core.values import at, digest, whole
from nazar_statusline.store.segment_cache import Archive, SegmentCache
from nazar_statusline.system import codec, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from nazar_statusline.core.responses import Record
    from nazar_statusline.store.home import Home

_CHUNK_BYTES = 32 * 1024
BUDGET_BYTES = 1024 * 1024
# A file that is further behind than this takes many renders anyway, so each of them reads only one chunk.
_FAR_BEHIND_BYTES = 64 * 1024 * 1024
_MARK_BYTES = 256


def heaviest_result(path: str, before: int, tokens: int) -> tuple[str, int] | None:
    """Of the results that took the context from `before` to `tokens`, as a cause and its estimated tokens."""
    from nazar_statusline.core.attribution import Attribution

    records, has_reached_before = [], False
    for record in transcript.latest_records(path):
        size = context_of(record)
        if is_boundary(record) or (has_reached_before and size not in (None, before)):
            break
        has_reached_before = has_reached_before or size == before
        records.append(record)
    attribution = Attribution()
    steps = [step for record in reversed(records) if (step := attribution.add(record))]
    if attribution.tokens != tokens:  # the response that this payload tells of is not written yet
        steps.append(attribution.step_to(tokens, {}))
    items = [item for step in steps if (step.before or 0) >= before for item in step.results]
    heaviest = max(items, key=lambda item: item.tokens, default=None)
    return (heaviest.cause, heaviest.tokens) if heaviest else None


class Cursors:
    """How far each of some files was read. A file that was cut short or replaced makes them all start again."""

    def __init__(self, saved: object, paths: list[str]) -> None:
        self.sizes = {path: size for path in paths if (size := files.regular_size(path)) is not None}
        self.offsets = {path: whole(at(saved, digest(path), "offset"), 1e15) or 0 for path in self.sizes}
        self.marks = {path: at(saved, digest(path), "mark") for path in self.sizes}
        moved = (path for path, offset in self.offsets.items() if offset and offset != self.sizes[path])
        self.is_intact = all(self.marks[path] == self._mark(path) for path in moved)
        if not self.is_intact:
            self.offsets = dict.fromkeys(self.sizes, 0)
        self.has_moved = not self.is_intact

    def read_on(self, take: Callable[[bytes], None]) -> bool:
        """Whether every file was read to its end."""
        behind = sum(self.sizes.values()) - sum(self.offsets.values())
        budget = BUDGET_BYTES if behind < _FAR_BEHIND_BYTES else _CHUNK_BYTES
        for path, size in self.sizes.items():
            while self.offsets[path] < size:
                if budget <= 0:
                    return False
                lines, end = transcript.whole_lines(path, self.offsets[path], _CHUNK_BYTES)
                if end == self.offsets[path]:
                    break  # only a line that is still being written is left
                take(lines)
                budget -= max(end - self.offsets[path], min(size - self.offsets[path], _CHUNK_BYTES))
                self.offsets[path], self.has_moved = end, True
                self.marks[path] = _mark_of(lines) if len(lines) >= _MARK_BYTES else self._mark(path)
        return True

    def dump(self) -> dict[str, object]:
        return {digest(path): {"offset": offset, "mark": self.marks[path]} for path, offset in self.offsets.items()}

    def _mark(self, path: str) -> str:
        offset = self.offsets[path]
        return _mark_of(files.read_at(path, max(0, offset - _MARK_BYTES), min(offset, _MARK_BYTES)))


def _mark_of(before_cursor: bytes) -> str:
    return digest(before_cursor[-_MARK_BYTES:].decode("latin-1"))


def _records_with(lines: bytes, marker: bytes) -> list[Record]:
    return [record for _, line in transcript.lines_with(lines, marker) if (record := codec.parse_object(line))]


def token_totals(home: Home, path: str) -> list[int] | None:
    """Of the session and its subagents. None until the reading has caught up."""
    from nazar_statusline.core.tally import Tally

    cache = SegmentCache(home, "tokens", path)
    archive = Archive(cache)
    saved = cache.saved if archive.is_whole() else {}
    cursors = Cursors(saved.get("cursors"), [path, *transcript.subagent_paths(path)])
    tally = Tally().restore(saved.get("tally") if cursors.is_intact else None)

    archive.length = archive.length if saved and cursors.is_intact else 0

    def take(lines: bytes) -> None:
        for record in _records_with(lines, b'"usage"'):
            tally.add(record, archive.text)

    has_caught_up = cursors.read_on(take)
    if cursors.has_moved:
        archive.save_with(tally.to_archive, {"cursors": cursors.dump(), "tally": tally.dump()})
    return tally.totals if has_caught_up and any(tally.totals) else None


def todo_progress(home: Home, path: str) -> tuple[int, int, str | None] | None:
    from nazar_statusline.core.todos import Todos

    cache = SegmentCache(home, "todo", path)
    saved = cache.saved
    cursors = Cursors(saved.get("cursors"), [path])
    todos = Todos().restore(saved.get("todos") if cursors.is_intact else None)

    def take(lines: bytes) -> None:
        if not todos.calls and b'"Todo' not in lines and b'"Task' not in lines:
            return
        for line in lines.split(b"\n"):
            is_call = b'"TodoWrite"' in line or b'"Task' in line
            if is_call or any(identity.encode() in line for identity in todos.calls):
                todos.add(codec.parse_object(line) or {})

    has_caught_up = cursors.read_on(take)
    if cursors.has_moved:
        cache.save({"cursors": cursors.dump(), "todos": todos.dump()})
    return todos.progress() if has_caught_up else None
