"""Gather what a payload's step needs, take the step, and store what changed. Each write may fail alone."""

from __future__ import annotations

from nazar_statusline.client import profile
from nazar_statusline.core.figures import HEAVY_RESULT
from nazar_statusline.core.process import sender_of
from nazar_statusline.core.quota import logins
from nazar_statusline.core.step import may_have_compacted, step
from nazar_statusline.store import turn_log
from nazar_statusline.store.error_log import Logged
from nazar_statusline.store.state import QuotaJournal, SessionJournal
from nazar_statusline.system import files
from nazar_statusline.workspace.repository import Project, repository_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.context.turns import Boundary
    from nazar_statusline.core.figures import Figures
    from nazar_statusline.core.session import SessionState
    from nazar_statusline.core.step import Inputs, Outcome
    from nazar_statusline.options.model import Options
    from nazar_statusline.store.home import Home


class Recorder:
    def __init__(self, home: Home, options: Options, inputs: Inputs) -> None:
        self.home = home
        self.options = options
        self.inputs = inputs
        self.outcome: Outcome | None = None  # of a step that was saved
        self.config_dir = profile.config_dir()
        self.account = inputs.account = profile.account_key(self.config_dir)
        self.repository = self.work_tree = repository_of(inputs.payload.project_dir)
        if inputs.payload.current_dir != inputs.payload.project_dir:
            self.work_tree = repository_of(inputs.payload.current_dir)
        inputs.branch = self.work_tree.branch() if self.work_tree else None

    def record(self, save: bool, wants_cause: bool = False) -> Figures:
        session_id = self.inputs.payload.session_id
        if not save:
            return self._step(SessionJournal(self.home, session_id).state, wants_cause).figures()
        with files.Lock(self.home.sessions) as lock:
            lock.wait_for(session_id or "")
            journal = SessionJournal(self.home, session_id)
            outcome = self.outcome = self._step(journal.state, wants_cause)
            if not journal.is_as_read():  # we went on without the lock, and a newer render has saved meanwhile
                return outcome.figures()
            # The state goes last: after a kill the next render takes the same step, and the others bear a repeat.
            with Logged(self.home, "quota"):
                self._share_quota(outcome)
            figures = outcome.figures()
            if not self._save(journal, outcome, figures):
                figures.forget_trend()
            return figures

    def _step(self, state: SessionState, wants_cause: bool) -> Outcome:
        self.quota = QuotaJournal(self.home, self.account)
        self.inputs.logins = self.quota.logins
        with Logged(self.home, "transcript"):
            self._read_transcript(state, wants_cause)
        return step(state, self.inputs)

    def _read_transcript(self, state: SessionState, wants_cause: bool) -> None:
        inputs = self.inputs
        payload = self.inputs.payload
        path = payload.transcript_path
        size = inputs.transcript_size = files.regular_size(path) if path else None
        sender = sender_of(payload, inputs.pid, state.processes)
        if path and size and not sender and payload.tokens and payload.prompt is None:  # it was resumed
            from nazar_statusline.transcript.tail import last_used_cache

            inputs.last_used_cache = last_used_cache(path)
        if path and size and not sender and payload.quota and payload.tokens:  # it may have been idle for long
            from nazar_statusline.transcript.tail import time_of_last_response

            inputs.heard_at = time_of_last_response(path, payload.tokens)
        if not path or not size or not sender:
            return
        if size != state.transcript_start and may_have_compacted(state, sender, payload):
            inputs.boundaries = _new_boundaries(state, path, size)
        before = sender.turns.tokens
        if wants_cause and before and payload.tokens and payload.tokens - before >= HEAVY_RESULT:
            from nazar_statusline.transcript.tail import heaviest_result

            inputs.heaviest_result = heaviest_result(path, before, payload.tokens)

    def _save(self, journal: SessionJournal, outcome: Outcome, figures: Figures) -> bool:
        entry = outcome.state.dump()
        if journal.ends_with(entry):
            return True
        if journal.latest is None:
            self._sweep()
        if self.options.keeps_history and outcome.is_worth_logging:
            with Logged(self.home, "history"):
                self._log(outcome, figures)
        with Logged(self.home, "state"):
            journal.save(entry)
            return True
        return False

    def _sweep(self) -> None:
        with Logged(self.home, "sweep"):
            from nazar_statusline.store.sweep import sweep

            sweep(self.home, self.options.history_days, not self.options.has_mistake, self.inputs.now)

    def _share_quota(self, outcome: Outcome) -> None:
        if outcome.logins is self.quota.logins and "config_dir" in (self.quota.latest or ()):
            return
        with files.Lock(self.home.accounts) as lock:
            lock.wait_for(self.account)
            journal = self.quota
            if not journal.is_as_read():
                journal = QuotaJournal(self.home, self.account)
                outcome.logins = logins.offer(
                    journal.logins,
                    self.inputs.payload.quota,
                    outcome.quota_novelty,
                    self.inputs.now,
                    self.inputs.heard_at,
                )
            journal.save_logins(outcome.logins, self.config_dir)

    def _log(self, outcome: Outcome, figures: Figures) -> None:
        folder = self.inputs.payload.project_dir
        project = Project(folder, self.repository) if folder else None
        turn_log.append(self.home, turn_log.record(outcome, figures, project), self.inputs.now)


def _new_boundaries(state: SessionState, path: str, size: int) -> list[Boundary] | None:
    from nazar_statusline.transcript import tail

    start = state.transcript_start if state.transcript_start < size else 0  # it may have been replaced
    may_hold_older_records = start == 0 and (state.is_inherited or state.transcript_start > 0)
    return tail.boundaries(path, start, state.first_seen_at if may_hold_older_records else None)
