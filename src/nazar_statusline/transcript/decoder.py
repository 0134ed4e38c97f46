"""From a transcript's lines to events. Whatever is no JSON object, or of an unknown type, gives none."""

from __future__ import annotations

from nazar_statusline.core.context.turns import trigger_of
from nazar_statusline.core.stored import Stored, is_table, maybe_number
from nazar_statusline.core.values import LATEST_TIME, LONGEST_PATH, at, digest, number, string, text, whole
from nazar_statusline.system import codec, timestamps
from nazar_statusline.transcript import events, messages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from nazar_statusline.transcript.events import Event, Response

    Record = dict[str, Any]
    Parse = Callable[[bytes], Record | None]

_NO_MODEL = "<synthetic>"  # the client's own messages, such as an API error
_MOST_OPEN_RESPONSES = 32
_MOST_DOLLARS = 1e7
_LONGEST_TIMESTAMP = 64
_MOST_BYTES_TRIED = 64 * 1024 * 1024  # in the search for a whole record behind a torn one
_CLOUD_MESSAGE_IDS = ("msg_bdrk_", "msg_vrtx_")
_ENDING_COUNTS = ("inputTokens", "outputTokens", "cacheCreationInputTokens", "cacheReadInputTokens")


def parse_line(line: bytes) -> Record | None:
    """Parse one record. Half an emoji or a byte that is no UTF-8 costs one character, never the record."""
    return codec.parse_object(line, strict=False)


def bears_on_usage(line: bytes) -> bool:
    """Return quickly whether a line may hold token counts. That spares the largest lines: the results of tools."""
    return b'"usage"' in line or b'"compact_boundary"' in line or (b'"user"' in line and b'"tool_result"' not in line)


