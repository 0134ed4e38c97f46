"""What a render or a hook asks of a transcript's last MiB. These few fields need no library."""

from __future__ import annotations

from nazar_statusline.core.context import growth
from nazar_statusline.core.context.cache import Cache, lifetime
from nazar_statusline.core.context.turns import Boundary
from nazar_statusline.core.payload import input_tokens
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.core.values import LATEST_TIME, at, digest, items, last_part, number, string, text, whole
from nazar_statusline.system import codec, files, timestamps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Record = dict[str, object]

_TAIL_BYTES = 1024 * 1024
_CLOCK_SLACK_SECONDS = 5
_LONGEST_BOUNDARY = 4096
_COMPACTION = b'"compact_boundary"'
_RESPONSE = b'"usage"'


def boundaries(path: str, start: int, not_before: float | None) -> list[Boundary]:
    """Return the main conversation's compactions from `start` on.

    A fork's file repeats its parent's, with their dates.
    """
    found = []
    for offset, end, record in _last_records(path, (_COMPACTION,), max(0, start - _LONGEST_BOUNDARY)):
        if end < start:  # a line that was only half written at `start` is still new
            break
        moment = _time_of(record) or 0
        is_inherited = not_before is not None and moment < not_before - _CLOCK_SLACK_SECONDS
        if _is_compaction(record) and not is_inherited:
            identity = digest(string(record.get("uuid")) or f"{moment}@{offset}")
            found.append(Boundary(identity, at(record, "compactMetadata", "trigger"), offset))
    return found[::-1]


def has_changed_context(path: str, start: int, tokens: int | None) -> bool:
    """Return whether a response of another size, or a compaction, was written after `start`."""
    for record in _last_changes(path, start):
        return _is_compaction(record) or _context_of(record) != tokens
    return (files.regular_size(path) or 0) - start > _TAIL_BYTES


def last_context(path: str) -> int | None:
    """Return the context's size as the transcript last has it, or None after a compaction."""
    return next(map(_context_of, _last_changes(path)), None)


def time_of_last_response(path: str, tokens: int | None) -> float | None:
    """Return when the last response came, if it is the one that left a context of this size."""
    last = next(filter(_context_of, _last_changes(path)), None)
    if last is None or tokens not in (None, _context_of(last)):
        return None
    return _time_of(last)


def refusals(path: str) -> list[QuotaWindow]:
    """Return the latest requests that the server refused at a limit, each as a reading of 100%."""
    found = []
    for _, _, record in _last_records(path, (b'"quotaLimits"',), of_subagents_too=True):
        limits = record.get("quotaLimits")
        name = text(at(limits, "rateLimitType"))
        resets_at = number(at(limits, "resetsAt"), LATEST_TIME)
        if at(limits, "status") == "rejected" and name and resets_at:
            found.append(QuotaWindow(name, 100, resets_at, _time_of(record) or files.modified_at(path) or 0))
    return found


def last_title(path: str) -> str | None:
    """Return the user's name for the session, or else the client's."""
    records = [record for _, _, record in _last_records(path, (b'"customTitle"', b'"aiTitle"'))]
    return next(
        (title for key in ("customTitle", "aiTitle") for record in records if (title := text(record.get(key)))), None
    )


def last_response(path: str) -> Record | None:
    records = (record for _, _, record in _last_records(path, (b'"usage"',)))
    return next((record for record in records if at(record, "message", "model") not in (None, "<synthetic>")), None)


def last_folder(path: str) -> str | None:
    return next((string(record.get("cwd")) for _, _, record in _last_records(path, (b'"cwd"',))), None)


def last_used_cache(path: str) -> Cache | None:
    """Return when the cache of the last response runs out, and whose it is. None after a compaction."""
    latest = None
    for record in _last_changes(path):
        if _is_compaction(record) and latest is None:
            return None
        latest = latest or record
        split = at(record, "message", "usage", "cache_creation")
        for_an_hour = whole(at(split, "ephemeral_1h_input_tokens"))
        if for_an_hour or whole(at(split, "ephemeral_5m_input_tokens")):  # a response that writes nothing does not say
            return _cache_of(latest, is_for_an_hour=bool(for_an_hour))
    if not latest:
        return None
    return _cache_of(latest, is_for_an_hour=latest.get("promptCacheRequested") == "1h")


