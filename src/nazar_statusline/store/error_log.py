"""Where a render's failures go, since the client shows no stderr."""

from __future__ import annotations

import time

from nazar_statusline.core.values import clean
from nazar_statusline.system import files, timestamps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home

LARGEST_LOG = 64 * 1024
_LONGEST_ENTRY = 400


def log(home: Home, step: str, problem: object) -> None:
    reason = problem
    if isinstance(problem, Exception):
        reason = f"{type(problem).__name__}{_place(problem)}: {problem}"
    entry = f"{timestamps.write(time.time())} {clean(f'{step}: {reason}'[:_LONGEST_ENTRY])}\n".encode()
    try:
        if (files.size(home.error_log) or 0) + len(entry) > LARGEST_LOG:
            from nazar_statusline.store.own_files import is_error_log

            if not is_error_log(home.error_log):
                return
            newer_half, _ = files.read_tail(home.error_log, LARGEST_LOG // 2) or (b"", 0)
            files.write(home.error_log, newer_half.partition(b"\n")[2])
        files.append(home.error_log, entry)
    except OSError:
        pass  # a full disk or a read-only home: there is nowhere left to say so


def _place(error: Exception) -> str:
    """Return the innermost of our own lines that the error came through, as in " at core/context/turns.py:41"."""
    place = ""
    traceback = error.__traceback__
    while traceback:
        frame = traceback.tb_frame
        _, is_in_package, path = frame.f_code.co_filename.replace("\\", "/").rpartition("/nazar_statusline/")
        if is_in_package and str(frame.f_globals.get("__name__")).startswith("nazar_statusline"):
            place = f" at {path}:{traceback.tb_lineno}"
        traceback = traceback.tb_next
    return place


class Logged:
    """A step that may fail alone: `with Logged(home, "capture"): ...`."""

    def __init__(self, home: Home, step: str) -> None:
        self.home = home
        self.step = step

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, Exception):
            log(self.home, self.step, error)
        return isinstance(error, Exception)
