"""What the decoder takes from the `message` of a record: its counts, its calls and the length of its content."""

from __future__ import annotations

from nazar_statusline.core.values import at, string, text, whole
from nazar_statusline.transcript.events import Call, Prompt, Reply, Response, ToolResult, ToolResults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from nazar_statusline.transcript.events import Counts

    Fields = dict[str, Any]

_NOT_FROM_A_HUMAN = ("<task-notification", "<teammate-message", "<local-command", "<bash-", "[Request interrupted")
_IMAGE_CHARACTERS = 6000


def responses(message: Fields, usage: Fields) -> tuple[Response, list[tuple[int, Response]]]:
    """The response, and each call of the advisor within it, with its place. The response's counts leave those out."""
    response, advice = _counted(message.get("model"), usage), []
    response.is_final = message.get("stop_reason") is not None
    if "diagnostics" in message:
        reason = at(message, "diagnostics", "cache_miss_reason")
        response.miss_reason = text(at(reason, "type") or reason)
    iterations = usage.get("iterations")
    if type(iterations) is list and iterations:
        requests = [_counted(None, one).counts for one in iterations if at(one, "type") == "message"]
        if requests:
            response.opening, response.closing = requests[0], requests[-1]
        for index, iteration in enumerate(iterations):
            if at(iteration, "type") == "advisor_message":
                call = _counted(iteration.get("model"), iteration)
                call.closing = None
                advice.append((index, call))
    return response, advice


def _counted(model: object, usage: Fields) -> Response:
    response, written = Response(), 0
    if type(split := usage.get("cache_creation")) is dict:
        response.written_for_an_hour = whole(split.get("ephemeral_1h_input_tokens")) or 0
        written = response.written_for_an_hour + (whole(split.get("ephemeral_5m_input_tokens")) or 0)
        response.has_lifetime = written > 0
    counts: Counts = (
        whole(usage.get("input_tokens")) or 0,
        whole(usage.get("output_tokens")) or 0,
        # The client writes a split of zeros itself when a gateway sends none.
        written or whole(usage.get("cache_creation_input_tokens")) or 0,
        whole(usage.get("cache_read_input_tokens")) or 0,
    )
    response.model = text(model)
    response.counts = response.opening = response.closing = counts
    return response


def reply(message: Fields) -> Reply | None:
    """None if the record calls no tool and its tokens were counted."""
    calls, characters, is_counted = [], 0, message.get("stop_reason") is not None
    for block in _blocks(message.get("content")):
        if block.get("type") == "tool_use":
            calls.append(Call(string(block.get("id")), text(block.get("name")), block.get("input")))
        if not is_counted:
            characters += _length(block.get("input") or block.get("text") or block.get("thinking"))
    if not calls and not characters:
        return None
    event = Reply()
    event.calls, event.characters = calls, characters
    return event


def sent_by_user(record: Fields) -> Prompt | ToolResults:
    content = at(record, "message", "content")
    blocks = _blocks(content)
    results = [
        ToolResult(string(block.get("tool_use_id")), _length(block.get("content")), bool(block.get("is_error")))
        for block in blocks
        if block.get("type") == "tool_result"
    ]
    if results:
        event = ToolResults()
        event.results, event.outcome = results, record.get("toolUseResult")
        return event
    opening = string(content) or next(filter(None, (string(block.get("text")) for block in blocks)), "")
    is_the_clients = record.get("isMeta") or record.get("isCompactSummary")
    prompt = Prompt()
    prompt.characters = _length(content)
    prompt.is_from_a_human = not is_the_clients and not opening.lstrip().startswith(_NOT_FROM_A_HUMAN)
    return prompt


def _blocks(content: object) -> list[Fields]:
    return [block for block in content if type(block) is dict] if type(content) is list else []


def _length(content: object, depth: int = 0) -> int:
    if isinstance(content, str):
        return len(content)
    if isinstance(content, dict):
        if content.get("type") == "image":
            return _IMAGE_CHARACTERS
        content = list(content.values())
    return sum(_length(part, depth + 1) for part in content) if isinstance(content, list) and depth < 50 else 0
