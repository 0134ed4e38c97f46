"""The token counts in a record's `usage`, put on a response."""

from functools import lru_cache

from nazar_statusline.core.values import at, text
from nazar_statusline.ledger.rows import Response
from nazar_statusline.transcript.rebuilds import Request
from nazar_statusline.transcript.records import Counted, Usage

name_of = lru_cache(maxsize=4096)(text)  # the same few names come with every record


def sent_in(usage: Usage) -> int:
    return usage.input_tokens + _written(usage)[0] + (usage.cache_read_input_tokens or 0)


def _written(usage: Usage) -> tuple[int, int | None]:
    """Return the writes to the cache, and those for an hour if the record says."""
    split = usage.cache_creation
    # The client writes a split of zeros itself when a gateway sends none.
    if split and (written := split.ephemeral_5m_input_tokens + split.ephemeral_1h_input_tokens):
        return written, split.ephemeral_1h_input_tokens
    return usage.cache_creation_input_tokens or 0, None


def count(response: Response, usage: Usage, message: Counted) -> Request:
    """Give a response its counts, and return it as the cache saw it."""
    written, for_an_hour = _written(usage)
    response.input = usage.input_tokens
    response.output = usage.output_tokens
    response.written = written
    response.written_for_an_hour = for_an_hour or 0
    response.read = read = usage.cache_read_input_tokens or 0
    response.web_searches = usage.server_tool_use.web_search_requests if usage.server_tool_use else 0
    response.is_fast = int(usage.speed == "fast")
    response.is_us_only = int(usage.inference_geo == "us")
    response.is_final = int(message.stop_reason is not None)
    context = usage.input_tokens + written + read
    request = Request(response, context, read, written + read, has_lifetime=for_an_hour is not None)
    if usage.iterations and len(usage.iterations) > 1:
        context = _take_iterations(request, usage.iterations) or context
    if response.agent is None:
        response.context = context or None
    if message.diagnostics:
        reason = at(message.diagnostics, "cache_miss_reason")
        request.miss_reason = text(at(reason, "type") or reason)
    return request


def _take_iterations(request: Request, iterations: list[Usage]) -> int | None:
    """Take the first and the last request, of which the record's own counts are the sum. Returns the last's size."""
    own = [one for one in iterations if one.type in ("message", "fallback_message")]
    if not own:
        return None
    first, last = own[0], own[-1]
    request.sent = sent_in(first)
    request.read = first.cache_read_input_tokens or 0
    request.left_cached = sent_in(last) - last.input_tokens
    if sum(one.type == "message" for one in own) > 1:  # the record's split is only the first one's
        response = request.response
        writes = list(map(_written, own))
        response.written = max(response.written, sum(written for written, _ in writes))
        response.written_for_an_hour = max(response.written_for_an_hour, sum(hour or 0 for _, hour in writes))
    return sent_in(last)