class Decoder(Stored):
    """One for each file, which takes its lines in order. Saved and restored, it gives the same responses.

    `agent` is the subagent that the whole file belongs to.
    """

    FIELDS = {"time": maybe_number, "open_responses": is_table}
    time: float | None = None  # a record without a time of its own has the one before it
    open_responses: dict[str, object] = {}  # see `_first_record_of`

    def __init__(self, parse: Parse = parse_line, agent: str | None = None) -> None:
        self._agent = agent
        self.parse = parse
        self._place: tuple[object, object, object] | None = None
        self._session: str | None = None
        self._folder: str | None = None
        self._credential: str | None = None
        self._request_timestamps: dict[str | None, object] = {}  # by subagent, and under None the main conversation's
        self._last_copy: tuple[object, ...] | None = None
        self._events: list[Event] = []

    def events(self, lines: Iterable[bytes]) -> list[Event]:
        self._events = []
        for line in lines:
            record = self.parse(line)
            if record is not None:
                self._record(record)
            else:
                for salvaged in _whole_records_in(line):
                    self._record(salvaged)
        found = self._events
        self._events = []
        return found

    def _record(self, record: Record) -> None:
        kind = record.get("type")
        if kind == "assistant":
            self._assistant(record)
        elif kind == "user":
            self._user(record)
        elif kind == "progress":
            self._progress(record)
        elif self._agent is None and not record.get("isSidechain"):
            self._other(kind, record)

    def _emit(self, event: Event, record: Record, timestamp: object = None) -> None:
        """Add the event to those found. Only some events need a time, and pass the record's."""
        if timestamp:
            if type(timestamp) is str and len(timestamp) > _LONGEST_TIMESTAMP:
                return
            self.time = timestamps.read(timestamp) or self.time
        place = record.get("sessionId"), record.get("gitBranch"), record.get("cwd")
        if place != self._place and not self._enter(place, record):
            return
        event.uuid = string(record.get("uuid"))
        event.session = self._session
        event.time = self.time
        self._events.append(event)

    def _enter(self, place: tuple[object, object, object], record: Record) -> bool:
        """Note the session and the folder of a record. Returns False if no client can have written it."""
        folder = string(record.get("cwd"))
        if folder and len(folder) > LONGEST_PATH:
            return False
        session = text(record.get("sessionId")) or self._session
        if session != self._session:
            self._session = session
            self._folder = None
        self._place = None
        if "cwd" in record:
            self._place = place
            if folder and not _is_on_one_path(folder, self._folder):
                self._folder = folder
            self._emit(_place_of(record), record)
        return True

    def _agent_of(self, record: Record) -> str | None:
        if self._agent is None and not record.get("isSidechain"):
            return None
        return text(record.get("agentId")) or self._agent or ""

    def _assistant(self, record: Record) -> None:
        message = record.get("message")
        if type(message) is not dict:
            return
        if "quotaLimits" in record and (hit := _limit_hit_of(record["quotaLimits"])):
            self._emit(hit, record, record.get("timestamp"))
        agent = self._agent_of(record)
        self._responses(record, record, message, agent)
        if agent is None and (reply := messages.reply(message)):
            self._emit(reply, record)

    def _progress(self, record: Record) -> None:
        """Decode a progress record. Up to 2.1.84, a subagent's records are wrapped into its parent's file."""
        wrapped = at(record, "data", "message")
        if type(wrapped) is dict and type(message := wrapped.get("message")) is dict and "usage" in message:
            self._responses(record, wrapped, message, text(record["data"].get("agentId")) or "")

    def _responses(self, line: Record, record: Record, message: Record, agent: str | None) -> None:
        usage = message.get("usage")
        request = string(record.get("requestId"))
        message_id = string(message.get("id"))
        copy = message_id, request, usage, message.get("stop_reason")
        if message_id and request and copy == self._last_copy:  # most records only repeat the one before them
            return
        if type(usage) is not dict or message.get("model") == _NO_MODEL:
            return
        self._last_copy = copy
        timestamp = record.get("timestamp") or line.get("timestamp")
        response, advice = messages.responses(message, usage)
        response.message_id = message_id or string(record.get("uuid")) or str(timestamp)
        response.agent = agent
        if agent is None and response.last_request:
            response.context = response.last_request.sent or None
        response.effort = string(record.get("effort"))
        response.request_timestamp = self._request_timestamps.get(agent)
        response.credential = self._credential
        if response.message_id.startswith(_CLOUD_MESSAGE_IDS):
            response.credential = "cloud"
        response.requested_model = string(record.get("requestedModel"))
        response.requested_lifetime = record.get("promptCacheRequested")
        if request or not message_id:
            response.key = f"{response.message_id}:{request or ''}"
        else:
            response.is_named = False
            response.key = f"{response.message}:{self._first_record_of(response, record)}"
        writer = line.get("session_id")  # a fork's copy keeps the id of the session that wrote it, under this name
        if writer is not None and writer != line.get("sessionId"):
            response.copied_from = text(writer)
        self._emit(response, line, timestamp)
        response.folder = self._folder
        for place, call in advice:
            call.key = f"{response.key}:{place}"
            call.message_id = f"{response.message_id}:{place}"
            call.agent = agent
            call.copied_from = response.copied_from
            call.is_named = response.is_named
            call.credential = response.credential
            self._emit(call, line, timestamp)

    def _first_record_of(self, response: Response, record: Record) -> object:
        """Return what tells responses apart that have no request id, since a gateway may give them all one message id.

        Records with the same input counts and no prompt between them are copies of one response, and a fork keeps their
        uuids. A subagent's copies lie in two files that start at different records, so its own id has to do.
        """
        if response.agent is not None:
            return response.agent
        same = digest(f"{response.message} {record.get('sessionId')}")
        if same not in self.open_responses:
            latest = dict(list(self.open_responses.items())[-_MOST_OPEN_RESPONSES:])
            self.open_responses = latest | {same: text(record.get("uuid")) or text(record.get("timestamp"))}
        return self.open_responses[same]

    def _user(self, record: Record) -> None:
        agent = self._agent_of(record)
        timestamp = self._request_timestamps[agent] = record.get("timestamp")
        if agent is not None:
            return
        event = messages.sent_by_user(record)
        if type(event) is not events.Prompt:
            self._emit(event, record)
            return
        if event.is_from_a_human:
            self.open_responses = {}
        self._emit(event, record, timestamp)

    def _other(self, kind: object, record: Record) -> None:
        if record.get("subtype") == "compact_boundary":
            compaction = events.Compaction()
            compaction.trigger = trigger_of(at(record, "compactMetadata", "trigger"))
            compaction.tokens_before = whole(at(record, "compactMetadata", "preTokens"))
            self._emit(compaction, record, record.get("timestamp"))
        elif kind == "cost-state":
            self._emit(_ending_of(record), record)
        elif kind in ("custom-title", "ai-title"):
            title = events.Title()
            title.name = text(record.get("customTitle") or record.get("aiTitle"))
            title.is_chosen = kind == "custom-title"
            self._emit(title, record)
        elif kind == "api-request-route":
            self._credential = text(record.get("credential"))
        elif kind == "relocated":
            self._folder = (string(record.get("relocatedCwd")) or "")[:LONGEST_PATH] or self._folder
        elif kind == "attachment" and at(record, "attachment", "type") == "task_reminder":
            tasks = record["attachment"].get("content")
            reminder = events.TaskReminder()
            reminder.tasks = tasks if isinstance(tasks, list) else []
            self._emit(reminder, record)


