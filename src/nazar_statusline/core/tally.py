"""Token totals that are added up a little at a time, though a response comes in several copies."""

from __future__ import annotations

from nazar_statusline.core.responses import responses_in
from nazar_statusline.core.stored import Stored, is_string, is_whole, list_of
from nazar_statusline.core.values import digest, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.responses import Record

_RESPONSES_REMEMBERED = 64


class Tally(Stored):
    FIELDS = {"totals": list_of(is_whole), "recent": is_string, "forgotten_until": is_string}

    totals: list[int] = [0, 0, 0, 0]  # input, output, cache writes, cache reads
    recent = ""  # a line for each of the latest responses: its key, time and counts. One text loads fastest.
    forgotten_until = ""  # the time of the latest response that no longer fits there

    def add(self, record: Record) -> None:
        for response in responses_in(record):
            key, written_at = "\n" + digest(response.key), (text(response.timestamp) or "-").replace(" ", "")
            before, is_known, after = self.recent.partition(key)
            entry, line_end, after = after.partition("\n")
            counted = [int(count) for count in entry.split()[1:]] if is_known else [0, 0, 0, 0]
            is_copy_of_a_forgotten_one = not is_known and written_at < self.forgotten_until
            if sum(response.counts) <= sum(counted) or is_copy_of_a_forgotten_one:
                continue
            self.totals = [
                total + new - old for total, new, old in zip(self.totals, response.counts, counted, strict=True)
            ]
            self.recent = f"{before}{line_end}{after}{key} {written_at} {' '.join(map(str, response.counts))}"
            if not is_known and self.recent.count("\n") > _RESPONSES_REMEMBERED:
                oldest, _, rest = self.recent[1:].partition("\n")
                self.forgotten_until, self.recent = oldest.split()[1], "\n" + rest
