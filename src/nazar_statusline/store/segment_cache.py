"""What a segment worked out on an earlier render. Any of it may be deleted, at the cost of working it out again."""

from __future__ import annotations

from nazar_statusline.core.values import digest, whole
from nazar_statusline.store.state import Journal
from nazar_statusline.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home


class SegmentCache(Journal):
    def __init__(self, home: Home, kind: str, key: str) -> None:
        super().__init__(f"{home.results}/{kind}-{digest(key)}.jsonl")
        self.saved = self.latest or {}


class Archive:
    """Text beside a cache, which only grows. The cache says how much of it counts, so a kill cannot part the two."""

    def __init__(self, cache: SegmentCache) -> None:
        self.cache = cache
        self.path = cache.path.removesuffix(".jsonl") + ".archive"
        self.length = whole(cache.saved.get("archived")) or 0

    def is_whole(self) -> bool:
        return not self.length or (files.regular_size(self.path) or 0) >= self.length

    def text(self) -> str:
        return files.read_at(self.path, 0, self.length).decode("ascii", "replace") if self.length else ""

    def save_with(self, more: str, entry: dict[str, object]) -> None:
        data = more.encode("ascii", "replace")
        if data:
            files.write_at(self.path, self.length, data)
        self.cache.save(entry | {"archived": self.length + len(data)})
