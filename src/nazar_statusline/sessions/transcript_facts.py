"""What the segments `tokens` and `todo` learn from a transcript. Each render reads on from the last one."""

from __future__ import annotations

from nazar_statusline.core.values import at, digest, whole
from nazar_statusline.sessions.following import RENDER_BUDGET, Followed
from nazar_statusline.store.segment_cache import Archive, SegmentCache
from nazar_statusline.transcript import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from nazar_statusline.store.home import Home
    from nazar_statusline.transcript.decoder import Parse

A_HANDFUL_OF_RENDERS = 4 * RENDER_BUDGET


def token_totals(home: Home, path: str, fast_parse: Parse | None = None) -> list[int] | None:
    """Of the session and its subagents. None until the reading has caught up.

    A command passes `fast_parse`, to read in one go a session that would take the line many renders.
    """
    cache = SegmentCache(home, "tally", path)
    archive, saved, sources = Archive(cache), cache.saved, [path, *paths.of_subagents(path)]
    followed = Followed(saved.get("cursors") if archive.is_whole() else None, sources)
    if fast_parse:
        if followed.unread_bytes < A_HANDFUL_OF_RENDERS:
            return None
        followed = Followed(None, sources)  # quicker than searching the archive for each of so many responses
    if not followed.is_intact:
        saved, archive.length = {}, 0
    totals = [whole(at(saved, "totals", str(place)), 1e15) or 0 for place in range(4)]
    if not followed.has_caught_up:
        totals = _count_on(followed, archive, totals, saved.get("decoders"), fast_parse)
    return totals if followed.has_caught_up and any(totals) else None


def _count_on(
    followed: Followed, archive: Archive, totals: list[int], saved_decoders: object, fast_parse: Parse | None
) -> list[int]:
    from nazar_statusline.transcript.decoder import Decoder, bears_on_usage, parse_line
    from nazar_statusline.transcript.events import Response
    from nazar_statusline.transcript.folds.tally import Tally

    tally = Tally(totals)
    decoders = {
        path: Decoder(fast_parse or parse_line, paths.agent_of(path)).restore(at(saved_decoders, digest(path)))
        for path in followed.cursors
    }
    responses: Iterable[Response] = (
        event
        for path, lines in followed.read_on(float("inf") if fast_parse else RENDER_BUDGET)
        for event in decoders[path].events(filter(bears_on_usage, lines))
        if isinstance(event, Response)
    )
    if archive.length:
        responses = list(responses)
        tally.recall(responses, archive.look_up)
    for response in responses:
        tally.add(response)
    entry: dict[str, object] = {
        "cursors": followed.dump(),
        "totals": {str(place): total for place, total in enumerate(tally.totals)},
        "decoders": {digest(path): decoder.dump() for path, decoder in decoders.items() if decoder.open_responses},
    }
    archive.save_with(tally.notes, entry)
    return tally.totals


def todo_progress(home: Home, path: str, fast_parse: Parse | None = None) -> tuple[int, int, str | None] | None:
    """For clients that keep no files of their tasks. `fast_parse` is as above."""
    from nazar_statusline.transcript.decoder import Decoder, parse_line
    from nazar_statusline.transcript.folds.todos import Todos

    cache = SegmentCache(home, "todos", path)
    followed = Followed(cache.saved.get("cursors"), [path])
    if fast_parse and followed.unread_bytes < A_HANDFUL_OF_RENDERS:
        return None
    todos = Todos().restore(cache.saved.get("todos") if followed.is_intact else None)
    if not followed.has_caught_up:
        decoder = Decoder(fast_parse or parse_line)
        for _, lines in followed.read_on(float("inf") if fast_parse else RENDER_BUDGET):
            for line in filter(todos.may_bear_on, lines):
                for event in decoder.events([line]):
                    todos.add(event)
        cache.save({"cursors": followed.dump(), "todos": todos.dump()})
    return todos.progress() if followed.has_caught_up else None
