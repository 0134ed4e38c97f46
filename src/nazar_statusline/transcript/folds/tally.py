"""A session's tokens for the line, which cannot open the index and so remembers only the latest responses."""

from __future__ import annotations

from nazar_statusline.core.stored import Stored, is_flag, is_number, is_table, is_whole, list_of, strings
from nazar_statusline.core.tokens import Tokens
from nazar_statusline.core.values import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.transcript.events import Response

_REMEMBERED = 128  # in real sessions, 371 of 372 repeats lie within 64 responses
_CLOCK_SLACK_SECONDS = 60


class Tally(Stored):
    """Counts each response once, at its largest copy."""

    FIELDS = {
        "totals": list_of(is_whole),
        "recent": is_table,
        "latest_time": is_number,
        "context_starts": strings,
        "is_at_context_start": is_flag,
        "replaying_agents": strings,
    }
    totals: list[int] = [0, 0, 0, 0]
    recent: dict[str, list[int]] = {}  # the tokens counted for each key, the latest last
    latest_time: float = 0  # of the main conversation
    context_starts: list[str] = []  # the first message of the main conversation, and the first after each compaction
    is_at_context_start = True
    replaying_agents: list[str] = []

    def __init__(self) -> None:
        self.recent = {}

    def add(self, response: Response) -> None:
        if response.context and self.is_at_context_start:
            self.context_starts = [*self.context_starts, digest(response.message)][-_REMEMBERED:]
            self.is_at_context_start = False
        key = digest(response.key)
        if response.copied_from or (key not in self.recent and self._is_old_repeat(response)):
            return
        counted = Tokens(*self.recent.get(key, ()))
        if response.tokens.total > counted.total:
            self.totals = (Tokens(*self.totals) + response.tokens - counted).as_list()
            self.recent[key] = response.tokens.as_list()
        if response.agent is None:
            self.latest_time = response.time or self.latest_time
        if len(self.recent) > _REMEMBERED:
            del self.recent[next(iter(self.recent))]

    def is_replaying(self, agent: str, response: Response) -> bool:
        """Return whether a subagent's file began with its parent's responses, as a side question's does."""
        if agent not in self.replaying_agents and digest(response.message) in self.context_starts:
            self.replaying_agents = [*self.replaying_agents, agent][-_REMEMBERED:]
        return agent in self.replaying_agents

    def _is_old_repeat(self, response: Response) -> bool:
        """Return whether a response was counted long ago.

        A record that the client writes again keeps its time, which tells it from a new one once it is forgotten.
        """
        if response.agent is not None or response.time is None or len(self.recent) < _REMEMBERED:
            return False
        return response.time < self.latest_time - _CLOCK_SLACK_SECONDS
