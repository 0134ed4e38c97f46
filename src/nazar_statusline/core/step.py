"""The one step from a session's state and a payload to its new state and its figures.

A render, a reader, the plugin, the preview and the demos all take it. It changes nothing that it is given, and taking
it twice with the same payload is the same as taking it once.
"""

from __future__ import annotations

from nazar_statusline.core.context.policy import StatedWindow
from nazar_statusline.core.context.turns import COMPACTED, INFERRED
from nazar_statusline.core.figures import Figures, compaction_point
from nazar_statusline.core.process import Process, fingerprint_of, sender_of
from nazar_statusline.core.quota import logins
from nazar_statusline.core.session import MOST_PROCESSES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from nazar_statusline.core.context.cache import Cache
    from nazar_statusline.core.context.policy import CompactionPolicy
    from nazar_statusline.core.context.turns import Boundary
    from nazar_statusline.core.figures import Rules
    from nazar_statusline.core.payload import Payload
    from nazar_statusline.core.quota.logins import Login
    from nazar_statusline.core.session import SessionState

_BOUNDARIES_REMEMBERED = 32
_FORGOTTEN_REMEMBERED = 32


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
    heard_at: float | None = None  # for a process's first payload: when the response came that brought its quota
    heaviest_result: tuple[str, int] | None = None

    def __init__(self, payload: Payload, rules: Rules, now: float) -> None:
        self.payload = payload
        self.rules = rules
        self.now = now


class Outcome:
    """The state after a step, with the process that sent the payload, and what was new in it."""

    def __init__(self, state: SessionState, process: Process, inputs: Inputs) -> None:
        self.state = state
        self.process = process
        self.inputs = inputs
        self.logins = inputs.logins
        self.quota_novelty = logins.REPEAT
        self.responded = False
        self.compaction: str | None = None  # the trigger of one that this step counted
        self.spent = 0.0
        self.is_new_process = False

    @property
    def has_news(self) -> bool:
        return bool(self.responded or self.compaction or self.spent or self.quota_novelty == logins.NEWS)

    @property
    def is_worth_logging(self) -> bool:
        """Whether to log it. A resume is logged too, so that the next total is not taken for earlier responses'."""
        return self.has_news or (self.is_new_process and self.inputs.payload.tokens is not None)

    def figures(self, of_latest_process: bool = False) -> Figures:
        process = self.process
        if of_latest_process or process.is_doubtful:
            process = self.state.processes[0]
        inputs = self.inputs
        return Figures(inputs.payload, self.state, process, self.logins, inputs.rules, inputs.now)


def step(before: SessionState, inputs: Inputs) -> Outcome:
    """Take one payload into a copy of the state. It is one of five cases, each with its `_take_` function."""
    payload = inputs.payload
    state = before.copy()
    sender = sender_of(payload, inputs.pid, state.processes)
    if sender and sender.progress.has_moved_past(payload):
        return _take_late_payload(before, sender, inputs)

    process = sender.copy() if sender else _new_process(state, inputs)
    outcome = Outcome(state, process, inputs)
    outcome.is_new_process = sender is None
    _note_surroundings(outcome)
    take = _case_of(outcome)
    _count_compactions(outcome)
    take(outcome)
    _finish(outcome, sender)
    return outcome


def _case_of(outcome: Outcome) -> Callable[[Outcome], None]:
    if outcome.is_new_process:
        return _take_opening if _brings_only_the_past(outcome) else _take_work_under_way
    if outcome.process.progress.is_behind(outcome.inputs.payload):
        return _take_response
    return _take_redraw


def _take_late_payload(before: SessionState, sender: Process, inputs: Inputs) -> Outcome:
    """Take one that arrives after a newer one. It changes nothing."""
    return Outcome(before, sender, inputs)


def _take_opening(outcome: Outcome) -> None:
    """Take what a process starts with: nothing, or the past of a resume or a fork. None of it is new work."""
    inputs = outcome.inputs
    _count_opening_tokens(outcome)
    _count_cost(outcome, counted=inputs.payload.cost)
    outcome.process.cache.take_opening(inputs.payload, inputs.last_used_cache)
    _hear_quota(outcome, logins.FIRST, has_succeeded=False)


