"""What the segments `tokens` and `todo` learn from a transcript. Each render reads on from the last one."""

from __future__ import annotations

from nazar_statusline.core.tokens import Tokens
from nazar_statusline.segment_data.file_cursors import RENDER_BUDGET, FileCursors
from nazar_statusline.store.segment_cache import SegmentCache
from nazar_statusline.transcript import paths
from nazar_statusline.transcript.cursor import Cursor
from nazar_statusline.transcript.folds.tally import Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home
    from nazar_statusline.transcript.decoder import Parse
    from nazar_statusline.transcript.events import Response

A_HANDFUL_OF_RENDERS = 4 * RENDER_BUDGET


def token_totals(home: Home, path: str, fast_parse: Parse | None = None) -> Tokens | None:
    """Return the tokens of the session and its subagents, or None until the reading has caught up.

    A command passes `fast_parse`, to read in one go a session that would take the line many renders.
    """
    cache = SegmentCache(home, "tokens", paths.short_name(path))
    followed_files = FileCursors(cache.saved.get("cursors"), [path, *paths.of_subagents(path)])
    if fast_parse and followed_files.unread_bytes < A_HANDFUL_OF_RENDERS:
        return None
    saved = cache.saved if followed_files.is_intact else {}
    tally = Tally().restore(saved.get("tally"))
    if not followed_files.has_caught_up:
        counter = _Counter(tally, followed_files, saved, fast_parse)
        counter.read_on(float("inf") if fast_parse else RENDER_BUDGET)
        cache.save(counter.dump())
    if followed_files.has_caught_up and any(tally.totals):
        return Tokens(*tally.totals)
    return None


class _Counter:
    """Feeds a tally from a session's files, and keeps from it the responses that stand in two of them."""

    def __init__(
        self, tally: Tally, followed_files: FileCursors, saved: dict[str, object], parse: Parse | None
    ) -> None:
        from nazar_statusline.transcript.decoder import Decoder, parse_line

        self._tally = tally
        self._followed_files = followed_files
        self._parse = parse or parse_line
        self._main_decoder = Decoder(self._parse).restore(saved.get("decoder"))
        self._agents_with_a_file = {paths.agent_of(path) for path in followed_files.cursors} - {None}
        self._main_messages: set[str] | None = None

    def read_on(self, budget: float) -> None:
        from nazar_statusline.transcript.decoder import Decoder, bears_on_usage
        from nazar_statusline.transcript.events import Compaction, Response

        for path, lines in self._followed_files.read_on(budget):
            agent = paths.agent_of(path)
            decoder = Decoder(self._parse, agent) if agent else self._main_decoder
            for event in decoder.events(filter(bears_on_usage, lines)):
                if isinstance(event, Compaction):
                    self._tally.is_at_context_start = True
                elif isinstance(event, Response) and not self._is_counted_elsewhere(event, agent):
                    self._tally.add(event)

    def dump(self) -> dict[str, object]:
        return {
            "cursors": self._followed_files.dump(),
            "tally": self._tally.dump(),
            "decoder": self._main_decoder.dump(),
        }

    def _is_counted_elsewhere(self, response: Response, files_agent: str | None) -> bool:
        if files_agent is None:  # older clients repeat a subagent's responses in its parent's file
            return response.agent in self._agents_with_a_file
        return self._tally.is_replaying(files_agent, response) and response.message in self._messages_of_main_file()

    def _messages_of_main_file(self) -> set[str]:
        """Read the whole main transcript again, which only a side question makes necessary."""
        from nazar_statusline.transcript.decoder import Decoder, bears_on_usage
        from nazar_statusline.transcript.events import Response

        if self._main_messages is None:
            decoder = Decoder(self._parse)
            chunks = Cursor().read_on(self._followed_files.files[0])
            events = (event for lines in chunks for event in decoder.events(filter(bears_on_usage, lines)))
            self._main_messages = {one.message for one in events if isinstance(one, Response) and one.agent is None}
        return self._main_messages


def todo_progress(home: Home, path: str, fast_parse: Parse | None = None) -> tuple[int, int, str | None] | None:
    """Return the tasks done, their number and the current one, for clients that keep no files of their tasks."""
    from nazar_statusline.transcript.decoder import Decoder, parse_line
    from nazar_statusline.transcript.folds.todos import Todos

    cache = SegmentCache(home, "todos", paths.short_name(path))
    followed_files = FileCursors(cache.saved.get("cursors"), [path])
    if fast_parse and followed_files.unread_bytes < A_HANDFUL_OF_RENDERS:
        return None
    todos = Todos().restore(cache.saved.get("todos") if followed_files.is_intact else None)
    if not followed_files.has_caught_up:
        decoder = Decoder(fast_parse or parse_line)
        for _, lines in followed_files.read_on(float("inf") if fast_parse else RENDER_BUDGET):
            for line in filter(todos.may_bear_on, lines):
                for event in decoder.events([line]):
                    todos.add(event)
        cache.save({"cursors": followed_files.dump(), "todos": todos.dump()})
    if not followed_files.has_caught_up:
        return None
    return todos.progress()
