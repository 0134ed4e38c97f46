"""The one step from a session's state and a payload to its new state and its figures.

A render, a reader, the plugin, the preview and the demos all take it. It changes nothing that it is given, and taking
it twice with the same payload is the same as taking it once.
"""

from __future__ import annotations

from nazar_statusline.core.context.policy import StatedWindow
from nazar_statusline.core.context.turns import COMPACTED, INFERRED
from nazar_statusline.core.figures import Figures, compaction_point
from nazar_statusline.core.process import Process, frame_of, sender_of
from nazar_statusline.core.quota import logins
from nazar_statusline.core.session import MOST_PROCESSES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.context.cache import Cache
    from nazar_statusline.core.context.policy import CompactionPolicy
    from nazar_statusline.core.context.turns import Boundary
    from nazar_statusline.core.figures import Rules
    from nazar_statusline.core.payload import Payload
    from nazar_statusline.core.quota.logins import Login
    from nazar_statusline.core.session import SessionState

_BOUNDARIES_REMEMBERED = _FORGOTTEN_REMEMBERED = 32


class Inputs:
    """A payload, and what was gathered for it. Whatever is not known keeps its default."""

    pid: str | None = None
    account: str | None = None
    branch: str | None = None
    logins: list[Login] = []
    policy: CompactionPolicy | None = None
    stated: StatedWindow | None = None
    is_headless = False
    transcript_size: int | None = None  # None if there is no transcript to read
    boundaries: list[Boundary] | None = None  # None if the transcript was not searched
    last_used_cache: Cache | None = None  # for the first payload of a resumed process
    heaviest_result: tuple[str, int] | None = None

    def __init__(self, payload: Payload, rules: Rules, now: float) -> None:
        self.payload = payload
        self.rules = rules
        self.now = now


class Outcome:
    """`weight` is that of the payload's quota, and `compaction` the trigger of one that was counted in this step."""

    def __init__(self, state: SessionState, process: Process, inputs: Inputs) -> None:
        self.state = state
        self.process = process
        self.inputs = inputs
        self.logins = inputs.logins
        self.weight = logins.REPEAT
        self.responded = False
        self.compaction: str | None = None
        self.spent = 0.0

    @property
    def is_worth_logging(self) -> bool:
        return bool(self.responded or self.compaction or self.spent or self.weight == logins.NEWS)

    def figures(self, of_latest_process: bool = False) -> Figures:
        shows_latest = of_latest_process or self.process.is_doubtful
        process = self.state.processes[0] if shows_latest else self.process
        inputs = self.inputs
        return Figures(inputs.payload, self.state, process, self.logins, inputs.rules, inputs.now)


def may_have_compacted(state: SessionState, sender: Process | None, payload: Payload) -> bool:
    """Whether this payload is worth a search of the transcript. While a context grows, none is."""
    if sender is None or sender.turns.tokens is None:
        return False
    if sender.turns.unexplained_drop or payload.tokens is None or payload.tokens < sender.turns.tokens:
        return True
    # An idle terminal must not take the compaction of another for its own.
    is_idle_beside_another = len(state.processes) > 1 and not sender.is_behind(payload)
    return payload.tokens == sender.turns.tokens and not is_idle_beside_another


def step(before: SessionState, inputs: Inputs) -> Outcome:
    payload, state = inputs.payload, before.copy()
    sender = sender_of(payload, inputs.pid, state.processes)
    if sender and sender.has_moved_past(payload):
        return Outcome(before, sender, inputs)
    if state.first_seen_at is None:
        state.first_seen_at, state.transcript_start = inputs.now, inputs.transcript_size or 0
        state.is_inherited = payload.tokens is not None
    state.account, state.branch = inputs.account or state.account, inputs.branch or state.branch

    process = sender.copy() if sender else _new_process(state, inputs)
    outcome = Outcome(state, process, inputs)
    process.pid, process.is_headless = inputs.pid or process.pid, inputs.is_headless
    if inputs.policy and inputs.policy.dump() != process.policy.dump():
        process.policy, process.stated = inputs.policy, StatedWindow()  # what was stated was for other settings
    process.stated = inputs.stated or process.stated
    process.model = payload.model or process.model
    is_opening = sender is None and _brings_only_the_past(state, process, payload)
    has_new_response = process.is_behind(payload)

    if inputs.boundaries is not None:
        _count_compactions(outcome, inputs.boundaries)
    _count_tokens(outcome, is_opening)
    _count_cost(outcome, is_opening)
    if is_opening:
        process.cache.take_opening(payload, inputs.last_used_cache)
    elif payload.tokens and (outcome.responded or has_new_response):
        process.cache.take_response(payload, process.turn)
    _share_quota(outcome, is_first=sender is None, has_new_response=has_new_response)
    process.remember(payload)
    if outcome.responded:
        process.is_doubtful = False
    is_active = outcome.is_worth_logging or (sender is None and not process.is_doubtful)
    _put_back(state, sender, process, in_front=is_active and not process.is_doubtful)
    return outcome


