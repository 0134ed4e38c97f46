"""The one fold from a transcript's lines to rows of the ledger. It can stop after any line, and go on later."""

from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import msgspec
from msgspec import Struct, field

from nazar_statusline.core.context.growth import IMAGE_CHARACTERS, OTHER, PROMPTS
from nazar_statusline.core.context.turns import trigger_of
from nazar_statusline.core.values import LATEST_TIME, LONGEST_PATH, digest, last_part, text
from nazar_statusline.ledger import merging, rows
from nazar_statusline.ledger.rows import Response, Rows, Session, Statement, key_of
from nazar_statusline.transcript import counts, paths, records
from nazar_statusline.transcript.conversation import Conversation, Item, Step
from nazar_statusline.transcript.counts import name_of
from nazar_statusline.transcript.rebuilds import CacheWatch, Request
from nazar_statusline.transcript.records import Block, Counted, Envelope, Part, Record, Usage
from nazar_statusline.workspace.repository import Project, repository_of

UNKNOWN_SESSION = "unknown"
_NO_MODEL = "<synthetic>"  # the client's own messages, such as an API error
_CLOUD_MESSAGE_IDS = ("msg_bdrk_", "msg_vrtx_")
_NOT_FROM_A_HUMAN = ("<task-notification", "<teammate-message", "<local-command", "<bash-", "[Request interrupted")
_AGENT_TOOLS = ("Agent", "Task")
_WRITING_SECONDS = 60
_LONGEST_TIMESTAMP = 64
_REMEMBERED = 96  # in real sessions, 99% of a response's copies lie within 13 lines
_AGENTS_REMEMBERED = 16


class Source(NamedTuple):
    """A transcript, and what its records do not say. `time` stands in while none of them has one."""

    path: str
    time: float
    machine: str = ""
    account: str | None = None
    account_name: str | None = None


class Folder(Struct, array_like=True, gc=False):
    """A project's folder. `trail` has a digest of each folder on the way to it, since no path is kept."""

    trail: list[str]
    name: str | None
    origin: str

    def is_on_one_path_with(self, other: "Folder") -> bool:
        """Return whether one lies within the other. A record's `cwd` follows the shell into subfolders."""
        depth = min(len(self.trail), len(other.trail))
        return self.trail[:depth] == other.trail[:depth]


class Unnamed(Struct, array_like=True, gc=False):
    """A response without a request id. A gateway may give all of those one message id."""

    name: str
    message_id: str
    sent: int
    is_final: bool
    is_answered: bool = False


class State(Struct, gc=False):
    """All that is needed to read on."""

    conversation: Conversation = field(default_factory=Conversation)
    subagents: dict[str, CacheWatch] = {}
    session: Session | None = None
    time: float | None = None  # a record without a time of its own has the one before it
    folder: Folder | None = None
    working_in: rows.Move | None = None  # where the last response of the main conversation ran
    credential: str | None = None
    login: str | None = None
    unnamed: dict[str, list[Unnamed]] = {}  # by subagent, and under "" the main conversation's
    asked_at: dict[str, float | None] = {}  # the same: the time of the last prompt or result
    # The client writes some records again. Those before `forgotten_before` are known by their time.
    seen: dict[str, float] = {}
    forgotten_before: float = 0
    first_guess: float = 0  # the time that was given to records before any had one


_decode_state = msgspec.json.Decoder(State).decode


