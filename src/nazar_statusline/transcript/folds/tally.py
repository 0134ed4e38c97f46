"""Each response once, though it comes in several copies and several files."""

from __future__ import annotations

from nazar_statusline.core.values import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nazar_statusline.transcript.events import Response


def is_fuller(counts: Sequence[int], known: Sequence[int]) -> bool:
    """An early copy of a response has only part of its output, so the largest copy is the right one."""
    return sum(counts) > sum(known)


class Tally:
    """The totals of a session: input, output, cache writes and cache reads.

    It remembers each response in a line of text, which a render can search without parsing. `remembered` is what
    earlier tallies made of `new_lines`.
    """

    def __init__(self, totals: Sequence[int] = (0, 0, 0, 0), remembered: str = "") -> None:
        self.totals = list(totals)
        self._remembered = remembered
        self._new: dict[str, str] = {}

    def add(self, response: Response) -> None:
        key, message = digest(response.key), digest(response.message)
        side, other_side = ("main", "side") if response.agent is None else ("side", "main")
        counted = self._find(key)
        if counted is None and (original := self._find(other_side + message)):
            key, counted = original, self._find(original)  # a side question's replay
        known = [int(count) for count in counted.split()] if counted else [0, 0, 0, 0]
        if is_fuller(response.counts, known):
            changes = zip(self.totals, response.counts, known, strict=True)
            self.totals = [total + new - old for total, new, old in changes]
            self._new[key] = " ".join(map(str, response.counts))
            if counted is None:
                self._new[side + message] = key

    def new_lines(self) -> str:
        return "".join(f"\n{name}={value}" for name, value in self._new.items())

    def _find(self, name: str) -> str | None:
        if name in self._new:
            return self._new[name]
        start = self._remembered.rfind(f"\n{name}=")
        if start < 0:
            return None
        end = self._remembered.find("\n", start + 1)
        return self._remembered[start : end if end > 0 else None].partition("=")[2]
