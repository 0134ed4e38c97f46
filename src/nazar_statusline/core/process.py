"""One running client that shows a session, and which of them a payload comes from."""

from __future__ import annotations

from nazar_statusline.core.context.cache import Cache
from nazar_statusline.core.context.policy import CompactionPolicy, StatedWindow
from nazar_statusline.core.context.turns import Turns
from nazar_statusline.core.context.window import WindowBounds
from nazar_statusline.core.stored import (
    Stored,
    is_flag,
    is_table,
    is_whole,
    maybe_number,
    maybe_string,
    maybe_whole,
    strings,
)
from nazar_statusline.core.values import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.payload import Payload
    from nazar_statusline.core.quota import QuotaWindow

_PROMPTS_REMEMBERED = 8
_FINGERPRINTS_REMEMBERED = 8


class Progress(Stored):
    """How far a process has come. Its totals only rise, so they put its payloads in order without a clock."""

    FIELDS = {
        "first_fingerprint": maybe_string,
        "api_duration_ms": maybe_number,
        "uptime_ms": maybe_number,
        "cost": maybe_number,
        "prompts": strings,
        "fingerprints": strings,
    }
    SAVED_AS = {
        "first_fingerprint": "opening",
        "api_duration_ms": "timer",
        "uptime_ms": "uptime",
        "fingerprints": "frames",
    }

    first_fingerprint: str | None = None  # of its first payload
    api_duration_ms: float | None = None
    uptime_ms: float | None = None
    cost: float | None = None
    prompts: list[str] = []  # the latest last
    fingerprints: list[str] = []  # of the payloads since the last response

    def is_ahead_of(self, payload: Payload) -> bool:
        """Return whether the process has had a response that the payload does not know of."""
        if self.api_duration_ms is not None and payload.api_duration_ms is not None:
            return self.api_duration_ms > payload.api_duration_ms
        if self.cost is not None and payload.cost is not None:
            return self.cost > payload.cost
        return False

    def is_behind(self, payload: Payload) -> bool:
        """Return whether the payload brings a new response."""
        if self.api_duration_ms is None or payload.api_duration_ms is None:
            return False
        return self.api_duration_ms < payload.api_duration_ms

    def is_new_prompt(self, payload: Payload) -> bool:
        return payload.prompt is not None and payload.prompt not in self.prompts

    def has_moved_past(self, payload: Payload) -> bool:
        """Return whether this payload of its own is older than one that was already taken."""
        if self.is_ahead_of(payload):
            return True
        if self.is_behind(payload):
            return False
        if payload.prompt in self.prompts[:-1]:
            return True
        if payload.api_duration_ms is None:
            return False
        if self.uptime_ms is not None and payload.uptime_ms is not None and payload.uptime_ms < self.uptime_ms:
            return True
        return not self.is_new_prompt(payload) and fingerprint_of(payload) in self.fingerprints[:-1]

    def remember(self, payload: Payload) -> None:
        """Note what puts later payloads in order. A redraw notes nothing, so that it writes nothing."""
        if payload.prompt and payload.prompt not in self.prompts[-1:]:
            self.prompts = [*self.prompts, payload.prompt][-_PROMPTS_REMEMBERED:]
        if payload.api_duration_ms is None:
            return
        if payload.api_duration_ms != self.api_duration_ms:
            self.api_duration_ms = payload.api_duration_ms
            self.uptime_ms = payload.uptime_ms
            self.fingerprints = []
        fingerprint = fingerprint_of(payload)
        if payload.tokens is not None and fingerprint not in self.fingerprints[-1:]:
            earlier = [other for other in self.fingerprints if other != fingerprint]
            self.fingerprints = [*earlier, fingerprint][-_FINGERPRINTS_REMEMBERED:]
            self.uptime_ms = payload.uptime_ms


class ReportedQuota(Stored):
    """The quota as a process last reported it, which tells a new reading from a repeated one."""

    FIELDS = {
        "rate_limits": is_table,
        "unanswered_prompt": maybe_string,
        "is_migrated": is_flag,
        "is_borrowed": is_flag,
    }
    SAVED_AS = {"rate_limits": "quota", "unanswered_prompt": "unanswered", "is_borrowed": "has_borrowed_quota"}

    rate_limits: dict[str, object] = {}  # in the form of a payload's
    unanswered_prompt: str | None = None  # the quota moved during it, before any response had ended
    is_migrated = False  # it has reported a quota, but the older format did not keep which
    is_borrowed = False  # until it reports one, it shows that of the process before it

    def differs_from(self, windows: list[QuotaWindow]) -> bool:
        """Return whether any of these has moved. One that has reset is dropped, which says nothing of the others."""
        return any(self.rate_limits.get(window.name) != _as_reported(window) for window in windows)

    def take(self, windows: list[QuotaWindow]) -> None:
        self.rate_limits = {window.name: _as_reported(window) for window in windows}
        self.is_migrated = False
        self.is_borrowed = False


