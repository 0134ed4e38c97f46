"""What the segment `todo` learns from a transcript, for clients that keep no files of their tasks."""

from __future__ import annotations

from nazar_statusline.segment_data.file_cursors import RENDER_BUDGET, FileCursors
from nazar_statusline.store.segment_cache import SegmentCache
from nazar_statusline.system import codec
from nazar_statusline.transcript import paths
from nazar_statusline.transcript.todos import Todos

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home


def todo_progress(home: Home, path: str, budget: float = RENDER_BUDGET) -> tuple[int, int, str | None] | None:
    """Return the tasks done, their number and the current one, or None until the reading has caught up."""
    cache = SegmentCache(home, "todos", paths.short_name(path))
    followed = FileCursors(cache.saved.get("cursors"), [path])
    todos = Todos().restore(cache.saved.get("todos") if followed.is_intact else None)
    if not followed.has_caught_up:
        for _, lines in followed.read_on(budget):
            for line in filter(todos.may_bear_on, lines):
                todos.add(codec.parse_object(line, strict=False) or {})
        cache.save({"cursors": followed.dump(), "todos": todos.dump()})
    if not followed.has_caught_up:
        return None
    return todos.progress()
