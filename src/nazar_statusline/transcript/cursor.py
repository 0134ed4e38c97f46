"""Reading a growing file of JSON lines: on from where we were, or only its end."""

from __future__ import annotations

import io

from nazar_statusline.core.values import digest
from nazar_statusline.system import codec, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

LONGEST_LINE = 32 * 1024 * 1024
_CHUNK_BYTES = 256 * 1024
_MARK_BYTES = 256


class Cursor:
    """How far a file was read. `stamp` and `size` are the file's once all of it was, and `mark` stands for its ends."""

    __slots__ = ("mark", "offset", "size", "stamp")

    def __init__(self, offset: int = 0, size: int = 0, stamp: str = "", mark: str = "") -> None:
        self.offset = offset
        self.size = size
        self.stamp = stamp
        self.mark = mark

    @classmethod
    def restored(cls, saved: object) -> Cursor:
        """Return the cursor that `dump` gave, or one at the start if that is damaged."""
        if isinstance(saved, list) and list(map(type, saved)) == [int, int, str, str] and saved[0] >= 0:
            return cls(*saved)
        return cls()

    def dump(self) -> list[object]:
        return [self.offset, self.size, self.stamp, self.mark]

    def has_read(self, file: files.Version) -> bool:
        return self.stamp == file.stamp

    def fits(self, file: files.Version) -> bool:
        """Return whether the file has at most grown. One that was written to and is no longer was rewritten."""
        if not self.offset or self.has_read(file):
            return True
        is_rewritten = file.size < self.offset or (bool(self.stamp) and file.size <= self.size)
        return not is_rewritten and self.mark == self._mark(file.path)

    def read_on(self, file: files.Version, most: float = float("inf")) -> Iterator[list[bytes]]:
        """Yield the new lines with their ends, some at a time, up to about `most` bytes. It may raise OSError."""
        start = self.offset
        self.stamp = ""
        while self.offset - start < most or self.offset == file.size:
            lines, length = _whole_lines(file, self.offset)
            if not length:
                self.stamp = file.stamp
                self.size = file.size
                break
            self.offset += length
            yield lines
        self.mark = self._mark(file.path)

    def _mark(self, path: str) -> str:
        length = min(self.offset, _MARK_BYTES)
        ends = files.read_at(path, 0, length) + files.read_at(path, self.offset - length, length)
        return digest(ends.decode("latin-1"))


def _whole_lines(file: files.Version, start: int) -> tuple[list[bytes], int]:
    """Return a chunk of lines, and its length. A line that is still being written is left."""
    length = _CHUNK_BYTES
    while True:
        data = files.read_at(file.path, start, min(length, file.size - start))
        lines = io.BytesIO(data).readlines()  # several times as fast as `split`
        rest = lines.pop() if lines and not data.endswith(b"\n") else b""
        if lines:
            return lines, len(data) - len(rest)
        if len(data) < length:  # the file ends here, and its last line counts once it is whole
            if codec.parse_object(data, strict=False) is not None:
                return ([data], len(data))
            return ([], 0)
        if length >= LONGEST_LINE:
            return [], len(data)  # its remainder will not parse, and is skipped too
        length = min(LONGEST_LINE, length * 4)
