"""Requests that had to write again what the cache already held, and why."""

from __future__ import annotations

from nazar_statusline.core.context.cache import lifetime, lost_tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.transcript.events import Response

COMPACTION = "compaction"
IDLE = "idle"
MODEL = "model"
EFFORT = "effort"
FAST_MODE = "fast_mode_changed"
RESUME = "resume"
UNEXPLAINED = "unexplained"
_NO_REASONS = (None, "unavailable", "previous_message_not_found")  # the server could not compare the two requests


class CacheLoss:
    """One rebuild. `pause` is the seconds since the response before it."""

    def __init__(self, tokens: int, cause: str, pause: float | None) -> None:
        self.tokens = tokens
        self.cause = cause
        self.pause = pause


class RebuildFinder:
    """Takes the responses of one conversation, the main one or a subagent's, in order."""

    def __init__(self) -> None:
        self.previous: Response | None = None
        self._time_before_previous: float | None = None
        self._lifetime = lifetime(is_for_an_hour=False)  # by the last response that said

    def add(self, response: Response, is_compacted: bool = False, is_resumed: bool = False) -> CacheLoss | None:
        previous = self.previous
        loss = None
        if previous and previous.last_request:
            cached = previous.last_request.written + previous.last_request.read
            if lost := lost_tokens(cached, response.first_request.sent, response.first_request.read):
                pause = None
                if response.time and previous.time:
                    pause = response.time - previous.time
                if is_compacted:
                    cause = COMPACTION
                else:
                    cause = self._cause(previous, response, is_resumed)
                loss = CacheLoss(lost, cause, pause)
            self._time_before_previous = previous.time
        self.previous = response
        if response.has_lifetime:
            self._lifetime = lifetime(response.written_for_an_hour > 0)
        return loss

    def _has_expired(self, previous: Response, response: Response) -> bool:
        """Return whether the cache had run out.

        The cache's life runs from the start of a request, and a response can take minutes.
        """
        if not previous.time or not response.time:
            return False
        earlier = previous.requested_at(self._time_before_previous or 0) or previous.time
        later = response.requested_at(previous.time) or response.time
        return later - earlier > self._lifetime

    def _cause(self, previous: Response, response: Response, is_resumed: bool) -> str:
        if self._has_expired(previous, response):
            return IDLE
        if response.model != previous.model:
            return MODEL
        if response.effort and previous.effort and response.effort != previous.effort:
            return EFFORT
        if response.is_fast != previous.is_fast:
            return FAST_MODE
        if is_resumed or response.session != previous.session:
            return RESUME
        if response.miss_reason in _NO_REASONS:
            return UNEXPLAINED
        return str(response.miss_reason)