def _place_of(record: Record) -> events.Place:
    place = events.Place()
    place.folder = string(record.get("cwd"))
    place.branch = text(record.get("gitBranch"))
    place.is_headless = (string(record.get("entrypoint")) or "").startswith("sdk")
    return place


def _is_on_one_path(folder: str, other: str | None) -> bool:
    """Return whether one lies within the other. A record's `cwd` follows the shell into the project's subfolders."""
    if other is None:
        return False
    shorter, longer = sorted((one.replace("\\", "/").rstrip("/") + "/" for one in (folder, other)), key=len)
    return longer.startswith(shorter)


def _ending_of(record: Record) -> events.Ending:
    ending = events.Ending()
    ending.total = number(record.get("totalCostUSD"), _MOST_DOLLARS)
    ending.started = (number(record.get("startTime"), 1000 * LATEST_TIME) or 0) / 1000
    ending.has_unknown_model = record.get("hasUnknownModelCost") is True
    ending.by_model = {}
    ending.tokens = 0
    by_model = record.get("modelUsage")
    for model, usage in by_model.items() if isinstance(by_model, dict) else ():
        ending.by_model[text(model) or ""] = number(at(usage, "costUSD"), _MOST_DOLLARS) or 0
        ending.tokens += sum(whole(at(usage, name), 1e13) or 0 for name in _ENDING_COUNTS)
    return ending


def _limit_hit_of(limits: object) -> events.LimitHit | None:
    window = text(at(limits, "rateLimitType"))
    resets_at = number(at(limits, "resetsAt"), LATEST_TIME)
    if at(limits, "status") != "rejected" or not window or not resets_at:
        return None
    hit = events.LimitHit()
    hit.window = window
    hit.resets_at = resets_at
    return hit


def _whole_records_in(line: bytes) -> list[Record]:
    """Return what is whole in a line that is no JSON. A crash leaves a torn record or NULs, and the client goes on."""
    found: list[Record] = []
    tries = _MOST_BYTES_TRIED // (len(line) + 4096)
    for piece in reversed(list(filter(None, line.split(b"\0")))):
        start = piece.find(b'{"')
        while start >= 0 and tries > 0:
            tries -= 1
            record = parse_line(piece[start:])
            if record and "sessionId" in record:  # else it is only a part of the torn one
                found.append(record)
                piece = piece[:start]
                start = -1
            start = piece.find(b'{"', start + 1)
    return found[::-1]