class Reader:
    """Takes a transcript's lines in order. With `keeps_steps` it also keeps each step, with its calls' targets."""

    def __init__(self, source: Source, saved: bytes | None = None, keeps_steps: bool = False) -> None:
        self._source = source
        self._undated_at = source.time
        self._agent = paths.agent_of(source.path)
        self._agent_type = paths.noted_agent_type(source.path) if self._agent else None
        self._keeps_steps = keeps_steps
        self.steps: dict[int, Step] = {}  # by the response's key
        self.started_in: str | None = None
        self._go_on_from(_decode_state(saved) if saved else State())

    def _go_on_from(self, state: State) -> None:
        self._state = state
        self._found = Rows()
        self._responses: dict[int, Response] = {}
        self._place: tuple[str | None, str | None, str | None] | None = None
        self._last_copy: tuple[object, ...] | None = None
        if state.conversation.open:
            response = state.conversation.open.request.response
            self._responses[response.key] = response

    def read(self, lines: Iterable[bytes]) -> None:
        parse = records.RECORDS.strictly
        if self._state.time is None:
            lines = list(lines)
            self._undated_at = _first_time_in(lines) or self._source.time
        for line in lines:
            try:
                record = parse(line)
            except (msgspec.DecodeError, ValueError, RecursionError):
                for mended in records.records_in(line):
                    self._take(mended)
            else:
                self._take(record)

    def saved(self) -> bytes:
        """Return what another reader needs to go on from here."""
        state = self._state
        forgotten = len(state.seen) - _REMEMBERED
        if forgotten > 0:
            state.seen = dict(islice(state.seen.items(), forgotten, None))
            state.forgotten_before = min(state.seen.values())
        for by_agent in (state.subagents, state.unnamed, state.asked_at):
            for agent in [agent for agent in by_agent if agent][:-_AGENTS_REMEMBERED]:
                del by_agent[agent]
        return msgspec.json.encode(state)

    def rows(self) -> Rows:
        """Return what was found, with the last step and turn as they stand. To read on, call `saved` before this."""
        self._close_step()
        self._state.conversation.add_unfinished(self._found)
        self._leave_session()
        self._found.responses = list(self._responses.values())
        return self._found

    def rows_so_far(self) -> Rows:
        """Return what was found since the last call, and stay ready to read on."""
        saved = self.saved()
        found = self.rows()
        self._go_on_from(_decode_state(saved))
        return found

    def _take(self, record: Record) -> None:
        kind = record.type
        if kind == "assistant":
            self._take_assistants(record)
        elif kind == "user":
            self._take_users(record)
        elif kind == "progress":
            wrapped = record.data and record.data.message
            if type(wrapped) is Envelope and wrapped.message and wrapped.message.usage and record.data:
                self._take_response(record, wrapped, wrapped.message, name_of(record.data.agentId) or "")
        elif kind != "attachment" and self._agent is None and not record.isSidechain:
            self._take_other(record)

    def _enter(self, record: Record, timestamp: str | None = None) -> Session | None:
        """Note where and when a record was written. Returns its session, or None if no client can have written it."""
        state = self._state
        if timestamp:
            if len(timestamp) > _LONGEST_TIMESTAMP:
                return None
            state.time = _seconds(timestamp) or state.time
        place = record.sessionId, record.gitBranch, record.cwd
        if place != self._place:
            if record.cwd and len(record.cwd) > LONGEST_PATH:
                return None
            self._place = place
            self._move_to(record)
        return state.session

    def _move_to(self, record: Record) -> None:
        state = self._state
        identity = name_of(record.sessionId)
        if state.session is None or identity not in (None, state.session.session):
            self._leave_session()
            source = self._source
            identity = identity or text(paths.session_id_of(source.path)) or UNKNOWN_SESSION
            state.session = Session(identity, 0, source.machine, None, source.account, source.account_name)
            state.folder = state.working_in = None
        session = state.session
        if not record.cwd:
            return
        self.started_in = self.started_in or record.cwd
        folder = _folder(record.cwd)
        if state.folder is None or not folder.is_on_one_path_with(state.folder):
            state.folder = folder
        if session.project is None:
            session.project = folder.name
            if self._agent is None:  # a subagent may run in another folder, so its own only stands in for the name
                session.origin = folder.origin
        if self._agent is None:
            session.branch = name_of(record.gitBranch) or session.branch
            session.is_headless = int((record.entrypoint or "").startswith("sdk"))

    def _leave_session(self) -> None:
        if session := self._state.session:
            session.login = self._state.login
            self._found.sessions.append(session)

    @property
    def _now(self) -> float:
        state = self._state
        if state.time is None:
            state.first_guess = self._undated_at
            return state.first_guess
        # A record is stamped a moment before it is written, so it can seem to precede the undated ones before it.
        return state.first_guess if 0 < state.first_guess - state.time < _WRITING_SECONDS else state.time

    def _is_repeat(self, name: str | None) -> bool:
        """Return whether the client has written this record before, and remember it."""
        state = self._state
        if name is None:
            return False
        if name in state.seen or self._now < state.forgotten_before:
            return True
        state.seen[name] = self._now
        return False

    def _agent_of(self, record: Record) -> str | None:
        if self._agent is None and not record.isSidechain:
            return None
        return name_of(record.agentId) or self._agent or ""

    def _take_assistants(self, record: Record) -> None:
        message = record.message
        if message is None:
            return
        if record.quotaLimits:
            self._take_refusal(record, record.quotaLimits)
        agent = self._agent_of(record)
        self._take_response(record, record, message, agent)
        if agent is None and type(message.content) is list:
            self._take_calls(message.content, is_counted=message.stop_reason is not None)

    def _take_response(self, record: Record, envelope: Envelope, message: Counted, agent: str | None) -> None:
        usage = message.usage
        copy = message.id, envelope.requestId, usage, message.stop_reason
        if copy == self._last_copy and message.id and envelope.requestId:  # most only repeat the one before them
            return
        timestamp = envelope.timestamp or record.timestamp
        if usage is None or message.model == _NO_MODEL or not (session := self._enter(record, timestamp)):
            return
        self._last_copy = copy
        message_id = message.id or envelope.uuid or str(timestamp)
        name = f"{message_id}:{envelope.requestId or ''}"
        if message.id and not envelope.requestId:
            name = self._name_without_a_request(envelope, message, usage, agent)
        response = self._new_response(record, session, name, message_id, agent)
        response.model = name_of(message.model)
        request = counts.count(response, usage, message)
        request.effort = record.effort
        response.message = key_of(f"{message_id} {response.input + response.written + response.read}")
        if known := self._responses.get(response.key):
            self._correct(known, request)
        else:
            self._responses[response.key] = response
            if not self._is_repeat(str(response.key)):
                self._follow(request, agent)
        if usage.iterations and (len(usage.iterations) > 1 or usage.iterations[0].type != "message"):
            self._take_advice(self._responses[response.key], name, message_id, usage.iterations, message)

    def _name_without_a_request(self, envelope: Envelope, message: Counted, usage: Usage, agent: str | None) -> str:
        """Return what tells a response apart that has no request id.

        Its copies have the same input and no prompt between them, and a fork keeps their uuids. But a proxy may open
        its
        stream with a guess, and correct it at the end. A subagent's copies lie in two files, so its own id has to do.
        """
        sent = counts.sent_in(usage)
        is_final = message.stop_reason is not None
        recent = self._state.unnamed.setdefault(agent or "", [])
        for one in reversed(recent):
            is_corrected = one is recent[-1] and not one.is_final and (is_final or not one.is_answered)
            if one.message_id == message.id and (one.sent == sent or is_corrected):
                one.sent = sent
                one.is_final = is_final
                return one.name
        first_record = text(envelope.uuid) or text(envelope.timestamp) if agent is None else agent
        recent.append(Unnamed(f"{message.id} {sent}:{first_record}", message.id or "", sent, is_final))
        del recent[:-_AGENTS_REMEMBERED]
        return recent[-1].name

    def _new_response(
        self, record: Record, session: Session, name: str, message_id: str, agent: str | None
    ) -> Response:
        state = self._state
        response = Response(session.session, self._now, session.machine, key_of(name))
        response.agent = agent
        response.credential = "cloud" if message_id.startswith(_CLOUD_MESSAGE_IDS) else state.credential
        response.login = state.login
        response.turn = state.conversation.turn_key
        response.branch = name_of(record.gitBranch)
        response.version = name_of(record.version)
        response.skill = name_of(record.attributionSkill)
        response.plugin = name_of(record.attributionPlugin)
        response.mcp_server = name_of(record.attributionMcpServer)
        if agent is not None:
            response.agent_type = name_of(record.attributionAgent) or self._agent_type
        if record.session_id and record.session_id != record.sessionId:
            response.is_copy = session.is_fork = 1
        return response

    def _correct(self, known: Response, request: Request) -> None:
        """Take a later copy's counts, if they are more finished. An early one has only part of its output."""
        copy = request.response
        if (copy.is_final, copy.tokens) <= (known.is_final, known.tokens):
            return
        for name in (*merging.marked(Response, rows.CHARGED), "context", "message"):
            setattr(known, name, getattr(copy, name))
        step = self._state.conversation.open
        if step and step.request.response is known:
            request.response = known
            step.request = request

    def _follow(self, request: Request, agent: str | None) -> None:
        """Take a new response into its conversation."""
        state = self._state
        response = request.response
        if agent is None:
            if not response.context:
                return
            self._close_step()
            cache = state.conversation.cache
        else:
            cache = state.subagents.get(agent) or state.subagents.setdefault(agent, CacheWatch())
        asked_at = state.asked_at.get(agent or "")
        if asked_at and (cache.previous.response.time if cache.previous else 0) <= asked_at <= response.time:
            response.requested_at = asked_at
        if agent is None:
            state.conversation.begin(request)
            self._note_the_project(response)
        elif agent:
            cache.add(request)

    def _close_step(self) -> None:
        step = self._state.conversation.close(self._found)
        if step and self._keeps_steps:
            self.steps[step.request.response.key] = step

    def _note_the_project(self, response: Response) -> None:
        state = self._state
        folder, earlier = state.folder, state.working_in
        if folder and (earlier is None or earlier.origin != folder.origin):
            state.working_in = rows.Move(response.session, response.time, response.machine, folder.origin, folder.name)
            if earlier:
                self._found.moves += [earlier, state.working_in]

    def _take_advice(
        self, response: Response, name: str, message_id: str, iterations: list[Usage], message: Counted
    ) -> None:
        """Add each call of the advisor. It has tokens of its own, and is outside the conversation."""
        for place, usage in enumerate(iterations):
            if usage.type == "advisor_message":
                call = msgspec.structs.replace(response, key=key_of(f"{name}:{place}"), model=name_of(usage.model))
                counts.count(call, usage, message)
                call.message = key_of(f"{message_id}:{place} {counts.sent_in(usage)}")
                call.is_us_only = response.is_us_only
                call.context = call.read_start = call.lost = call.cause = call.pause = None
                self._responses[call.key] = call

    def _take_calls(self, blocks: list[Block], is_counted: bool) -> None:
        conversation = self._state.conversation
        for block in blocks:
            if block.type == "tool_use":
                conversation.calls[block.id or ""] = self._item_of(block)
            if not is_counted and conversation.open:
                conversation.open.written_characters += len(block.input) + len(block.text) + len(block.thinking)

    def _item_of(self, call: Block) -> Item:
        item = Item(name_of(call.name) or OTHER)
        arguments = records.ARGUMENTS.parse(call.input) if call.input else None
        if item.source in _AGENT_TOOLS:
            item.agent_type = name_of(arguments and arguments.subagent_type) or "general-purpose"
        if arguments is None:
            return item
        if path := arguments.file_path or arguments.notebook_path:
            item.file_name = text(last_part(path))
        if self._keeps_steps:
            given = (pair for pair in msgspec.structs.asdict(arguments).items() if pair[1])
            item.argument, item.target = next(given, (None, None))
        return item

    def _take_users(self, record: Record) -> None:
        state = self._state
        agent = self._agent_of(record)
        state.asked_at[agent or ""] = moment = _seconds(record.timestamp)
        if unnamed := state.unnamed.get(agent or ""):
            unnamed[-1].is_answered = True
        if agent is not None or record.message is None:
            return
        content = record.message.content
        results = [block for block in content if block.type == "tool_result"] if type(content) is list else []
        state.time = moment or state.time
        if not self._enter(record) or self._is_repeat(record.uuid):
            return
        if results:
            self._take_results(record, results)
            return
        state.conversation.waiting.append(Item(PROMPTS, characters=_length(content)))
        opening = content if isinstance(content, str) else next((block.text for block in content if block.text), "")
        if not (record.isMeta or record.isCompactSummary or opening.lstrip().startswith(_NOT_FROM_A_HUMAN)):
            state.conversation.prompted_at = self._now
            state.unnamed.pop("", None)

    def _take_results(self, record: Record, results: list[Block]) -> None:
        conversation = self._state.conversation
        for result in results:
            item = conversation.calls.pop(result.tool_use_id or "", None) or Item(OTHER)
            item.characters = _length(result.content)
            conversation.waiting.append(item)
            outcome = item.agent_type and record.toolUseResult and records.AGENT_RESULTS.parse(record.toolUseResult)
            if outcome and item.agent_type and (agent := text(outcome.agentId)):
                self._found.agents.append(rows.Agent(*self._here(), agent, item.agent_type))

    def _here(self) -> tuple[str, float, str]:
        """Return the session, the time and the machine with which every row begins."""
        assert self._state.session
        return self._state.session.session, self._now, self._source.machine

    def _take_other(self, record: Record) -> None:
        state = self._state
        kind = record.type
        if record.subtype == "compact_boundary":
            self._take_compaction(record)
        elif kind == "cost-state":
            self._take_ending(record)
        elif kind == "api-request-route":
            state.credential = name_of(record.credential)
        elif kind == "session-owner":
            state.login = login_digest(record.accountUuid, record.organizationUuid)
        elif kind == "relocated" and record.relocatedCwd:
            state.folder = _folder(record.relocatedCwd[:LONGEST_PATH])
        elif kind == "custom-title" and (session := self._enter(record)):
            session.name = text(record.customTitle)
        elif kind == "ai-title" and (session := self._enter(record)):
            session.title = text(record.aiTitle)
        elif kind == "pr-link" and record.prNumber and (session := self._enter(record, record.timestamp)):
            repository = text(record.prRepository) or ""
            self._found.pull_requests.append(
                rows.PullRequest(*self._here(), repository, record.prNumber, session.branch)
            )

    def _take_compaction(self, record: Record) -> None:
        if self._enter(record, record.timestamp) and not self._is_repeat(record.uuid):
            said = record.compactMetadata or records.CompactMetadata()
            conversation = self._state.conversation
            conversation.compaction = rows.Compaction(*self._here(), said.preTokens, trigger_of(said.trigger))
            conversation.waiting = []

    def _take_ending(self, record: Record) -> None:
        self._state.conversation.is_resumed = True
        if record.totalCostUSD is None or not self._enter(record):
            return
        began = record.startTime / 1000
        self._state.time = self._state.time or began or None
        by_model = {text(model) or "": _model_total(used) for model, used in (record.modelUsage or {}).items()}
        ending = Statement(*self._here(), key_of(f"{began} {record.totalCostUSD}"), rows.ENDING, record.totalCostUSD)
        ending.began = began
        ending.by_model = msgspec.json.encode(by_model).decode()
        ending.tokens = sum(one.input + one.output + one.written + one.read for one in by_model.values())
        ending.has_unknown_model = int(bool(record.hasUnknownModelCost))
        ending.model = max(by_model, key=lambda model: by_model[model].dollars, default=None)
        self._found.statements.append(ending)

    def _take_refusal(self, record: Record, limits: records.QuotaLimits) -> None:
        window = text(limits.rateLimitType)
        if limits.status == "rejected" and window and limits.resetsAt and self._enter(record, record.timestamp):
            refusal = Statement(*self._here(), key_of(window), rows.REFUSAL)
            refusal.take_readings({window: (100, limits.resetsAt)})
            self._found.statements.append(refusal)


