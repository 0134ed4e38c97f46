"""One transcript's responses and costs. Only the few fields that are needed are decoded."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import msgspec

from nazar_statusline.client import projects, transcript
from nazar_statusline.core.responses import responses_in
from nazar_statusline.core.values import LATEST_TIME, at, number, string, text
from nazar_statusline.history.counted_tokens import Quarters, by_quarter
from nazar_statusline.history.cursors import key_of
from nazar_statusline.history.scope import UNKNOWN

_NOTHING = msgspec.Raw()
_CHUNK_BYTES = 256 * 1024


class _Message(msgspec.Struct, gc=False):
    id: Any = None
    model: Any = None
    usage: msgspec.Raw = _NOTHING


class _Holder(msgspec.Struct, gc=False, rename={"request_id": "requestId"}):
    """A response's record: a line of its own, or within a subagent's progress."""

    message: _Message | str | list[Any] | None = None
    request_id: Any = None
    timestamp: Any = None
    uuid: Any = None


class _Progress(msgspec.Struct, gc=False):
    message: _Holder | str | None = None


class _Line(_Holder, gc=False, rename={"session": "sessionId", "branch": "gitBranch", "title": "customTitle"}):
    type: Any = None
    session: Any = None
    session_id: Any = None  # of the process that wrote it, which a fork's copy keeps
    cwd: Any = None
    branch: Any = None
    title: Any = None
    data: _Progress | str | list[Any] | None = None
    total: Any = msgspec.field(default=None, name="totalCostUSD")
    started: Any = msgspec.field(default=None, name="startTime")
    by_model: Any = msgspec.field(default=None, name="modelUsage")
    has_unknown_price: Any = msgspec.field(default=None, name="hasUnknownModelCost")


_DECODER = msgspec.json.Decoder(_Line)
_BAD_LINE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


@dataclass
class Scan:
    """`responses` and `cost_states` hold rows of the tables of those names."""

    offset: int
    session: str | None = None
    folder: str | None = None
    branch: str | None = None
    name: str | None = None
    last: float | None = None
    responses: dict[int, tuple[Any, ...]] = field(default_factory=dict)
    quarters: Quarters | None = None
    cost_states: list[tuple[Any, ...]] = field(default_factory=list)


def scan(path: str, offset: int) -> Scan:
    found, fallback_session = Scan(offset), projects.session_id_of(path)
    previous: object = None
    for lines, found.offset in transcript.chunks(path, offset, _CHUNK_BYTES):
        for line in _decoded(lines):
            holder: object = line
            if line.type == "progress":
                holder = line.data.message if isinstance(line.data, _Progress) else None
            elif line.type != "assistant":
                _note(found, line, fallback_session)
                continue
            if isinstance(holder, _Holder) and isinstance(message := holder.message, _Message) and message.usage:
                copy = message.id or holder.uuid, holder.request_id, bytes(message.usage)
                if copy != previous:  # most records only repeat the one before them
                    previous = copy
                    _add(found, line, holder, message, fallback_session)
    found.quarters = by_quarter(found.responses.values())
    return found


def _decoded(lines: bytes) -> Iterator[_Line]:
    try:
        yield from _DECODER.decode_lines(lines)
    except _BAD_LINE:
        for line in lines.removeprefix(b"\xef\xbb\xbf").split(b"\n"):
            try:
                yield _DECODER.decode(line)
            except _BAD_LINE:
                continue


def _add(found: Scan, line: _Line, holder: _Holder, message: _Message, fallback_session: str) -> None:
    moment = seconds_of(holder.timestamp or line.timestamp) or found.last
    try:
        usage = msgspec.json.decode(message.usage)
    except _BAD_LINE:
        return
    if moment is None:
        return
    record = {"type": "assistant", "uuid": holder.uuid, "requestId": holder.request_id, "timestamp": holder.timestamp}
    record["message"] = {"id": message.id, "model": message.model, "usage": usage}
    session = (
        found.session if line.session and line.session == found.session else text(line.session or fallback_session)
    )
    session = session or UNKNOWN
    found.session, found.last, found.branch = session, moment, line.branch or found.branch
    found.folder = found.folder or string(line.cwd)
    is_copy = line.session_id not in (None, line.session)
    for response in responses_in(record):
        key = key_of(response.key)
        known = found.responses.get(key)
        if known is None or sum(response.counts) > sum(known[-4:]):
            found.responses[key] = key, session, is_copy, moment, text(response.model), *response.counts


def _note(found: Scan, line: _Line, fallback_session: str) -> None:
    found.folder = found.folder or string(line.cwd)
    if line.type == "custom-title":
        found.name = text(line.title)
    total = number(line.total, 1e7) if line.type == "cost-state" else None
    if total or (total == 0 and not line.has_unknown_price):
        models = line.by_model.items() if isinstance(line.by_model, dict) else ()
        costs = {text(model) or "": number(at(usage, "costUSD"), 1e7) or 0 for model, usage in models}
        found.session = text(line.session) or found.session or text(fallback_session)
        started = (number(line.started, 1000 * LATEST_TIME) or 0) / 1000
        found.cost_states.append((found.session, started, total, found.last, msgspec.json.encode(costs).decode()))


def seconds_of(timestamp: object) -> float | None:
    try:
        return number(datetime.fromisoformat(timestamp).timestamp(), LATEST_TIME)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError, OSError):
        return None
