"""Requests that had to write again what the cache already held, and why."""

from msgspec import Struct

from nazar_statusline.core.context.cache import lifetime, lost_tokens
from nazar_statusline.ledger.rows import Response

COMPACTION = "compaction"
IDLE = "idle"
MODEL = "model"
EFFORT = "effort"
FAST_MODE = "fast_mode_changed"
RESUME = "resume"
UNEXPLAINED = "unexplained"
_NO_REASONS = (None, "unavailable", "previous_message_not_found")  # the server could not compare the two requests


class Request(Struct, array_like=True, gc=False):
    """A response as the cache saw it. With the advisor it is several: `sent` and `read` are of the first."""

    response: Response
    sent: int
    read: int
    left_cached: int
    has_lifetime: bool  # whether the record says how its writes were split
    effort: str | int | None = None
    miss_reason: str | None = None


class CacheWatch(Struct, array_like=True, gc=False):
    """Takes the requests of one conversation, the main one or a subagent's, and marks each rebuild on its response."""

    previous: Request | None = None
    seconds_kept: int = lifetime(is_for_an_hour=False)  # by the last response that said

    def add(self, request: Request, is_compacted: bool = False, is_resumed: bool = False) -> None:
        previous = self.previous
        response = request.response
        if previous and (lost := lost_tokens(previous.left_cached, request.sent, request.read)):
            response.lost = lost
            response.pause = response.time - previous.response.time
            response.cause = COMPACTION if is_compacted else self._cause(previous, request, is_resumed)
        self.previous = request
        if request.has_lifetime:
            self.seconds_kept = lifetime(response.written_for_an_hour > 0)

    def _cause(self, previous: Request, request: Request, is_resumed: bool) -> str:
        earlier, later = previous.response, request.response
        # The cache's life runs from the start of a request, and a response can take minutes.
        if (later.requested_at or later.time) - (earlier.requested_at or earlier.time) > self.seconds_kept:
            return IDLE
        if later.model != earlier.model:
            return MODEL
        if request.effort and previous.effort and request.effort != previous.effort:
            return EFFORT
        if later.is_fast != earlier.is_fast:
            return FAST_MODE
        if is_resumed or later.session != earlier.session:
            return RESUME
        if request.miss_reason in _NO_REASONS:
            return UNEXPLAINED
        return str(request.miss_reason)