def with_stated_window(before: SessionState, shown: Process, stated: StatedWindow) -> SessionState:
    """All that the plugin adds for a process that has a status line, whose payloads count its turns and dollars."""
    state, process = before.copy(), shown.copy()
    process.stated = stated
    _put_back(state, shown, process, in_front=False)
    return state


def _new_process(state: SessionState, inputs: Inputs) -> Process:
    """It shows the same conversation, so it goes on from the turns and the window that are known."""
    process, payload = Process(), inputs.payload
    process.opening = frame_of(payload)
    if state.processes:
        latest = state.processes[0]
        process.turns, process.bounds, process.stated = latest.turns.copy(), latest.bounds.copy(), latest.stated
        process.turn, process.passed_point, process.policy = latest.turn, latest.passed_point, latest.policy
        process.quota, process.is_migrated, process.has_borrowed_quota = latest.quota, latest.is_migrated, True
        process.cache = latest.cache.copy()
        process.turns.unexplained_drop, process.transcript_size = None, inputs.transcript_size or 0
    could_have_sent_it = [other for other in state.processes if inputs.pid in (None, other.pid)]
    process.is_doubtful = any(other.is_ahead_of(payload) for other in could_have_sent_it)
    return process


def _brings_only_the_past(state: SessionState, process: Process, payload: Payload) -> bool:
    """Whether the first payload of a process holds only what it started with, as after a resume or a fork."""
    if process.is_doubtful or payload.prompt in state.forgotten:
        return True
    is_client_that_names_prompts = payload.timer is not None
    repeats_the_count = payload.tokens is not None and payload.tokens == process.turns.tokens
    return repeats_the_count or (payload.prompt is None and is_client_that_names_prompts)


def _count_compactions(outcome: Outcome, found: list[Boundary]) -> None:
    state, inputs, turns = outcome.state, outcome.inputs, outcome.process.turns
    state.transcript_start = inputs.transcript_size or 0
    tokens = inputs.payload.tokens
    falls_now = tokens is None or tokens < (turns.tokens or 0)
    for boundary in found[-_BOUNDARIES_REMEMBERED:]:
        if boundary.identity in state.boundaries:
            continue
        state.boundaries = [*state.boundaries, boundary.identity][-_BOUNDARIES_REMEMBERED:]
        was_inferred = bool(turns.unexplained_drop) and turns.mark == INFERRED
        if turns.unexplained_drop and tokens is not None:
            turns.drop_explained(boundary.trigger)
        elif falls_now or boundary.offset >= outcome.process.transcript_size:
            turns.compacted(boundary.trigger)
        if not was_inferred:
            state.compactions += 1
            outcome.compaction = boundary.trigger


def _count_tokens(outcome: Outcome, is_opening: bool) -> None:
    process, inputs = outcome.process, outcome.inputs
    payload, turns = inputs.payload, process.turns
    if payload.tokens is None:
        turns.no_count()
        return
    before = turns.tokens
    if is_opening and turns.gap == COMPACTED:  # that was another process's, and this one has a count
        turns.gap = turns.mark = None
    if payload.tokens == before:
        turns.same_count()
    elif is_opening:
        turns.new_count(payload.tokens, adds_point=True, infer_from=None)
    else:
        _take_new_count(outcome, payload.tokens)
    if turns.gap != COMPACTED:
        _follow_window(outcome, payload.tokens, before)