def _as_reported(window: QuotaWindow) -> object:
    return {"used_percentage": window.percent, "resets_at": window.resets_at}


class Process(Stored):
    FIELDS = {
        "pid": maybe_string,
        "turn_prompt": maybe_string,
        "turn": is_whole,
        "model": maybe_string,
        "percent": maybe_number,
        "has_responded": is_flag,
        "is_doubtful": is_flag,
        "is_headless": is_flag,
        "transcript_size": is_whole,
        "passed_point": maybe_whole,
    }
    PARTS = ("turns", "bounds", "policy", "stated", "cache")
    INLINE_PARTS = ("progress", "quota")

    pid: str | None = None
    turn_prompt: str | None = None  # the prompt of its latest turn, which a slash command does not change
    turn = 0
    model: str | None = None
    percent: float | None = None
    has_responded = False
    is_doubtful = False  # its one payload may as well have been a late one of another process
    is_headless = False  # only the plugin has reported it
    transcript_size = 0  # when its count arrived
    passed_point: int | None = None  # where it should have compacted, and did not

    def __init__(self) -> None:
        self.progress = Progress()
        self.quota = ReportedQuota()
        self.turns = Turns()
        self.bounds = WindowBounds()
        self.policy = CompactionPolicy()
        self.stated = StatedWindow()
        self.cache = Cache()

    def carry_on_from(self, earlier: Process) -> None:
        """Start with what another process knows of the same conversation."""
        self.turn = earlier.turn
        self.turns = earlier.turns.copy()
        self.turns.unexplained_drop = None
        self.bounds = earlier.bounds.copy()
        self.policy = earlier.policy
        self.stated = earlier.stated
        self.passed_point = earlier.passed_point
        self.cache = earlier.cache.copy()
        self.quota.rate_limits = earlier.quota.rate_limits
        self.quota.is_migrated = earlier.quota.is_migrated
        self.quota.is_borrowed = True


def fingerprint_of(payload: Payload) -> str:
    """Return a digest of what can change between two payloads of one prompt."""
    quota = [(window.percent, window.resets_at) for window in payload.quota]
    return digest(repr((payload.api_duration_ms, payload.tokens, quota)))


def sender_of(payload: Payload, pid: str | None, processes: list[Process]) -> Process | None:
    """Return the known process that sent this payload, or None if a new one did. The most recent come first.

    `CLAUDE_PID` narrows the choice but does not settle it: a container gives every client the same id.
    """
    with_this_pid = [process for process in processes if not pid or process.pid == pid]
    candidates = with_this_pid or [process for process in processes if process.pid is None]
    if _is_first_of_a_process(payload, processes):
        return _that_began_with(payload, candidates)
    for process in candidates:
        if payload.prompt in process.progress.prompts:
            return process
    not_ahead = [process for process in candidates if not process.progress.is_ahead_of(payload)]
    if not_ahead:
        return max(not_ahead, key=_totals)
    if pid and with_this_pid and payload.prompt:
        return with_this_pid[0]
    return None


def _totals(process: Process) -> tuple[float, float]:
    return process.progress.api_duration_ms or 0, process.progress.cost or 0


def _is_first_of_a_process(payload: Payload, processes: list[Process]) -> bool:
    """Return whether the payload has no prompt, though it comes from a client that names its prompts."""
    if payload.prompt is not None or payload.api_duration_ms is None:
        return False
    return any(process.progress.prompts for process in processes)


def _that_began_with(payload: Payload, candidates: list[Process]) -> Process | None:
    """Return the process whose first payload this repeats."""
    fingerprint = fingerprint_of(payload)
    for process in candidates:
        if process.progress.first_fingerprint == fingerprint:
            return process
    is_empty = not payload.api_duration_ms and payload.tokens is None
    for process in candidates:
        progress = process.progress
        if not progress.prompts and progress.api_duration_ms == payload.api_duration_ms:
            return process
        if is_empty and progress.is_ahead_of(payload):
            return process
    return None
