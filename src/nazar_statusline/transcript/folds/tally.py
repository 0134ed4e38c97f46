"""Each response once, though it comes in several copies and several files."""

from __future__ import annotations

from nazar_statusline.core.values import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from nazar_statusline.transcript.events import Response


def is_fuller(counts: Sequence[int], known: Sequence[int]) -> bool:
    """An early copy of a response has only part of its output, so the largest copy is the right one."""
    return sum(counts) > sum(known)


class Tally:
    """The totals of a session: input, output, cache writes and cache reads.

    `notes` has the counts of each response under its key, and that key under its message. To go on from an earlier
    tally, `recall` what that one noted.
    """

    def __init__(self, totals: Sequence[int] = (0, 0, 0, 0)) -> None:
        self.totals = list(totals)
        self.notes: dict[str, str] = {}
        self._recalled: dict[str, str] = {}

    def recall(self, responses: list[Response], look_up: Callable[[set[str]], dict[str, str]]) -> None:
        """Only what bears on these responses, since a long session has more notes than a render should hold."""
        names = [_names(response) for response in responses]
        self._recalled = look_up({name for key, _, original in names for name in (key, original)})
        self._recalled |= look_up({self._recalled[original] for _, _, original in names if original in self._recalled})

    def add(self, response: Response) -> None:
        key, message, original = _names(response)
        counted = self._find(key)
        if counted is None and (original_key := self._find(original)):
            key, counted = original_key, self._find(original_key)  # a side question's replay
        known = [int(count) for count in counted.split()] if counted else [0, 0, 0, 0]
        if is_fuller(response.counts, known):
            changes = zip(self.totals, response.counts, known, strict=True)
            self.totals = [total + new - old for total, new, old in changes]
            self.notes[key] = " ".join(map(str, response.counts))
            if counted is None:
                self.notes[message] = key

    def _find(self, name: str) -> str | None:
        return self.notes.get(name) or self._recalled.get(name)


def _names(response: Response) -> tuple[str, str, str]:
    """Of the response, of its message, and of the same message on the other side, which a replay would repeat."""
    side, other_side = ("main", "side") if response.agent is None else ("side", "main")
    message = digest(response.message)
    return digest(response.key), side + message, other_side + message
