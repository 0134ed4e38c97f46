"""Requests that had to write again what the cache already held, and why."""

from __future__ import annotations

from nazar_statusline.core.context.cache import lost_tokens
from nazar_statusline.core.formats import HOUR, MINUTE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.transcript.events import Response
    from nazar_statusline.transcript.folds.attribution import Step

COMPACTION, IDLE, MODEL, EFFORT, RESUME, UNEXPLAINED = "compaction", "idle", "model", "effort", "resume", "unexplained"
_NO_REASONS = (None, "unavailable", "previous_message_not_found")  # the server could not compare the two requests


class Rebuild:
    """`pause` is the time since the response before it, in seconds."""

    def __init__(self, tokens: int, cause: str, pause: float | None) -> None:
        self.tokens = tokens
        self.cause = cause
        self.pause = pause


class Rebuilds:
    """Takes the steps of one conversation."""

    def __init__(self) -> None:
        self.previous: Response | None = None
        self.lifetime = 5 * MINUTE  # of the cache, by the last response that said

    def add(self, step: Step) -> Rebuild | None:
        previous, response, rebuild = self.previous, step.response, None
        if previous and previous.closing:
            sent, _, written, read = response.opening
            if lost := lost_tokens(previous.closing[2] + previous.closing[3], sent + written + read, read):
                pause = response.time - previous.time if response.time and previous.time else None
                rebuild = Rebuild(lost, self._cause(previous, step, pause), pause)
        self.previous = response
        if response.has_lifetime:
            self.lifetime = HOUR if response.written_for_an_hour else 5 * MINUTE
        return rebuild

    def _cause(self, previous: Response, step: Step, pause: float | None) -> str:
        response = step.response
        if step.compaction:
            return COMPACTION
        if pause is not None and pause > self.lifetime:
            return IDLE
        if response.model != previous.model:
            return MODEL
        if response.effort and previous.effort and response.effort != previous.effort:
            return EFFORT
        if step.is_resumed or response.session != previous.session:
            return RESUME
        return UNEXPLAINED if response.miss_reason in _NO_REASONS else str(response.miss_reason)
