"""Deciding which renders bring the index up to date. Only those import `history`."""

from __future__ import annotations

import time

from nazar_statusline.core import models
from nazar_statusline.core.formats import HOUR, MINUTE
from nazar_statusline.core.values import at, digest, number
from nazar_statusline.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.step import Outcome
    from nazar_statusline.options.model import Options
    from nazar_statusline.store.home import Home

_SECONDS_FOR_READING = 0.1  # after the imports. With those, and with saving what was read, a render keeps within 0.3 s
_SECONDS_UNTIL_THE_REST = 10
_SYNC_SECONDS = 5 * MINUTE


def keep_up(home: Home, options: Options, outcome: Outcome, config_dir: str, shows_today: bool) -> None:
    """Catch the index up at a process's first render, and then with a response once an hour or while it is behind.

    For the segment `today`, or a limit on today's dollars, that is every minute, and at once when a session has begun,
    as it may have no line.
    """
    if not options.keeps_history:
        if outcome.is_new_process:
            from nazar_statusline.store import plans

            plans.refresh(home, config_dir)
        return
    shows_today = shows_today or "$" in (options.pause_at_day or "")
    now = outcome.inputs.now
    sessions = _sign_of_new_sessions(config_dir) if shows_today else None
    if not _is_due(home, outcome, sessions):
        return

    def come_back_in(seconds: float) -> None:
        is_unfinished = seconds == _SECONDS_UNTIL_THE_REST
        files.write_versioned(
            home.next_catch_up, {"due": now + seconds, "sessions": sessions, "is_unfinished": is_unfinished}
        )

    come_back_in(_SECONDS_UNTIL_THE_REST)  # first, so that after a cancelled turn the next renders draw at once
    is_done = True  # a fault is not worth another try soon
    try:
        from nazar_statusline.history.update import catch_up

        deadline = time.monotonic() + _SECONDS_FOR_READING
        is_done = catch_up(home, options, outcome.inputs.payload.transcript_path, deadline)
    finally:
        if is_done:
            come_back_in(MINUTE if shows_today else _SYNC_SECONDS if options.sync_folder else HOUR)


def _sign_of_new_sessions(config_dir: str) -> str:
    projects = f"{config_dir}/projects"
    return digest(repr([files.modified_at(f"{projects}/{name}") for name in files.names(projects)]))


def _is_due(home: Home, outcome: Outcome, sessions: str | None) -> bool:
    if outcome.is_new_process:
        return True
    if not outcome.has_news and sessions is None:
        return False
    note = files.read_versioned(home.next_catch_up)
    seconds_left = (number(at(note, "due")) or 0) - outcome.inputs.now
    if sessions is None:
        return not 0 < seconds_left <= HOUR
    # The client guesses the price of another vendor's model, and only the index has the right one.
    is_guessed = outcome.spent and not models.is_claude(outcome.inputs.payload.model_id or "claude")
    return bool(is_guessed) or sessions != at(note, "sessions") or not 0 < seconds_left <= MINUTE
