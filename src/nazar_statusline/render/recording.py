"""Move a session on by one payload and store the result. Each write may fail alone."""

from __future__ import annotations

from nazar_statusline.core import quota
from nazar_statusline.core.figures import Figures
from nazar_statusline.store import state, turn_log
from nazar_statusline.store.error_log import Logged
from nazar_statusline.system import files
from nazar_statusline.system.calls import getenv

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.reading import Reading
    from nazar_statusline.core.session import SessionState
    from nazar_statusline.core.turns import Boundary
    from nazar_statusline.options.model import Options
    from nazar_statusline.store.home import Home


class Recorder:
    def __init__(self, home: Home, account: str, reading: Reading, options: Options, now: float) -> None:
        self.home = home
        self.account = account
        self.reading = reading
        self.options = options
        self.now = now
        self.session = state.load_session(home, reading.session_id)
        self.is_new = self.session.first_seen_at is None
        self.offers_first_quota = not self.session.responses.carried_quota
        self.before = self.session.dump()
        self.milestone = _milestone(self.session)
        self.compactions = self.session.turns.compactions

    def advance(self, client_settings: dict[str, object]) -> None:
        session, reading = self.session, self.reading
        if self.is_new:
            session.first_seen_at = self.now
            session.transcript_start = files.size(reading.transcript_path or "") or 0
        session.account = self.account
        session.policy.follow(client_settings, getenv)
        session.advance(reading, self._boundaries(), self.options.compact_min, self.now)
        self.known_quota = state.load_quota(self.home, self.account)
        self.quota = self._merged(self.known_quota)

    def figures(self) -> Figures:
        return Figures(self.reading, self.session, self.quota, self.options, self.now)

    def save(self) -> None:
        with Logged(self.home, "quota"):
            self._share_quota()
        if self.session.dump() == self.before:
            return
        with Logged(self.home, "state"):
            # State first: if that cannot be saved, the history would get this turn again on every redraw.
            state.save_session(self.home, self.session)
            if self.options.history_days and _milestone(self.session) != self.milestone:
                compacted = self.session.turns.compactions > self.compactions
                turn_log.append(self.home, self.figures(), self.account, compacted)
            if self.is_new:
                from nazar_statusline.store.sweep import sweep

                sweep(self.home, self.options.history_days, self.now)

    def _boundaries(self) -> list[Boundary]:
        path, session = self.reading.transcript_path, self.session
        if not path or not session.turns.may_be_compaction(self.reading.tokens):
            return []
        from nazar_statusline.client import transcript

        return transcript.boundaries(path, session.transcript_start, session.first_seen_at or self.now)

    def _merged(self, known: list[quota.QuotaWindow] | None) -> list[quota.QuotaWindow]:
        responded_at = self.session.responses.responded_at
        return quota.merge(known or [], self.reading.quota, responded_at, self.offers_first_quota, self.now)

    def _share_quota(self) -> None:
        if self.quota == self.known_quota:
            return
        with files.Lock(self.home.accounts):
            self.quota = self._merged(state.load_quota(self.home, self.account))
            state.save_quota(self.home, self.account, self.quota)


def _milestone(session: SessionState) -> tuple[object, ...]:
    """What must change for a render to be worth a history record."""
    turns = session.turns
    return turns.turn, turns.points[-1:], turns.compactions, session.cost, session.responses.responded_at
