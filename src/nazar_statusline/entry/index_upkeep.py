"""Deciding which renders bring the index up to date. Only those import `history`."""

from __future__ import annotations

import time

from nazar_statusline.core import models
from nazar_statusline.core.formats import HOUR
from nazar_statusline.core.values import at, number
from nazar_statusline.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.step import Outcome
    from nazar_statusline.options.model import Options
    from nazar_statusline.store.home import Home

_SECONDS_FOR_READING = 0.2  # with the imports; saving what was read then keeps within 0.3 s
_SECONDS_UNTIL_THE_REST = 10


def keep_up(home: Home, options: Options, outcome: Outcome, shows_today: bool) -> None:
    """Catch the index up at a process's first render, and then with a response once an hour or while it is behind."""
    if not options.keeps_history or not _is_due(home, outcome, shows_today):
        return
    deadline = time.monotonic() + _SECONDS_FOR_READING
    pause = HOUR
    try:
        from nazar_statusline.history.catch_up import catch_up

        if not catch_up(home, options, outcome.inputs.payload.transcript_path, deadline):
            pause = _SECONDS_UNTIL_THE_REST
    finally:
        files.write_versioned(home.next_catch_up, {"due": outcome.inputs.now + pause})


def _is_due(home: Home, outcome: Outcome, shows_today: bool) -> bool:
    if outcome.is_new_process:
        return True
    if not outcome.has_news:
        return False
    # The client guesses the price of another vendor's model, and only the index has the right one.
    if shows_today and outcome.spent and not models.is_claude(outcome.inputs.payload.model_id or "claude"):
        return True
    due = number(at(files.read_versioned(home.next_catch_up), "due")) or 0
    return not 0 < due - outcome.inputs.now <= HOUR