def _take_work_under_way(outcome: Outcome) -> None:
    """Take the first that we see of a process whose opening was missed, as when it was cancelled."""
    _count_tokens(outcome)
    _count_cost(outcome, counted=_total_begun_with(outcome))
    _follow_cache(outcome, has_a_response=outcome.responded)
    _hear_quota(outcome, logins.FIRST, has_succeeded=_is_told_only_by_its_count(outcome))


def _take_response(outcome: Outcome) -> None:
    """Take one whose timer says that a response has ended."""
    outcome.state.active_at = outcome.inputs.now
    _count_tokens(outcome)
    _count_cost(outcome, counted=_total_so_far(outcome))
    _follow_cache(outcome, has_a_response=True)
    _hear_quota(outcome, logins.NEWS, has_succeeded=True)


def _take_redraw(outcome: Outcome) -> None:
    """Take one whose timer stands still. Its count or its quota may have moved all the same.

    So it is after a rewind or a refusal, in the middle of a response, and with a client that has no timer.
    """
    _count_tokens(outcome)
    _count_cost(outcome, counted=_total_so_far(outcome))
    _follow_cache(outcome, has_a_response=outcome.responded)
    reported = outcome.process.quota
    novelty = logins.REPEAT
    if reported.is_migrated:
        novelty = logins.FIRST
    elif outcome.responded or reported.is_borrowed or reported.differs_from(outcome.inputs.payload.quota):
        novelty = logins.NEWS
    _hear_quota(outcome, novelty, has_succeeded=_is_told_only_by_its_count(outcome))


def _finish(outcome: Outcome, sender: Process | None) -> None:
    state = outcome.state
    process = outcome.process
    payload = outcome.inputs.payload
    is_active = outcome.has_news or outcome.is_new_process
    if is_active or process.progress.is_new_prompt(payload) or state.active_at is None:
        state.active_at = outcome.inputs.now
    process.progress.remember(payload)
    if outcome.responded:
        process.is_doubtful = False
    _put_back(state, sender, process, in_front=is_active and not process.is_doubtful)


def may_have_compacted(state: SessionState, sender: Process | None, payload: Payload) -> bool:
    """Return whether this payload is worth a search of the transcript. While a context grows, none is."""
    if sender is None or sender.turns.tokens is None:
        return False
    if sender.turns.unexplained_drop or payload.tokens is None or payload.tokens < sender.turns.tokens:
        return True
    # An idle terminal must not take the compaction of another for its own.
    is_idle_beside_another = len(state.processes) > 1 and not sender.progress.is_behind(payload)
    return payload.tokens == sender.turns.tokens and not is_idle_beside_another


def with_stated_window(before: SessionState, shown: Process, stated: StatedWindow) -> SessionState:
    """Return the state with the window that the plugin has stated. The status line counts everything else."""
    state = before.copy()
    process = shown.copy()
    process.stated = stated
    _put_back(state, shown, process, in_front=False)
    return state


def _new_process(state: SessionState, inputs: Inputs) -> Process:
    process = Process()
    process.progress.first_fingerprint = fingerprint_of(inputs.payload)
    if state.processes:
        process.carry_on_from(state.processes[0])
        process.transcript_size = inputs.transcript_size or 0
    could_have_sent_it = [other for other in state.processes if inputs.pid in (None, other.pid)]
    process.is_doubtful = any(other.progress.is_ahead_of(inputs.payload) for other in could_have_sent_it)
    return process


