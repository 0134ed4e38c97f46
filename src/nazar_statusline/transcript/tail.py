"""What a render or a hook asks of a transcript's last MiB."""

from __future__ import annotations

from nazar_statusline.core.context.cache import Cache, lifetime
from nazar_statusline.core.context.turns import Boundary
from nazar_statusline.core.values import digest, text
from nazar_statusline.system import files
from nazar_statusline.transcript.decoder import Decoder
from nazar_statusline.transcript.events import Compaction, LimitHit, Response

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_TAIL_BYTES = 1024 * 1024
_CLOCK_SLACK_SECONDS = 5
_LONGEST_BOUNDARY = 4096


def boundaries(path: str, start: int, not_before: float | None) -> list[Boundary]:
    """Return the main conversation's compactions from `start` on.

    A fork's file repeats its parent's, with their dates.
    """
    found = []
    for offset, line in _last_lines(path, max(0, start - _LONGEST_BOUNDARY)):
        if offset + len(line) < start:  # a line that was only half written at `start` is still new
            break
        for event in Decoder().events([line]) if b'"compact_boundary"' in line else ():
            is_inherited = not_before is not None and (event.time or 0) < not_before - _CLOCK_SLACK_SECONDS
            if isinstance(event, Compaction) and not is_inherited:
                found.append(Boundary(digest(event.uuid or f"{event.time or 0}@{offset}"), event.trigger, offset))
    return found[::-1]


def has_changed_context(path: str, start: int, tokens: int | None) -> bool:
    """Return whether a response of another size, or a compaction, was written after `start`."""
    for _, line in _last_lines(path, start):
        size, is_compaction = _what_it_did(line)
        if size or is_compaction:
            return size != tokens or is_compaction
    return (files.regular_size(path) or 0) - start > _TAIL_BYTES


def refusals(path: str) -> list[LimitHit]:
    """Return the latest requests that the server refused at a limit."""
    tail, _ = files.read_tail(path, _TAIL_BYTES) or (b"", 0)
    if b'"quotaLimits"' not in tail:
        return []
    lines = (line for line in tail.split(b"\n") if b'"quotaLimits"' in line)
    return [event for event in Decoder().events(lines) if isinstance(event, LimitHit)]


def last_context(path: str) -> int | None:
    """Return the context's size as the transcript last has it, or None after a compaction."""
    changes = (_what_it_did(line) for _, line in _last_lines(path))
    return next((size for size, is_compaction in changes if size or is_compaction), None)


def last_used_cache(path: str) -> Cache | None:
    """Return when the cache of the last response runs out, and whose it is. None after a compaction."""
    latest = None
    for _, line in _last_lines(path):
        if b'"usage"' not in line and b'"compact_boundary"' not in line:
            continue
        for event in Decoder().events([line]):
            if isinstance(event, Compaction) and latest is None:
                return None
            if isinstance(event, Response) and event.context:
                latest = latest or event
                if event.has_lifetime:  # a response that writes nothing does not say
                    return _cache_of(latest, is_for_an_hour=event.written_for_an_hour > 0)
    if not latest:
        return None
    return _cache_of(latest, is_for_an_hour=latest.requested_lifetime == "1h")


def _cache_of(response: Response, is_for_an_hour: bool) -> Cache:
    cache = Cache()
    cache.model_id = text(response.requested_model)
    cache.expires_at = response.time and response.time + lifetime(is_for_an_hour)
    return cache


def heaviest_result(path: str, before: int, tokens: int) -> tuple[str, int] | None:
    """Return the cause and the estimated tokens of the largest result between two sizes of the context."""
    from nazar_statusline.transcript.folds.attribution import Attribution

    lines = []
    has_reached_before = False
    for _, line in _last_lines(path):
        size, is_compaction = _what_it_did(line)
        if is_compaction or (has_reached_before and size not in (None, before)):
            break
        has_reached_before = has_reached_before or size == before
        lines.append(line)
    attribution = Attribution()
    steps = attribution.steps(Decoder().events(reversed(lines)))
    items = [item for step in steps if (step.before or 0) >= before for item in step.results]
    if attribution.tokens != tokens and (attribution.tokens or 0) >= before:
        items += attribution.expected_results(tokens)  # the response that this payload tells of is not written yet
    heaviest = max(items, key=lambda item: item.tokens, default=None)
    if not heaviest:
        return None
    return (heaviest.cause, heaviest.tokens)


def _what_it_did(line: bytes) -> tuple[int | None, bool]:
    """Return the size that this line gives the context, and whether it is a compaction."""
    if b'"usage"' in line or b'"compact_boundary"' in line:
        found = Decoder().events([line])
    else:
        found = []
    size = next((event.context for event in found if isinstance(event, Response)), None)
    return size, any(isinstance(event, Compaction) for event in found)


def _last_lines(path: str, start: int = 0) -> Iterator[tuple[int, bytes]]:
    """Yield the lines with their offsets, the last one first."""
    tail, offset = files.read_tail(path, _TAIL_BYTES, start) or (b"", 0)
    end = len(tail)
    while end > 0:
        begin = tail.rfind(b"\n", 0, end) + 1
        yield offset + begin, tail[begin:end]
        end = begin - 1
