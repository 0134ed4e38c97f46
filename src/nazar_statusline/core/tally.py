"""Token totals that are added up a little at a time, though a response comes in several copies."""

from __future__ import annotations

from nazar_statusline.core.responses import responses_in
from nazar_statusline.core.stored import Stored, is_string, is_whole, list_of
from nazar_statusline.core.values import digest, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from nazar_statusline.core.responses import Record

_RESPONSES_AT_HAND = 32


class Tally(Stored):
    """Each response has a line: its key, its time and its counts. All but the latest go into an archive.

    The archive can be long. All of it is asked for only if a response is no newer than its latest, and else its end.
    """

    FIELDS = {"totals": list_of(is_whole), "recent": is_string, "archived_until": is_string}

    totals: list[int] = [0, 0, 0, 0]  # input, output, cache writes, cache reads
    recent = ""
    archived_until = ""
    to_archive = ""  # the caller adds these lines to the archive when it saves the tally

    def add(self, record: Record, archive: Callable[[bool], str]) -> None:
        for response in responses_in(record):
            key, written_at = "\n" + digest(response.key), (text(response.timestamp) or "-").replace(" ", "")
            counted = _counts_in(self.recent, key) or _counts_in(self.to_archive, key)
            counted = counted or _counts_in(archive(written_at <= self.archived_until), key) or [0, 0, 0, 0]
            if sum(response.counts) > sum(counted):
                changes = zip(self.totals, response.counts, counted, strict=True)
                self.totals = [total + new - old for total, new, old in changes]
                self._remember(f"{key} {written_at} {' '.join(map(str, response.counts))}")

    def _remember(self, line: str) -> None:
        self.recent += line
        if self.recent.count("\n") > _RESPONSES_AT_HAND:
            end = self.recent.index("\n", 1)
            oldest, self.recent = self.recent[:end], self.recent[end:]
            self.to_archive += oldest
            self.archived_until = max(self.archived_until, oldest.split()[1])


def _counts_in(lines: str, key: str) -> list[int] | None:
    """From the last line with this key."""
    start = lines.rfind(key)
    if start < 0:
        return None
    end = lines.find("\n", start + 1)
    return [int(count) for count in lines[start : end if end > 0 else None].split()[2:]]