def _cache_of(response: Record, is_for_an_hour: bool) -> Cache:
    cache = Cache()
    cache.model_id = text(response.get("requestedModel"))
    moment = _time_of(response)
    cache.expires_at = moment and moment + lifetime(is_for_an_hour)
    return cache


def heaviest_result(path: str, before: int, tokens: int) -> tuple[str, int] | None:
    """Return the cause and the estimated tokens of the largest result between two sizes of the context.

    The transcript is gone through backwards, so a result comes before its call.
    """
    size = tokens  # the response that this payload tells of may not be written yet
    sent: list[tuple[object, int]] = []  # the call and the length of each result or prompt before that response
    weights: dict[object, int] = {}
    causes: dict[object, str] = {}
    for _, _, record in _last_records(path, (_RESPONSE, _COMPACTION, b'"user"')):
        context = _context_of(record)
        if _is_compaction(record) or (size == before and context not in (None, before)):
            break
        blocks = blocks_of(record)
        if record.get("type") == "user":
            results = [(one.get("tool_use_id"), _length(one.get("content"))) for one in blocks if _is_result(one)]
            sent += results or [(None, _length(at(record, "message", "content")))]
        elif context and context != size:
            output = whole(at(record, "message", "usage", "output_tokens")) or 0
            if sent and context >= before:
                shares = growth.shares(max(0, size - context - output), [length for _, length in sent])
                weights |= {str(call): share for (call, _), share in zip(sent, shares, strict=True) if call}
            size, sent = context, []
        elif context == tokens:
            sent = []
        causes |= {str(one.get("id")): _cause_of(one) for one in blocks if one.get("type") == "tool_use"}
    if not weights:
        return None
    heaviest = max(weights, key=weights.__getitem__)
    return causes.get(heaviest, growth.OTHER), weights[heaviest]


def blocks_of(record: Record) -> list[Record]:
    content = at(record, "message", "content")
    return [block for block in items(content) if isinstance(block, dict)]


def _is_result(block: Record) -> bool:
    return block.get("type") == "tool_result"


def _cause_of(call: Record) -> str:
    """Return the tool and a file's own name, which is all that may be kept of a conversation."""
    path = string(at(call, "input", "file_path")) or string(at(call, "input", "notebook_path"))
    return " ".join(filter(None, (text(call.get("name")) or growth.OTHER, path and text(last_part(path)))))


def _length(content: object) -> int:
    if not isinstance(content, list):
        return len(string(content) or "")
    images = sum(at(part, "type") == "image" for part in content)
    return images * growth.IMAGE_CHARACTERS + sum(len(string(at(part, "text")) or "") for part in content)


def _time_of(record: Record) -> float | None:
    return timestamps.read(record.get("timestamp"))


def _is_compaction(record: Record) -> bool:
    return record.get("subtype") == "compact_boundary"


def _context_of(record: Record) -> int | None:
    """Return the size that a response gives the context. With the advisor, that is its last request's."""
    if record.get("type") != "assistant":
        return None
    usage = at(record, "message", "usage")
    iterations = at(usage, "iterations")
    for iteration in iterations if isinstance(iterations, list) and len(iterations) > 1 else ():
        if at(iteration, "type") in ("message", "fallback_message"):
            usage = iteration
    return input_tokens(usage) or None


def _last_changes(path: str, start: int = 0) -> Iterator[Record]:
    """Yield the responses and the compactions, the last one first."""
    for _, _, record in _last_records(path, (_RESPONSE, _COMPACTION), start):
        if _is_compaction(record) or _context_of(record):
            yield record


def _last_records(
    path: str, signs: tuple[bytes, ...], start: int = 0, of_subagents_too: bool = False
) -> Iterator[tuple[int, int, Record]]:
    """Yield the records that hold one of the signs, the last one first, each with where it begins and ends."""
    tail, offset = files.read_tail(path, _TAIL_BYTES, start) or (b"", 0)
    end = len(tail) if any(sign in tail for sign in signs) else 0
    while end > 0:
        begin = tail.rfind(b"\n", 0, end) + 1
        line = tail[begin:end]
        record = any(sign in line for sign in signs) and codec.parse_object(line.strip(b"\0"), strict=False)
        if record and (of_subagents_too or not record.get("isSidechain")):
            yield offset + begin, offset + end, record
        end = begin - 1
