"""What the decoder takes from the `message` of a record: its counts, its calls and the length of its content."""

from __future__ import annotations

from nazar_statusline.core.tokens import Tokens
from nazar_statusline.core.values import at, string, text, whole
from nazar_statusline.transcript.events import Call, Prompt, Reply, Response, ToolResult, ToolResults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Fields = dict[str, Any]

_NOT_FROM_A_HUMAN = ("<task-notification", "<teammate-message", "<local-command", "<bash-", "[Request interrupted")
_IMAGE_CHARACTERS = 6000


def responses(message: Fields, usage: Fields) -> tuple[Response, list[tuple[int, Response]]]:
    """Return the response, and each call of the advisor within it, with its place. Those have tokens of their own."""
    response = _counted(message.get("model"), usage)
    response.is_final = message.get("stop_reason") is not None
    if usage.get("speed") == "fast":
        response.is_fast = True
    if usage.get("inference_geo") == "us":
        response.is_us_only = True
    if "server_tool_use" in usage:
        response.web_searches = whole(at(usage, "server_tool_use", "web_search_requests")) or 0
    if "diagnostics" in message:
        reason = at(message, "diagnostics", "cache_miss_reason")
        response.miss_reason = text(at(reason, "type") or reason)
    iterations = usage.get("iterations")
    if type(iterations) is not list or not iterations:
        return response, []
    _take_requests(response, iterations)
    return response, _advisor_calls(response, iterations)


def _take_requests(response: Response, iterations: list[Any]) -> None:
    """Note the sizes of the first and the last request, of which the record's own counts are the sum."""
    requests = [_counted(None, one) for one in iterations if at(one, "type") in ("message", "fallback_message")]
    if not requests:
        return
    response.first_request = requests[0].tokens
    response.last_request = requests[-1].tokens
    if sum(at(one, "type") == "message" for one in iterations) > 1:  # the record's split is only the first one's
        response.tokens.written = max(response.tokens.written, sum(one.tokens.written for one in requests))
        for_an_hour = sum(one.written_for_an_hour for one in requests)
        response.written_for_an_hour = max(response.written_for_an_hour, for_an_hour)


def _advisor_calls(response: Response, iterations: list[Any]) -> list[tuple[int, Response]]:
    calls = []
    for place, iteration in enumerate(iterations):
        if at(iteration, "type") == "advisor_message":
            call = _counted(iteration.get("model"), iteration)
            call.last_request = None
            call.is_us_only = response.is_us_only
            calls.append((place, call))
    return calls


def _counted(model: object, usage: Fields) -> Response:
    response = Response()
    written = 0
    if type(split := usage.get("cache_creation")) is dict:
        response.written_for_an_hour = whole(split.get("ephemeral_1h_input_tokens")) or 0
        written = response.written_for_an_hour + (whole(split.get("ephemeral_5m_input_tokens")) or 0)
        response.has_lifetime = written > 0
    tokens = Tokens(
        whole(usage.get("input_tokens")) or 0,
        whole(usage.get("output_tokens")) or 0,
        # The client writes a split of zeros itself when a gateway sends none.
        written or whole(usage.get("cache_creation_input_tokens")) or 0,
        whole(usage.get("cache_read_input_tokens")) or 0,
    )
    response.model = text(model)
    response.tokens = response.first_request = response.last_request = tokens
    return response


def reply(message: Fields) -> Reply | None:
    """Return what a response said, or None if the record calls no tool and its tokens were counted."""
    calls = []
    characters = 0
    is_counted = message.get("stop_reason") is not None
    for block in _blocks(message.get("content")):
        if block.get("type") == "tool_use":
            calls.append(Call(string(block.get("id")), text(block.get("name")), block.get("input")))
        if not is_counted:
            characters += _length(block.get("input") or block.get("text") or block.get("thinking"))
    if not calls and not characters:
        return None
    event = Reply()
    event.calls = calls
    event.characters = characters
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
        event.results = results
        event.outcome = record.get("toolUseResult")
        return event
    opening = string(content) or next(filter(None, (string(block.get("text")) for block in blocks)), "")
    is_the_clients = record.get("isMeta") or record.get("isCompactSummary")
    prompt = Prompt()
    prompt.characters = _length(content)
    prompt.is_from_a_human = not is_the_clients and not opening.lstrip().startswith(_NOT_FROM_A_HUMAN)
    return prompt


def _blocks(content: object) -> list[Fields]:
    if type(content) is list:
        return [block for block in content if type(block) is dict]
    return []


def _length(content: object, depth: int = 0) -> int:
    if isinstance(content, str):
        return len(content)
    if isinstance(content, dict):
        if content.get("type") == "image":
            return _IMAGE_CHARACTERS
        content = list(content.values())
    if isinstance(content, list) and depth < 50:
        return sum(_length(part, depth + 1) for part in content)
    return 0
