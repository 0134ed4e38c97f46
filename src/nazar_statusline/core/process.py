"""One running client that shows a session, and which of them a payload comes from.

A process's totals only rise, so they put its payloads in order without a clock.
"""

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

_PROMPTS_REMEMBERED = _FRAMES_REMEMBERED = 8


class Process(Stored):
    FIELDS = {
        "pid": maybe_string,
        "opening": maybe_string,
        "timer": maybe_number,
        "uptime": maybe_number,
        "cost": maybe_number,
        "prompts": strings,
        "turn_prompt": maybe_string,
        "turn": is_whole,
        "frames": strings,
        "quota": is_table,
        "unanswered": maybe_string,
        "model": maybe_string,
        "percent": maybe_number,
        "has_responded": is_flag,
        "is_doubtful": is_flag,
        "is_headless": is_flag,
        "is_migrated": is_flag,
        "has_borrowed_quota": is_flag,
        "transcript_size": is_whole,
        "passed_point": maybe_whole,
    }
    PARTS = ("turns", "bounds", "policy", "stated", "cache")

    pid: str | None = None
    opening: str | None = None  # its first frame
    timer: float | None = None
    uptime: float | None = None
    cost: float | None = None
    prompts: list[str] = []  # the latest last
    turn_prompt: str | None = None  # the prompt of its latest turn, which a slash command does not change
    turn = 0
    frames: list[str] = []  # those sent since the timer last moved
    quota: dict[str, object] = {}  # as it last reported it, in the form of a payload's `rate_limits`
    unanswered: str | None = None  # the prompt during which its quota moved before any response had ended
    model: str | None = None
    percent: float | None = None
    has_responded = False
    is_doubtful = False  # its one payload may as well have been a late one of another process
    is_headless = False  # only the plugin has reported it
    is_migrated = False  # it has reported a quota, but the older format did not keep which
    has_borrowed_quota = False  # until it reports one, it shows that of the process before it
    transcript_size = 0  # when its count arrived
    passed_point: int | None = None  # where it should have compacted, and did not

    def __init__(self) -> None:
        self.turns = Turns()
        self.bounds = WindowBounds()
        self.policy = CompactionPolicy()
        self.stated = StatedWindow()
        self.cache = Cache()

    def is_ahead_of(self, payload: Payload) -> bool:
        if self.timer is not None and payload.timer is not None:
            return self.timer > payload.timer
        return self.cost is not None and payload.cost is not None and self.cost > payload.cost

    def is_behind(self, payload: Payload) -> bool:
        return self.timer is not None and payload.timer is not None and self.timer < payload.timer

    def has_moved_past(self, payload: Payload) -> bool:
        """Whether this payload of its own is older than one that was already taken."""
        if self.is_ahead_of(payload):
            return True
        if self.is_behind(payload):
            return False
        if payload.prompt in self.prompts[:-1]:
            return True
        if payload.timer is None:
            return False
        is_earlier = self.uptime is not None and payload.uptime is not None and payload.uptime < self.uptime
        is_new_prompt = payload.prompt is not None and payload.prompt not in self.prompts
        return is_earlier or (not is_new_prompt and frame_of(payload) in self.frames[:-1])

    def remember(self, payload: Payload) -> None:
        """Note what orders later payloads. A redraw notes nothing, so that it writes nothing."""
        frame, is_new_prompt = frame_of(payload), payload.prompt not in self.prompts[-1:]
        if payload.prompt and is_new_prompt:
            self.prompts = [*self.prompts, payload.prompt][-_PROMPTS_REMEMBERED:]
        if payload.timer is None:
            return
        if payload.timer != self.timer:
            self.frames, self.timer, self.uptime = [], payload.timer, payload.uptime
        if payload.tokens is not None and frame not in self.frames[-1:]:
            earlier = [other for other in self.frames if other != frame]
            self.frames, self.uptime = [*earlier, frame][-_FRAMES_REMEMBERED:], payload.uptime


def frame_of(payload: Payload) -> str:
    quota = [(window.percent, window.resets_at) for window in payload.quota]
    return digest(repr((payload.timer, payload.tokens, quota)))


def sender_of(payload: Payload, pid: str | None, processes: list[Process]) -> Process | None:
    """The known process that sent this payload, or None if a new one did. The most recent come first.

    `CLAUDE_PID` narrows the choice but does not settle it: a container gives every client the same id.
    """
    own = [process for process in processes if process.pid == pid] if pid else processes
    candidates = own or [process for process in processes if process.pid is None]
    if payload.prompt is None and payload.timer is not None and any(process.prompts for process in processes):
        return _opener(payload, candidates)
    for process in candidates:
        if payload.prompt in process.prompts:
            return process
    reachable = [process for process in candidates if not process.is_ahead_of(payload)]
    if reachable:
        return max(reachable, key=lambda process: (process.timer or 0, process.cost or 0))
    return own[0] if pid and own and payload.prompt else None


def _opener(payload: Payload, candidates: list[Process]) -> Process | None:
    """Where a client names its prompts, a payload without one is the first of a process."""
    frame = frame_of(payload)
    for process in candidates:
        if process.opening == frame:
            return process
    for process in candidates:
        is_unchanged = not process.prompts and process.timer == payload.timer
        is_empty_start = not payload.timer and payload.tokens is None and process.is_ahead_of(payload)
        if is_unchanged or is_empty_start:
            return process
    return None