def _note_surroundings(outcome: Outcome) -> None:
    """Keep what was gathered about the session and the process. What is not known this time stays as it was."""
    state = outcome.state
    process = outcome.process
    inputs = outcome.inputs
    if state.first_seen_at is None:
        state.first_seen_at = inputs.now
        state.transcript_start = inputs.transcript_size or 0
        state.is_inherited = inputs.payload.tokens is not None
    state.account = inputs.account or state.account
    state.branch = inputs.branch or state.branch
    process.pid = inputs.pid or process.pid
    process.is_headless = inputs.is_headless
    process.model = inputs.payload.model or process.model
    if inputs.policy and inputs.policy.dump() != process.policy.dump():
        process.policy = inputs.policy
        process.stated = StatedWindow()  # what was stated was for other settings
    process.stated = inputs.stated or process.stated


def _brings_only_the_past(outcome: Outcome) -> bool:
    """Return whether the first payload of a process holds only what it started with, as after a resume or a fork."""
    payload = outcome.inputs.payload
    if outcome.process.is_doubtful or payload.prompt in outcome.state.forgotten:
        return True
    if payload.tokens is not None and payload.tokens == outcome.process.turns.tokens:
        return True
    is_client_that_names_prompts = payload.api_duration_ms is not None
    return payload.prompt is None and is_client_that_names_prompts


def _count_compactions(outcome: Outcome) -> None:
    """Count those that the transcript has newly recorded, if it was searched."""
    state = outcome.state
    inputs = outcome.inputs
    if inputs.boundaries is None:
        return
    state.transcript_start = inputs.transcript_size or 0
    turns = outcome.process.turns
    tokens = inputs.payload.tokens
    falls_now = tokens is None or tokens < (turns.tokens or 0)
    for boundary in inputs.boundaries[-_BOUNDARIES_REMEMBERED:]:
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


def _count_opening_tokens(outcome: Outcome) -> None:
    turns = outcome.process.turns
    tokens = outcome.inputs.payload.tokens
    if tokens is None:
        turns.no_count()
        return
    tokens_before = turns.tokens
    if turns.gap == COMPACTED:  # that was another process's, and this one has a count
        turns.gap = None
        turns.mark = None
    if tokens == tokens_before:
        turns.same_count()
    else:
        turns.new_count(tokens, adds_point=True, infer_from=None)
    _follow_window(outcome, tokens, tokens_before)


def _count_tokens(outcome: Outcome) -> None:
    turns = outcome.process.turns
    tokens = outcome.inputs.payload.tokens
    if tokens is None:
        turns.no_count()
        return
    tokens_before = turns.tokens
    if tokens == tokens_before:
        turns.same_count()
    else:
        _count_a_change(outcome, tokens)
    if turns.gap != COMPACTED:
        _follow_window(outcome, tokens, tokens_before)


def _count_a_change(outcome: Outcome, tokens: int) -> None:
    """Take a count that has changed: by a response, which may begin a turn, or by a rewind."""
    process = outcome.process
    inputs = outcome.inputs
    infer_from = _smallest_fall_of_a_compaction(inputs)
    is_rewind = _is_rewind(process, inputs.payload, tokens, infer_from)
    prompt = inputs.payload.prompt
    starts_turn = not is_rewind and (prompt is None or prompt != process.turn_prompt)
    if starts_turn:
        outcome.state.turn += 1
        process.turn = outcome.state.turn
        process.turn_prompt = prompt
    is_compaction_inferred = process.turns.new_count(tokens, adds_point=starts_turn or is_rewind, infer_from=infer_from)
    if is_compaction_inferred:
        outcome.state.compactions += 1
        outcome.compaction = INFERRED
    if is_rewind:
        process.turns.unexplained_drop = None
    else:
        outcome.responded = True
        process.has_responded = True
    if inputs.heaviest_result:
        process.turns.result_added(*inputs.heaviest_result)
    process.transcript_size = inputs.transcript_size or 0


def _smallest_fall_of_a_compaction(inputs: Inputs) -> int | None:
    """Return the fall from which one is inferred, or None if there is a transcript, which records them."""
    if inputs.transcript_size is not None:
        return None
    return max(inputs.rules.compact_min, 1)


