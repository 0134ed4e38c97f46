"""The answers of git and of the user's commands: from the cache, or asked for side by side."""

from __future__ import annotations

import time

from nazar_statusline.core.stored import Stored, is_number, is_table, is_whole, maybe_string, optional, strings
from nazar_statusline.line.facts import Answer
from nazar_statusline.store.error_log import Logged, log
from nazar_statusline.store.segment_cache import SegmentCache
from nazar_statusline.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from nazar_statusline.line.cell import Entry
    from nazar_statusline.store.home import Home
    from nazar_statusline.system.children.job import Job
    from nazar_statusline.workspace.probes import Reader

    Asked = tuple[Job, Reader]
    Ask = Callable[[float], Asked | str]  # given the seconds that it may take; a text says why it cannot be run

USUAL_EVERY = 5
USUAL_TIMEOUT = 0.75
GIT_FAILED = "git failed"
_LONGEST_PAUSE = 300
_HINTS_REMEMBERED = 32


class _Cached(Stored):
    FIELDS = {
        "value": optional(is_table),
        "asked_at": is_number,
        "version": maybe_string,
        "hints": strings,
        "timeouts": is_whole,
        "failures": is_whole,
    }

    value: dict[str, object] | None = None
    asked_at: float = 0
    version: str | None = None
    hints: list[str] = []
    timeouts = failures = 0  # in a row; only git's failures count


class Probe:
    """A change of `version`, or a `hint` not seen before, says that the answer is old before its time."""

    cache: SegmentCache

    def __init__(self, key: str, entry: Entry, ask: Ask, version: str | None = None, hint: str | None = None) -> None:
        self.key = key
        if entry.name != "command":
            self.name = entry.name
        else:
            self.name = f"command `{entry.argument[:80]}`"
        self.every = USUAL_EVERY if entry.every is None else entry.every
        self.timeout = entry.timeout or USUAL_TIMEOUT
        self.ask = ask
        self.version = version
        self.hint = hint
        self.cached = _Cached()

    def is_due(self, now: float) -> bool:
        cached = self.cached
        age = now - cached.asked_at
        has_failed = cached.failures and cached.version == self.version
        setbacks = cached.timeouts
        if has_failed and not setbacks:
            setbacks = cached.failures + 2  # a failure seldom mends by itself
        if setbacks:  # each one doubles the pause
            return not 0 <= age < min(_LONGEST_PAUSE, max(self.every, USUAL_EVERY) * 2 ** min(setbacks, 8))
        has_news = cached.version != self.version or (self.hint is not None and self.hint not in cached.hints)
        return has_news or not 0 <= age < self.every

    def answer(self) -> Answer:
        return Answer(self.cached.value, is_stale=self.cached.timeouts > 0)


def settle(home: Home, probes: list[Probe], may_ask: bool) -> None:
    """Give each probe its answer. While another render is asking one, its last answer has to do."""
    if not _due(home, probes) or not may_ask:
        return
    with files.Lock(home.results) as lock:
        # The other render may have finished since we looked.
        due = _due(home, [probe for probe in _due(home, probes) if lock.take(probe.key)])
        if not due:
            return
        from nazar_statusline.system.children import run_all

        asked = [probe.ask(probe.timeout) for probe in due]
        if jobs := [one[0] for one in asked if not isinstance(one, str)]:
            run_all(jobs)
        for probe, one in zip(due, asked, strict=True):
            _keep(home, probe, one)


def _due(home: Home, probes: list[Probe]) -> list[Probe]:
    for probe in probes:
        probe.cache = SegmentCache(home, "answer", probe.key)
        probe.cached = _Cached().restore(probe.cache.saved)
    return [probe for probe in probes if probe.is_due(time.time())]


def _keep(home: Home, probe: Probe, asked: Asked | str) -> None:
    from nazar_statusline.workspace.probes import read_failure

    cached = probe.cached
    if isinstance(asked, str):
        _note_gits_failure(home, cached, asked)
    elif asked[0].exit_code is None:
        cached.timeouts += 1
        log(home, f"segment {probe.name}", f"it had not finished after {probe.timeout:g} s; see `timeout`")
    else:
        job, read = asked
        cached.value = read(job.output) if job.exit_code == 0 else None
        cached.timeouts = 0
        if job.exit_code == 0:
            cached.failures = 0
        elif probe.name.startswith("command"):
            log(home, f"segment {probe.name}", f"it failed with exit code {job.exit_code}")
        else:
            _note_gits_failure(home, cached, read_failure(job.output) or f"exit code {job.exit_code}")
    cached.asked_at = time.time()
    cached.version = probe.version
    if probe.hint and probe.hint not in cached.hints:
        cached.hints = [*cached.hints, probe.hint][-_HINTS_REMEMBERED:]
    with Logged(home, "cache"):  # on a full disk the answer is still shown
        probe.cache.save(cached.dump())


def _note_gits_failure(home: Home, cached: _Cached, reason: str) -> None:
    cached.value = None
    cached.failures = cached.failures + 1
    if cached.failures == 1:
        log(home, GIT_FAILED, reason)
