"""From a transcript's lines to events. Whatever is no JSON object, or of an unknown type, gives none."""

from __future__ import annotations

from nazar_statusline.core.context.turns import trigger_of
from nazar_statusline.core.stored import Stored, is_table, maybe_number
from nazar_statusline.core.values import LATEST_TIME, at, digest, number, string, text, whole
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


def parse_line(line: bytes) -> Record | None:
    """Half an emoji or a byte that is no UTF-8 costs one character, never the record."""
    return codec.parse_object(line, strict=False)


def bears_on_usage(line: bytes) -> bool:
    """A quick test that spares a reader of token counts the largest lines: the results of tools."""
    return b'"usage"' in line or (b'"user"' in line and b'"tool_result"' not in line)


class Decoder(Stored):
    """One for each file, which takes its lines in order. Saved and restored, it gives the same responses.

    `agent` is the subagent that the whole file belongs to.
    """

    FIELDS = {"time": maybe_number, "open_responses": is_table}
    time: float | None = None  # a record without a time of its own has the one before it
    open_responses: dict[str, object] = {}  # see `_first_record_of`

    def __init__(self, parse: Parse = parse_line, agent: str | None = None) -> None:
        self._agent = agent
        self._parse = parse
        self._place: tuple[object, object] | None = None
        self._session: str | None = None
        self._last_copy: tuple[object, ...] | None = None
        self._events: list[Event] = []

    def events(self, lines: Iterable[bytes]) -> list[Event]:
        self._events = []
        for record in filter(None, map(self._parse, lines)):
            kind = record.get("type")
            if kind == "assistant":
                self._assistant(record)
            elif kind == "user":
                self._user(record)
            elif kind == "progress":
                self._progress(record)
            else:
                self._other(kind, record)
        found, self._events = self._events, []
        return found

    def _emit(self, event: Event, record: Record, timestamp: object = None) -> None:
        """Only some events need a time, and pass the record's."""
        if timestamp:
            self.time = timestamps.read(timestamp) or self.time
        place = record.get("sessionId"), record.get("gitBranch")
        if place != self._place:
            self._session = text(place[0]) or self._session
            if "cwd" in record:
                self._place = place
                self._emit(_place_of(record), record)
            else:
                self._place = None
        event.uuid, event.session, event.time = string(record.get("uuid")), self._session, self.time
        self._events.append(event)

    def _assistant(self, record: Record) -> None:
        message = record.get("message")
        if type(message) is not dict:
            return
        is_subagents = self._agent is not None or record.get("isSidechain")
        agent = (text(record.get("agentId")) or self._agent or "") if is_subagents else None
        self._responses(record, record, message, agent)
        if not is_subagents and (reply := messages.reply(message)):
            self._emit(reply, record)

    def _progress(self, record: Record) -> None:
        """Up to 2.1.84, a subagent's records are wrapped into its parent's file."""
        wrapped = at(record, "data", "message")
        if type(wrapped) is dict and type(message := wrapped.get("message")) is dict and "usage" in message:
            self._responses(record, wrapped, message, text(record["data"].get("agentId")) or "")

    def _responses(self, line: Record, record: Record, message: Record, agent: str | None) -> None:
        usage, request = message.get("usage"), string(record.get("requestId"))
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
        response.agent, response.effort = agent, string(record.get("effort"))
        response.requested_model = string(record.get("requestedModel"))
        response.requested_lifetime = record.get("promptCacheRequested")
        if request or not message_id:
            response.key = f"{response.message_id}:{request or ''}"
        else:
            response.is_named = False
            response.key = f"{response.message}:{self._first_record_of(response, record)}"
        # A fork's copy keeps the id of the session that wrote it, under this second name.
        response.is_copy = line.get("session_id") not in (None, line.get("sessionId"))
        self._emit(response, line, timestamp)
        for index, call in advice:
            call.key, call.message_id = f"{response.key}:{index}", f"{response.message_id}:{index}"
            call.agent, call.is_copy, call.is_named = agent, response.is_copy, response.is_named
            self._emit(call, line)

    def _first_record_of(self, response: Response, record: Record) -> object:
        """What tells responses apart that have no request id, since a gateway may give them all one message id.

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
        if self._agent is not None or record.get("isSidechain"):
            return
        event = messages.sent_by_user(record)
        is_prompt = type(event) is events.Prompt
        if type(event) is events.Prompt and event.is_from_a_human:
            self.open_responses = {}
        self._emit(event, record, record.get("timestamp") if is_prompt else None)

    def _other(self, kind: object, record: Record) -> None:
        if self._agent is not None or record.get("isSidechain"):
            return
        if record.get("subtype") == "compact_boundary":
            compaction = events.Compaction()
            compaction.trigger = trigger_of(at(record, "compactMetadata", "trigger"))
            compaction.tokens_before = whole(at(record, "compactMetadata", "preTokens"))
            self._emit(compaction, record, record.get("timestamp"))
        elif kind == "cost-state":
            self._emit(_exit_of(record), record)
        elif kind == "custom-title":
            title = events.Title()
            title.name = text(record.get("customTitle"))
            self._emit(title, record)
        elif kind == "attachment" and at(record, "attachment", "type") == "task_reminder":
            tasks = record["attachment"].get("content")
            reminder = events.TaskReminder()
            reminder.tasks = tasks if isinstance(tasks, list) else []
            self._emit(reminder, record)


def _place_of(record: Record) -> events.Place:
    place = events.Place()
    place.folder, place.branch = string(record.get("cwd")), text(record.get("gitBranch"))
    place.is_headless = (string(record.get("entrypoint")) or "").startswith("sdk")
    return place


def _exit_of(record: Record) -> events.Exit:
    ending, models = events.Exit(), record.get("modelUsage")
    total = number(record.get("totalCostUSD"), _MOST_DOLLARS)
    ending.total = None if not total and record.get("hasUnknownModelCost") else total
    ending.started = (number(record.get("startTime"), 1000 * LATEST_TIME) or 0) / 1000
    ending.by_model = {
        text(model) or "": number(at(usage, "costUSD"), _MOST_DOLLARS) or 0
        for model, usage in (models.items() if isinstance(models, dict) else ())
    }
    return ending
