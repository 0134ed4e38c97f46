"""A faster way to the same events, for commands that read whole files. It builds only the fields that are used."""

from typing import Any, TypedDict, cast

import msgspec

from nazar_statusline.transcript import decoder


class _WrappedMessage(TypedDict, total=False):
    id: Any
    model: Any
    usage: Any
    stop_reason: Any


class _Message(_WrappedMessage, total=False):
    content: Any
    diagnostics: Any


class _WrappedRecord(TypedDict, total=False):
    message: _WrappedMessage | None
    requestId: Any
    timestamp: Any
    uuid: Any


class _Progress(TypedDict, total=False):
    message: _WrappedRecord | str | None
    agentId: Any


class _Outcome(TypedDict, total=False):
    agentId: Any
    error: Any
    success: Any
    task: Any
    tasks: Any


class _Record(TypedDict, total=False):
    type: Any
    subtype: Any
    uuid: Any
    timestamp: Any
    sessionId: Any
    session_id: Any
    requestId: Any
    agentId: Any
    isSidechain: Any
    isMeta: Any
    isCompactSummary: Any
    cwd: Any
    gitBranch: Any
    entrypoint: Any
    effort: Any
    requestedModel: Any
    promptCacheRequested: Any
    message: _Message | None
    data: _Progress | None
    toolUseResult: _Outcome | str | list[Any] | None
    attachment: Any
    compactMetadata: Any
    customTitle: Any
    aiTitle: Any
    credential: Any
    relocatedCwd: Any
    quotaLimits: Any
    totalCostUSD: Any
    startTime: Any
    modelUsage: Any
    hasUnknownModelCost: Any


_decode = cast("decoder.Parse", msgspec.json.Decoder(_Record).decode)


def parse_line(line: bytes) -> dict[str, Any] | None:
    """Parse one record with msgspec, or else as the line does.

    msgspec is strict, so it never has the last word on a line.
    """
    try:
        return _decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return decoder.parse_line(line)
