"""What a transcript's records say of the model's responses. One response is several records, in one file or more."""

from __future__ import annotations

from nazar_statusline.core.context.turns import trigger_of
from nazar_statusline.core.payload import input_tokens
from nazar_statusline.core.values import at, text, whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Record = dict[str, Any]
    # Input, output, cache writes and cache reads.
    Counts = tuple[int, int, int, int]

_NO_MODEL = "<synthetic>"  # the client's own messages, such as an API error


class Response:
    """`key` is the same for every copy of one response. Of two copies, the one with the larger counts is right."""

    __slots__ = ("counts", "key", "model", "timestamp")

    def __init__(self, key: str, model: object, counts: Counts, timestamp: object) -> None:
        self.key = key
        self.model = model
        self.counts = counts
        self.timestamp = timestamp


class Boundary:
    """A transcript's record of a compaction, `offset` bytes into the file."""

    __slots__ = ("identity", "offset", "trigger")

    def __init__(self, identity: str, trigger: object, offset: int) -> None:
        self.identity = identity
        self.trigger = trigger_of(trigger)
        self.offset = offset


def responses_in(record: Record) -> list[Response]:
    kind = record.get("type")
    holder: Any = at(record, "data", "message") if kind == "progress" else record  # older subagents report that way
    message = at(holder, "message")
    if kind not in ("assistant", "progress") or not isinstance(message, dict):
        return []
    timestamp = holder.get("timestamp") or record.get("timestamp")
    identity = message.get("id") or holder.get("uuid") or timestamp
    return responses_of(identity, holder.get("requestId"), message.get("model"), message.get("usage"), timestamp)


def responses_of(identity: object, request: object, model: object, usage: object, timestamp: object) -> list[Response]:
    """The response that a message's fields tell of, and each call of the advisor within it."""
    if not isinstance(usage, dict) or model == _NO_MODEL:
        return []
    key = f"{identity}:{request or ''}"
    found = [Response(key, model, _counts(usage), timestamp)]
    for index, iteration in enumerate(_iterations(usage)) if "iterations" in usage else ():
        if at(iteration, "type") == "advisor_message":
            found.append(Response(f"{key}:{index}", iteration.get("model"), _counts(iteration), timestamp))
    return found


def context_of(record: Record) -> int | None:
    """The size of the main conversation's context at this response."""
    message = record.get("message")
    if record.get("type") != "assistant" or record.get("isSidechain") or at(message, "model") == _NO_MODEL:
        return None
    usage = at(message, "usage")
    # With the advisor, the top level adds up two requests.
    requests = [iteration for iteration in _iterations(usage) if at(iteration, "type") == "message"]
    return input_tokens(requests[-1] if requests else usage) or None


def is_boundary(record: Record) -> bool:
    return record.get("subtype") == "compact_boundary" and not record.get("isSidechain")


def model_of(record: Record) -> str | None:
    return text(at(record, "message", "model"))


def _iterations(usage: object) -> list[Any]:
    found = at(usage, "iterations")
    return found if isinstance(found, list) else []


def _counts(usage: Record) -> Counts:
    by_lifetime = usage.get("cache_creation")
    if isinstance(by_lifetime, dict):
        five_minutes, one_hour = (
            by_lifetime.get("ephemeral_5m_input_tokens"),
            by_lifetime.get("ephemeral_1h_input_tokens"),
        )
        written = (whole(five_minutes) or 0) + (whole(one_hour) or 0)
    else:
        written = whole(usage.get("cache_creation_input_tokens")) or 0
    sent, received = whole(usage.get("input_tokens")) or 0, whole(usage.get("output_tokens")) or 0
    return sent, received, written, whole(usage.get("cache_read_input_tokens")) or 0
