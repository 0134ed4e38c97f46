"""What would have stretched the user's plan over a period, and what came of the changes that they made."""

import time
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from operator import itemgetter

from nazar_statusline.client.savings_setup import current_setup
from nazar_statusline.core import formats, quota
from nazar_statusline.core.savings.history import QUOTA, SessionHistory
from nazar_statusline.core.savings.options import Adviser, Saving, Setup, as_advice
from nazar_statusline.core.savings.replay import Replayed, as_measured
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries import turns_taken
from nazar_statusline.history.queries.quota_use import QuotaUse
from nazar_statusline.history.queries.quota_windows import PastWindow, windows_in
from nazar_statusline.history.queries.replay_input import replay_input
from nazar_statusline.history.queries.scope import Scope, Selection
from nazar_statusline.options.model import Options
from nazar_statusline.store import applied_savings
from nazar_statusline.store.home import Home

USUAL_DAYS = 30
FEWEST_REQUESTS = 20
FEWEST_PROMPTS = 50  # on each side of a change. One prompt can use a hundred times what another does


@dataclass(frozen=True)
class Trial:
    """An applied option. `change` is that of the use per prompt, and None while it is too early to tell."""

    name: str
    applied_at: float
    prompts_before: int
    prompts_since: int
    change: float | None


@dataclass(frozen=True)
class SavingsAnswer:
    """The answer of `savings`.

    `would_have_lasted` is how many of the windows that `ran_out`, in the harsh case and in the likely one.
    """

    scope: Scope
    basis: str
    requests: int
    savings: list[Saving] = field(default_factory=list)
    together: Saving | None = None
    together_without: tuple[str, ...] = ()
    ran_out: int = 0
    would_have_lasted: tuple[int, int] = (0, 0)
    trials: list[Trial] = field(default_factory=list)

    @property
    def has_enough_history(self) -> bool:
        return self.requests >= FEWEST_REQUESTS


def setup_of(options: Options, config_dir: str) -> Setup:
    return current_setup(config_dir, has_cold_check=bool(options.confirm_cold_from))


def savings_question(
    home: Home, options: Options, scope: Scope, config_dir: str
) -> Callable[[Database], SavingsAnswer]:
    """Return the question for the index, given the settings of that config dir and what was applied there."""
    applied = applied_savings.in_force(home, config_dir, bool(options.confirm_cold_from))
    applied_at = {name: entry["at"] for name, entry in applied.items()}
    return lambda database: find_savings(database, scope, setup_of(options, config_dir), applied_at)


def find_savings(database: Database, scope: Scope, setup: Setup, applied_at: dict[str, float]) -> SavingsAnswer:
    selection = Selection(database, scope)
    basis, sessions = replay_input(database, scope, lambda session, moment, key: selection.holds(session, moment))
    requests = sum(len(session.main) + len(session.of_subagents) for session in sessions.values())
    trials = [_trial(database, scope, basis, name, moment) for name, moment in applied_at.items()]
    answer = SavingsAnswer(scope, basis, requests, trials=trials)
    if not answer.has_enough_history:
        return answer
    first_time = min(request.time for one in sessions.values() for request in (*one.main[:1], *one.of_subagents[:1]))
    weeks = (min(scope.until, time.time()) - first_time) / (7 * formats.DAY)
    adviser = Adviser(list(sessions.values()), basis, setup, weeks)
    savings = adviser.savings()
    if not savings:
        return answer
    together, left_out = adviser.together(savings)
    as_one = Saving("together", together.low, together.high, "")
    answer = replace(answer, savings=savings, together=as_one, together_without=left_out)
    if basis != QUOTA or scope.project:  # a window is its whole account's
        return answer
    ran_out = [
        one for one in windows_in(database, scope, quota.FIVE_HOUR) if one.ran_out_at and one.start >= scope.since
    ]
    accounts = [selection.facts[session].account for session in sessions]
    real = _UseOverTime(accounts, adviser.real)
    cases = (_UseOverTime(accounts, replays) for replays in (together.harsh, together.likely))
    fewest, most = sorted(sum(_would_have_lasted(window, real, case) for window in ran_out) for case in cases)
    return replace(answer, ran_out=len(ran_out), would_have_lasted=(fewest, most))


class _UseOverTime:
    """The requests of some replays, by account and in the order of time. `accounts` has that of each replay."""

    def __init__(self, accounts: list[str | None], replays: list[Replayed]) -> None:
        self._uses: dict[str | None, list[tuple[float, float]]] = defaultdict(list)
        for account, replayed in zip(accounts, replays, strict=True):
            self._uses[account] += replayed.uses
        for uses in self._uses.values():
            uses.sort()

    def between(self, account: str, start: float, end: float) -> float:
        uses = self._uses[account]
        first = bisect_left(uses, start, key=itemgetter(0))
        last = bisect_right(uses, end, key=itemgetter(0))
        return sum(use for _, use in uses[first:last])


def _would_have_lasted(window: PastWindow, real: _UseOverTime, replayed: _UseOverTime) -> bool:
    """Return whether what is saved would have reached to the reset, had the work gone on at its pace."""
    ran_out_at = window.ran_out_at or window.end
    time_used = (ran_out_at - window.start) / (window.end - window.start)
    real_use = real.between(window.account, window.start, ran_out_at)
    return replayed.between(window.account, window.start, ran_out_at) < time_used * real_use


def _trial(database: Database, scope: Scope, basis: str, name: str, applied_at: float) -> Trial:
    before = replace(scope, since=applied_at - USUAL_DAYS * formats.DAY, until=applied_at)
    prompts_before, use_before = _prompts_and_use(database, before, basis)
    prompts_since, use_since = _prompts_and_use(
        database, Scope(applied_at, account=scope.account, project=scope.project), basis
    )
    change = None
    if min(prompts_before, prompts_since) >= FEWEST_PROMPTS and use_before:
        change = (use_since / prompts_since) / (use_before / prompts_before) - 1
    return Trial(name, applied_at, prompts_before, prompts_since, change)


def _prompts_and_use(database: Database, scope: Scope, basis: str) -> tuple[int, float]:
    """Return the prompts of a period, and its use.

    The use includes the compactions' own requests, of which compacting earlier makes more.
    """
    selection = Selection(database, scope)
    found_basis, sessions = replay_input(database, scope, lambda session, moment, key: selection.holds(session, moment))
    prompts = sum(turn.session in sessions for turn in turns_taken.turns(database, scope))
    if found_basis != basis:
        return 0, 0
    return prompts, Adviser(list(sessions.values()), basis, Setup()).real_use


def advice_on_window(database: Database, use: QuotaUse, setup: Setup) -> tuple[str, ...]:
    """Return the advice, with figures that rest on the same shares as the rest of the window's explanation."""
    counted = {work.key for work in use.work}
    _, sessions = replay_input(database, Scope(use.start, use.window.end), lambda _, __, key: key in counted)
    measured = []
    for session, share in use.sessions.items():
        history = sessions.get(session) or SessionHistory(other_use=share)  # no transcript has its requests
        subagents_share = sum(group.share for group in use.subagents if group.session == session)
        measured.append(as_measured(history, share, subagents_share))
    return as_advice(Adviser(measured, QUOTA, setup).savings(), "this window's use")