def _take_new_count(outcome: Outcome, tokens: int) -> None:
    state, process, inputs = outcome.state, outcome.process, outcome.inputs
    payload, turns = inputs.payload, process.turns
    fall = (turns.tokens or 0) - tokens
    infer_from = max(inputs.rules.compact_min, 1) if inputs.transcript_size is None else None
    is_compaction = turns.gap == COMPACTED or (infer_from is not None and fall >= infer_from)
    is_rewind = fall > 0 and not is_compaction and payload.timer is not None and payload.timer == process.timer
    starts_turn = not is_rewind and (payload.prompt is None or payload.prompt != process.turn_prompt)
    if starts_turn:
        state.turn += 1
        process.turn, process.turn_prompt = state.turn, payload.prompt
    if turns.new_count(tokens, adds_point=starts_turn or is_rewind, infer_from=infer_from):
        state.compactions += 1
        outcome.compaction = INFERRED
    if is_rewind:
        turns.unexplained_drop = None
    else:
        outcome.responded = process.has_responded = True
    if inputs.heaviest_result:
        turns.result_added(*inputs.heaviest_result)
    process.transcript_size = inputs.transcript_size or 0


def _follow_window(outcome: Outcome, tokens: int, tokens_before: int | None) -> None:
    process, inputs = outcome.process, outcome.inputs
    payload, bounds = inputs.payload, process.bounds
    # Until its first response, a resumed client gives a percentage of the full size.
    if process.has_responded or not bounds.is_for(payload.model_id, payload.size):
        bounds.add(tokens, payload.percent, payload.size, payload.model_id)
        process.percent = payload.percent
    else:
        process.percent = None
    if outcome.responded and tokens_before and tokens > tokens_before:
        point = compaction_point(process, inputs.rules)
        if point is not None and tokens_before >= point:  # this response should have come after a compaction
            process.passed_point = point


def _count_cost(outcome: Outcome, is_opening: bool) -> None:
    state, process, total = outcome.state, outcome.process, outcome.inputs.payload.cost
    if total is None:
        return
    if process.cost is not None:
        counted = process.cost
    elif is_opening:
        counted = total
    else:  # its first payload was missed, and it may have started with the total of an earlier process
        counted = max((other.cost for other in state.processes if other.cost and other.cost <= total), default=0)
    outcome.spent = max(0, total - counted)
    process.cost = max(total, counted)
    state.spent = round((state.spent or 0) + outcome.spent, 9)


def _share_quota(outcome: Outcome, is_first: bool, has_new_response: bool) -> None:
    process, inputs = outcome.process, outcome.inputs
    offered = inputs.payload.quota
    if not offered:
        return
    figures = {window.name: {"used_percentage": window.percent, "resets_at": window.resets_at} for window in offered}
    # A window that has reset is dropped from the payload, which says nothing new of the others.
    has_changed = any(process.quota.get(name) != figure for name, figure in figures.items())
    if is_first or (process.is_migrated and not has_new_response):
        outcome.weight = logins.FIRST
    elif has_changed or process.has_borrowed_quota or has_new_response or outcome.responded:
        outcome.weight = logins.NEWS
    has_succeeded = has_new_response or (outcome.responded and inputs.payload.timer is None)
    # A response's quota can arrive before the response has ended, and then it was not yet used up when that began.
    if has_succeeded and not (process.unanswered and process.unanswered == inputs.payload.prompt):
        offered = logins.marked_if_on_credits(inputs.logins, offered, inputs.now)
    if has_changed or has_succeeded:
        process.unanswered = None if has_succeeded or is_first else inputs.payload.prompt
    process.quota, process.is_migrated, process.has_borrowed_quota = dict(figures), False, False
    outcome.logins = logins.offer(inputs.logins, offered, outcome.weight, inputs.now)


def _put_back(state: SessionState, old: Process | None, new: Process, in_front: bool) -> None:
    others = [process for process in state.processes if process is not old]
    if in_front or not others:
        processes = [new, *others]
    elif old:
        processes = [new if process is old else process for process in state.processes]
    else:
        processes = [others[0], new, *others[1:]]
    state.processes = processes[:MOST_PROCESSES]
    for dropped in processes[MOST_PROCESSES:]:
        state.forgotten = [*state.forgotten, *dropped.prompts[-1:]][-_FORGOTTEN_REMEMBERED:]
