"""A session's figures for whoever reads them between renders."""

from __future__ import annotations

from nazar_statusline.core.payload import Payload
from nazar_statusline.core.step import Inputs, Outcome, step
from nazar_statusline.store.state import QuotaJournal, SessionJournal
from nazar_statusline.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from nazar_statusline.core.figures import Rules
    from nazar_statusline.core.quota.logins import Login
    from nazar_statusline.core.session import SessionState
    from nazar_statusline.store.captures import Capture
    from nazar_statusline.store.home import Home


def age_of(capture: Capture, state: SessionState, now: float) -> float | None:
    """Return how old the session's figures are. A redraw writes the capture again, and makes them no younger."""
    if capture.updated_at is None:
        return None
    if capture.updated_at > now:
        return now - capture.updated_at
    return now - min(capture.updated_at, state.active_at or capture.updated_at)


def replayed(
    home: Home, capture: Capture, rules: Rules, now: float, logins_of: Callable[[str], list[Login]] | None = None
) -> tuple[Outcome, bool]:
    """Take a capture's step once more, in case a kill or another wrapper left the state behind it.

    Also says whether we have followed the session at all.
    """
    state = SessionJournal(home, capture.session_id).state
    inputs = Inputs(Payload(capture.payload), rules, min(now, capture.updated_at or now))
    if state.account:
        if logins_of:
            inputs.logins = logins_of(state.account)
        else:
            inputs.logins = QuotaJournal(home, state.account).logins
    if capture.is_from_plugin and state.processes:
        outcome = Outcome(state, state.processes[0], inputs)
    else:
        inputs.transcript_size = files.regular_size(inputs.payload.transcript_path or "")
        outcome = step(state, inputs)
    inputs.now = now
    return outcome, state.first_seen_at is not None
