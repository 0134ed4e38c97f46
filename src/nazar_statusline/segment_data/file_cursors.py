"""Following some growing files from one render to the next, a little at a time."""

from __future__ import annotations

from nazar_statusline.core.values import at, digest
from nazar_statusline.system import files
from nazar_statusline.transcript.cursor import Cursor
from nazar_statusline.transcript.paths import short_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

RENDER_BUDGET = 2 * 1024 * 1024  # bytes


class FileCursors:
    """A file that was cut short or rewritten makes them all start again, and then `is_intact` is false."""

    def __init__(self, saved: object, paths: list[str]) -> None:
        self.files = list(filter(None, map(files.version, paths)))
        self.cursors = {file.path: Cursor.restored(at(saved, digest(short_name(file.path)))) for file in self.files}
        self.is_intact = saved is not None and all(self.cursors[file.path].fits(file) for file in self.files)
        if not self.is_intact:
            self.cursors = {path: Cursor() for path in self.cursors}

    @property
    def has_caught_up(self) -> bool:
        return all(self.cursors[file.path].has_read(file) for file in self.files)

    def read_on(self, budget: float = RENDER_BUDGET) -> Iterator[tuple[str, list[bytes]]]:
        """Yield the new lines, with the path of their file."""
        for file in self.files:
            cursor = self.cursors[file.path]
            if budget > 0 and not cursor.has_read(file):
                start = cursor.offset
                yield from ((file.path, lines) for lines in cursor.read_on(file, budget))
                budget -= cursor.offset - start

    def dump(self) -> dict[str, object]:
        return {digest(short_name(path)): cursor.dump() for path, cursor in self.cursors.items()}
