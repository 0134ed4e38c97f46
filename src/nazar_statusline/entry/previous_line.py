"""Running the previous command for a line that shows beside ours, so that neither its failure nor a hang costs ours."""

from __future__ import annotations

import time

from nazar_statusline.client import shells
from nazar_statusline.core.values import number, string
from nazar_statusline.store.error_log import Logged, log
from nazar_statusline.store.segment_cache import SegmentCache
from nazar_statusline.system.children import run_all
from nazar_statusline.system.children.job import Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home

_TIMEOUT_SECONDS = 4
_REST_SECONDS = 30


def previous_line(home: Home, command: str, payload: bytes, variables: dict[str, str], session_id: str | None) -> str:
    """Return what the command prints, or nothing if it fails. While it is too slow, its last line has to do."""
    cache = SegmentCache(home, "previous", f"{session_id} {command}")
    last_line = string(cache.saved.get("line")) or ""
    now = time.time()
    # A new render cancels this one, so in a busy turn the command may never reach its timeout.
    waiting_since = number(cache.saved.get("waiting_since")) or now
    if _TIMEOUT_SECONDS <= now - waiting_since < _TIMEOUT_SECONDS + _REST_SECONDS:
        return last_line
    if not 0 <= now - waiting_since < _TIMEOUT_SECONDS:
        waiting_since = now
    with Logged(home, "cache"):
        cache.save({"line": last_line, "waiting_since": waiting_since})
    job = Job([*shells.arguments(), command], ".", payload, dict(variables), _TIMEOUT_SECONDS)
    job.spares_helpers = True
    run_all([job])
    if job.exit_code is None:
        log(home, "previous command", f"it had not finished after {_TIMEOUT_SECONDS} s")
        return last_line
    line = job.output.decode(errors="replace")
    if job.exit_code:
        log(home, "previous command", f"it failed with exit code {job.exit_code}")
        line = ""
    with Logged(home, "cache"):
        cache.save({"line": line})
    return line
