"""The records of a transcript, with only the fields that are used. The names are the client's."""

import json
import re
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from nazar_statusline.core.values import LATEST_TIME, MOST_TOKENS
from nazar_statusline.system import codec

Count = Annotated[int, Meta(ge=0, le=MOST_TOKENS)]
Total = Annotated[int, Meta(ge=0, le=10**13)]
Dollars = Annotated[float, Meta(ge=0, le=1e7)]
Parsed = TypeVar("Parsed")

_MOST_ODD_FIELDS = 40
_MOST_BYTES_TRIED = 64 * 1024 * 1024  # in the search for a whole record behind a torn one
_PLACE_OF_AN_ERROR = re.compile(r"\.(\w+)|\[(\d+)\]|\[\.\.\.\]")


class Split(Struct, gc=False):
    ephemeral_5m_input_tokens: Count = 0
    ephemeral_1h_input_tokens: Count = 0


class Searches(Struct, gc=False):
    web_search_requests: Count = 0


class Usage(Struct, gc=False):
    """What a response used. With the advisor or a fallback it is several `iterations`, each with a `type`."""

    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_creation_input_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation: Split | None = None
    server_tool_use: Searches | None = None
    speed: str | None = None
    inference_geo: str | None = None
    iterations: "list[Usage] | None" = None
    type: str | None = None
    model: str | None = None


class Part(Struct, gc=False):
    type: str = ""
    text: str = ""


class Block(Part, gc=False):
    id: str | None = None
    name: str | None = None
    input: Raw = Raw()
    thinking: Raw = Raw()
    tool_use_id: str | None = None
    content: str | list[Part] | Part | None = None


class Arguments(Struct, gc=False):
    """What a tool was called on. The first that is there is its target."""

    file_path: str | None = None
    notebook_path: str | None = None
    command: str | None = None
    pattern: str | None = None
    url: str | None = None
    query: str | None = None
    description: str | None = None
    skill: str | None = None
    subagent_type: str | None = None


class AgentResult(Struct, gc=False):
    agentId: str | None = None


class Counted(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    usage: Usage | None = None
    stop_reason: str | None = None
    diagnostics: Any = None


class Message(Counted, gc=False):
    content: str | list[Block] = ""


class Envelope(Struct, gc=False):
    """What stands around a message. Up to 2.1.84, a subagent's are wrapped into its parent's progress records."""

    uuid: str | None = None
    timestamp: str | None = None
    requestId: str | None = None
    message: Counted | None = None


class Progress(Struct, gc=False):
    agentId: str | None = None
    message: Envelope | str | None = None


class CompactMetadata(Struct, gc=False):
    trigger: str | None = None
    preTokens: Count = 0


class QuotaLimits(Struct, gc=False):
    status: str | None = None
    rateLimitType: str | None = None
    resetsAt: Annotated[float, Meta(ge=0, le=LATEST_TIME)] | None = None


class ModelUsage(Struct, gc=False):
    costUSD: Dollars = 0
    inputTokens: Total = 0
    outputTokens: Total = 0
    cacheCreationInputTokens: Total = 0
    cacheCreationEphemeral1hInputTokens: Total = 0
    cacheReadInputTokens: Total = 0


class Record(Envelope, gc=False):
    type: str = ""
    subtype: str | None = None
    message: Message | None = None
    sessionId: str | None = None
    session_id: str | None = None  # in a fork's copy, the session that wrote it
    agentId: str | None = None
    isSidechain: bool | None = None
    cwd: str | None = None
    gitBranch: str | None = None
    version: str | None = None
    entrypoint: str | None = None
    # An assistant's.
    effort: str | int | None = None
    attributionSkill: str | None = None
    attributionPlugin: str | None = None
    attributionMcpServer: str | None = None
    attributionAgent: str | None = None
    quotaLimits: QuotaLimits | None = None
    # A user's.
    isMeta: bool | None = None
    isCompactSummary: bool | None = None
    toolUseResult: Raw = Raw()
    # The other types.
    data: Progress | None = None
    compactMetadata: CompactMetadata | None = None
    customTitle: str | None = None
    aiTitle: str | None = None
    credential: str | None = None
    accountUuid: str | None = None
    organizationUuid: str | None = None
    relocatedCwd: str | None = None
    prNumber: Count | None = None
    prRepository: str | None = None
    totalCostUSD: Dollars | None = None
    startTime: Annotated[float, Meta(ge=0, le=1000 * LATEST_TIME)] = 0
    modelUsage: dict[str, ModelUsage] | None = None
    hasUnknownModelCost: bool | None = None


class Parser(Generic[Parsed]):
    """Parses JSON objects into one type. An odd field, half an emoji or a byte that is no UTF-8 costs only itself."""

    def __init__(self, kind: type[Parsed]) -> None:
        self.strictly = msgspec.json.Decoder(kind, strict=False).decode

    def parse(self, line: bytes | Raw) -> Parsed | None:
        try:
            return self.strictly(line)
        except (msgspec.DecodeError, ValueError, RecursionError):
            return self._mended(bytes(line))

    def _mended(self, line: bytes) -> Parsed | None:
        document = codec.parse_object(line, strict=False)
        if document is None:
            return None
        try:
            document = json.loads(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
            for _ in range(_MOST_ODD_FIELDS):
                try:
                    return self.strictly(msgspec.json.encode(document))
                except msgspec.ValidationError as error:
                    _drop(document, str(error).rpartition("`$")[2])
        except (msgspec.DecodeError, ValueError, LookupError, TypeError, RecursionError):
            pass
        return None


def _drop(document: Any, place: str) -> None:
    """Take out the value at a place such as `.message.content[2]`. Within a table of any keys, that table goes."""
    steps: list[str | int] = []
    for name, index in _PLACE_OF_AN_ERROR.findall(place):
        if not name and not index:
            break
        steps.append(name or int(index))
    *above, last = steps
    for step in above:
        document = document[step]
    del document[last]


RECORDS = Parser(Record)
ARGUMENTS = Parser(Arguments)
AGENT_RESULTS = Parser(AgentResult)


def records_in(line: bytes) -> list[Record]:
    """Return what is whole in a line. A crash leaves a torn record or NULs, and the client goes on behind them."""
    if record := RECORDS.parse(line):
        return [record]
    found: list[Record] = []
    tries = _MOST_BYTES_TRIED // (len(line) + 4096)
    for piece in reversed(list(filter(None, line.split(b"\0")))):
        start = piece.find(b'{"')
        while start >= 0 and tries > 0:
            tries -= 1
            record = RECORDS.parse(piece[start:])
            if record and record.sessionId:  # else it is only a part of the torn one
                found.append(record)
                piece = piece[:start]
                start = -1
            start = piece.find(b'{"', start + 1)
    return found[::-1]
