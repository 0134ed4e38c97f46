"""A session's tokens for the line. It works without the index, and so remembers only the latest responses."""

from __future__ import annotations

from nazar_statusline.core.stored import Stored, is_number, is_table, is_whole, list_of, maybe_string, strings
from nazar_statusline.core.tokens import Tokens
from nazar_statusline.segment_data.file_cursors import RENDER_BUDGET, FileCursors
from nazar_statusline.store.segment_cache import SegmentCache
from nazar_statusline.transcript import paths
from nazar_statusline.transcript.cursor import Cursor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from nazar_statusline.ledger.rows import Response
    from nazar_statusline.store.home import Home

_REMEMBERED = 128  # in real sessions, 371 of 372 repeats lie within 64 responses
_CLOCK_SLACK_SECONDS = 60


class Tally(Stored):
    """Counts each response once, at its most finished copy."""

    FIELDS = {
        "totals": list_of(is_whole),
        "recent": is_table,
        "latest_time": is_number,
        "context_starts": strings,
        "replaying_agents": strings,
        "reader": maybe_string,
    }
    totals: list[int] = [0, 0, 0, 0]
    recent: dict[str, list[int]] = {}  # for each key whether it was final, and its tokens. The latest comes last
    latest_time: float = 0  # of the main conversation
    context_starts: list[str] = []  # the first message of the main conversation, and the first after each compaction
    replaying_agents: list[str] = []
    reader: str | None = None  # where the reading of the main transcript stands

    def __init__(self) -> None:
        self.recent = {}
        self._main_messages: set[int | None] | None = None

    def read_on(self, followed: FileCursors, budget: float) -> None:
        from nazar_statusline.transcript.reader import Reader, Source

        main = followed.files[0]
        agents_with_a_file = set(filter(None, map(paths.agent_of, followed.cursors)))
        for path, lines in followed.read_on(budget):
            agent = paths.agent_of(path)
            saved = self.reader.encode() if self.reader and not agent else None
            reader = Reader(Source(path, main.modified_at), saved)
            reader.read(lines)
            if agent:
                responses = reader.rows().responses
                self._add_all(one for one in responses if not self._is_replay(agent, one, followed))
                continue
            self.reader = reader.saved().decode()
            found = reader.rows()
            openers = {one.response for one in found.compactions if one.after}
            for response in found.responses:
                if response.context and (response.key in openers or not self.context_starts):
                    self.context_starts = [*self.context_starts, str(response.message)][-_REMEMBERED:]
            # Older clients repeat a subagent's responses in its parent's file.
            self._add_all(one for one in found.responses if one.agent not in agents_with_a_file)

    def _add_all(self, responses: Iterable[Response]) -> None:
        for response in responses:
            key = f"{response.key % 16**12:x}"
            if response.is_copy or (key not in self.recent and self._is_old_repeat(response)):
                continue
            was_final, *counts = self.recent.get(key, [0])
            counted = Tokens(*counts)
            tokens = Tokens(response.input, response.output, response.written, response.read)
            if (response.is_final, tokens.total) > (was_final, counted.total):
                self.totals = (Tokens(*self.totals) + tokens - counted).as_list()
                self.recent[key] = [response.is_final, *tokens.as_list()]
            if response.agent is None:
                self.latest_time = response.time
            if len(self.recent) > _REMEMBERED:
                del self.recent[next(iter(self.recent))]

    def _is_old_repeat(self, response: Response) -> bool:
        """Return whether a response was counted long ago. A record that the client writes again keeps its time."""
        if response.agent is not None or len(self.recent) < _REMEMBERED:
            return False
        return response.time < self.latest_time - _CLOCK_SLACK_SECONDS

    def _is_replay(self, agent: str, response: Response, followed: FileCursors) -> bool:
        """Return whether this is the parent's response.

        Only a side question begins with those, and needs the search.
        """
        from nazar_statusline.transcript.reader import Reader, Source

        if agent not in self.replaying_agents and str(response.message) in self.context_starts:
            self.replaying_agents = [*self.replaying_agents, agent][-_REMEMBERED:]
        if agent not in self.replaying_agents:
            return False
        if self._main_messages is None:
            main = followed.files[0]
            reader = Reader(Source(main.path, main.modified_at))
            for lines in Cursor().read_on(main):
                reader.read(lines)
            self._main_messages = {one.message for one in reader.rows().responses if one.agent is None}
        return response.message in self._main_messages


def token_totals(home: Home, path: str, budget: float = RENDER_BUDGET) -> Tokens | None:
    """Return the tokens of the session and its subagents, or None until the reading has caught up."""
    cache = SegmentCache(home, "tally", paths.short_name(path))
    followed = FileCursors(cache.saved.get("cursors"), [path, *paths.of_subagents(path)])
    tally = Tally().restore(cache.saved.get("tally") if followed.is_intact else None)
    if not followed.has_caught_up:
        tally.read_on(followed, budget)
        cache.save({"cursors": followed.dump(), "tally": tally.dump()})
    if followed.has_caught_up and any(tally.totals):
        return Tokens(*tally.totals)
    return None
