"""One transcript's responses and costs. Only the few fields that are needed are decoded."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any

import msgspec

from nazar_statusline.client import projects, transcript
from nazar_statusline.core.responses import responses_of
from nazar_statusline.core.values import LATEST_TIME, at, number, string, text
from nazar_statusline.history.ingest.cursors import key_of
from nazar_statusline.history.queries.counted_tokens import Quarters, by_quarter
from nazar_statusline.history.queries.scope import UNKNOWN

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
_decode = msgspec.json.Decoder().decode
_model_name = lru_cache(text)  # one string for all the rows, which also makes them quicker to send between processes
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
    quarters: Quarters = field(default_factory=dict)
    cost_states: list[tuple[Any, ...]] = field(default_factory=list)


def scan(path: str, offset: int) -> Scan:
    found, fallback_session = Scan(offset), projects.session_id_of(path)
    previous: object = None
    for lines, found.offset in transcript.chunks(path, offset, _CHUNK_BYTES):
        for line in _decoded(lines):
            kind = line.type
            holder: object
            if kind == "assistant":
                holder = line
            elif kind == "progress":
                holder = line.data.message if type(line.data) is _Progress else None
            else:
                if kind != "user" or not found.folder:
                    _note(found, line, fallback_session)
                continue
            if isinstance(holder, _Holder) and type(message := holder.message) is _Message and message.usage:
                copy = message.id or holder.uuid, holder.request_id, message.usage
                if copy != previous:  # most records only repeat the one before them
                    previous = copy
                    _add(found, line, holder, message, fallback_session)
    found.quarters = by_quarter(found.responses.values())
    return found


def _decoded(lines: bytes) -> list[_Line]:
    try:
        return _DECODER.decode_lines(lines)
    except _BAD_LINE:
        decoded = []
        for line in lines.removeprefix(b"\xef\xbb\xbf").split(b"\n"):
            with suppress(*_BAD_LINE):
                decoded.append(_DECODER.decode(line))
        return decoded


def _add(found: Scan, line: _Line, holder: _Holder, message: _Message, fallback_session: str) -> None:
    timestamp = holder.timestamp or line.timestamp
    moment = seconds_of(timestamp) or found.last
    try:
        usage = _decode(message.usage)
    except _BAD_LINE:
        return
    if moment is None:
        return
    if not line.session or line.session != found.session:
        found.session = text(line.session or fallback_session) or UNKNOWN
    found.last, found.branch = moment, line.branch or found.branch
    found.folder = found.folder or string(line.cwd)
    is_copy = 0 if line.session_id is None or line.session_id == line.session else 1  # sqlite3 is slow with a bool
    identity = message.id or holder.uuid or timestamp
    for response in responses_of(identity, holder.request_id, message.model, usage, timestamp):
        key, model = key_of(response.key), response.model
        known = found.responses.get(key)
        if known is None or sum(response.counts) > sum(known[-4:]):
            name = _model_name(model) if type(model) is str else None
            found.responses[key] = key, found.session, is_copy, moment, name, *response.counts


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