def login_digest(account: str | None, organization: str | None) -> str | None:
    """Return what stands for a login in the ledger. Its ids cannot be had back from that."""
    if not account:
        return None
    return f"{key_of(f'{account} {organization}') % 16**10:010x}"


def _model_total(used: records.ModelUsage) -> rows.ModelTotal:
    return rows.ModelTotal(
        dollars=used.costUSD,
        input=used.inputTokens,
        output=used.outputTokens,
        written=used.cacheCreationInputTokens,
        written_for_an_hour=used.cacheCreationEphemeral1hInputTokens,
        read=used.cacheReadInputTokens,
    )


def _first_time_in(lines: list[bytes]) -> float | None:
    times = (_seconds(record.timestamp) for line in lines for record in records.records_in(line))
    return next(filter(None, times), None)


def _seconds(timestamp: str | None) -> float | None:
    try:
        moment = datetime.fromisoformat(timestamp or "")
    except ValueError:
        return None
    if moment.tzinfo and 0 < (seconds := moment.timestamp()) < LATEST_TIME:
        return seconds
    return None


def _length(content: str | list[Part] | list[Block] | Part | None) -> int:
    if isinstance(content, str):
        return len(content)
    if not isinstance(content, list):
        return 0
    return sum(IMAGE_CHARACTERS if part.type == "image" else len(part.text) for part in content)


@lru_cache(maxsize=1024)
def _folder(path: str) -> Folder:
    parts = path.replace("\\", "/").rstrip("/").split("/")
    project = Project(path, repository_of(path))
    return Folder([digest("/".join(parts[: depth + 1])) for depth in range(len(parts))], project.name, project.key)
