"""What a segment worked out on an earlier render. Any of it may be deleted, at the cost of working it out again."""

from __future__ import annotations

from nazar_statusline.core.values import digest, whole
from nazar_statusline.store.state import Journal
from nazar_statusline.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home

_PIECE_BYTES = 256 * 1024
_FEW_NAMES = 20  # for up to so many, searching a piece is quicker than splitting it


class SegmentCache(Journal):
    def __init__(self, home: Home, kind: str, key: str) -> None:
        super().__init__(f"{home.results}/{kind}-{digest(key)}.jsonl")
        self.saved = self.latest or {}


class Archive:
    """Lines of `name=value` beside a cache, which says how many bytes of them count, so a kill cannot part the two."""

    def __init__(self, cache: SegmentCache) -> None:
        self.cache = cache
        self.path = cache.path.removesuffix(".jsonl") + ".archive"
        self.length = whole(cache.saved.get("archived")) or 0

    def is_whole(self) -> bool:
        return not self.length or (files.regular_size(self.path) or 0) >= self.length

    def look_up(self, names: set[str]) -> dict[str, str]:
        """The latest value of each name that has one."""
        found: dict[str, str] = {}
        start = 0
        while names and start < self.length:
            piece = files.read_at(self.path, start, min(_PIECE_BYTES, self.length - start)).decode("ascii", "replace")
            if start + _PIECE_BYTES < self.length:
                piece = piece.rpartition("\n")[0]  # its last line goes on in the next piece
            start += len(piece) or _PIECE_BYTES
            if len(names) > _FEW_NAMES or any(name in piece for name in names):
                lines = (line.partition("=") for line in piece.split("\n"))
                found |= {name: value for name, _, value in lines if name in names}
        return found

    def save_with(self, more: dict[str, str], entry: dict[str, object]) -> None:
        data = "".join(f"\n{name}={value}" for name, value in more.items()).encode("ascii", "replace")
        if data:
            files.write_at(self.path, self.length, data)
        self.cache.save(entry | {"archived": self.length + len(data)})