def _is_rewind(process: Process, payload: Payload, tokens: int, infer_from: int | None) -> bool:
    """Return whether the count has fallen with neither a compaction nor a response."""
    fall = (process.turns.tokens or 0) - tokens
    is_compaction = process.turns.gap == COMPACTED or (infer_from is not None and fall >= infer_from)
    if fall <= 0 or is_compaction or payload.api_duration_ms is None:
        return False
    return payload.api_duration_ms == process.progress.api_duration_ms


def _follow_window(outcome: Outcome, tokens: int, tokens_before: int | None) -> None:
    """Narrow down the size of the context window, and notice when a compaction that was due has not come."""
    process = outcome.process
    payload = outcome.inputs.payload
    # Until its first response, a resumed client gives a percentage of the full size.
    if process.has_responded or not process.bounds.is_for(payload.model_id, payload.size):
        process.bounds.add(tokens, payload.percent, payload.size, payload.model_id)
        process.percent = payload.percent
    else:
        process.percent = None
    if outcome.responded and tokens_before and tokens > tokens_before:
        point = compaction_point(process, outcome.inputs.rules)
        if point is not None and tokens_before >= point:
            process.passed_point = point


def _follow_cache(outcome: Outcome, has_a_response: bool) -> None:
    payload = outcome.inputs.payload
    if has_a_response and payload.tokens:
        outcome.process.cache.take_response(payload, outcome.process.turn)


def _total_so_far(outcome: Outcome) -> float:
    counted = outcome.process.progress.cost
    return _total_begun_with(outcome) if counted is None else counted


def _total_begun_with(outcome: Outcome) -> float:
    """Return the highest total of another process from which this one can have gone on."""
    totals = (other.progress.cost or 0 for other in outcome.state.processes)
    return max((total for total in totals if total <= (outcome.inputs.payload.cost or 0)), default=0)


def _count_cost(outcome: Outcome, counted: float | None) -> None:
    """Take the payload's total, of which so much is `counted` already."""
    total = outcome.inputs.payload.cost
    if total is None or counted is None:
        return
    outcome.spent = max(0, total - counted)
    outcome.process.progress.cost = max(total, counted)
    outcome.state.spent = round((outcome.state.spent or 0) + outcome.spent, 9)


def _is_told_only_by_its_count(outcome: Outcome) -> bool:
    """Return whether a response has come from a client that has no timer."""
    return outcome.responded and outcome.inputs.payload.api_duration_ms is None


def _hear_quota(outcome: Outcome, novelty: str, has_succeeded: bool) -> None:
    """Offer the payload's quota to the account's logins, saying how new it is."""
    inputs = outcome.inputs
    prompt = inputs.payload.prompt
    offered = inputs.payload.quota
    if not offered:
        return
    reported = outcome.process.quota
    has_moved = reported.differs_from(offered)
    # A response's quota can arrive before the response has ended, and then it was not yet used up when that began.
    came_before_the_response = prompt is not None and reported.unanswered_prompt == prompt
    reported.take(offered)
    if has_succeeded or (has_moved and outcome.is_new_process):
        reported.unanswered_prompt = None
    elif has_moved:
        reported.unanswered_prompt = prompt
    if has_succeeded and not came_before_the_response:
        offered = logins.marked_if_on_credits(inputs.logins, offered, inputs.now)
    outcome.quota_novelty = novelty
    outcome.logins = logins.offer(inputs.logins, offered, novelty, inputs.now, inputs.heard_at)


def _put_back(state: SessionState, old: Process | None, new: Process, in_front: bool) -> None:
    """Put a process into the state in place of its old self. If there are too many, the least recent is forgotten."""
    processes = list(state.processes)
    place = 1  # a new one that is not in front comes second
    if old:
        place = processes.index(old)
        del processes[place]
    if in_front:
        place = 0
    processes.insert(place, new)
    state.processes = processes[:MOST_PROCESSES]
    for dropped in processes[MOST_PROCESSES:]:
        state.forgotten = [*state.forgotten, *dropped.progress.prompts[-1:]][-_FORGOTTEN_REMEMBERED:]
