"""What would have stretched the user's plan over a period, and what came of the changes that they made."""

import time
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from operator import itemgetter

from nazar_statusline.core import formats, quota
from nazar_statusline.core.context.policy import USUAL_RESERVE
from nazar_statusline.core.values import LATEST_TIME, at, items, whole
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries import turns_taken
from nazar_statusline.history.queries.quota_use import QuotaUse
from nazar_statusline.history.queries.quota_windows import PastWindow, windows_in
from nazar_statusline.history.queries.scope import Scope, Selection
from nazar_statusline.options.model import Options
from nazar_statusline.savings import applied as applied_savings
from nazar_statusline.savings.from_index import replay_input
from nazar_statusline.savings.options import USUAL_POINT, Adviser, Saving, Setup
from nazar_statusline.savings.replay import Replayed, as_measured
from nazar_statusline.savings.requests import QUOTA, SessionHistory
from nazar_statusline.savings.setup import current_setup
from nazar_statusline.store.home import Home

USUAL_DAYS = 30
FEWEST_REQUESTS = 20
_STILL_THERE = 0.03  # of the use


@dataclass(frozen=True)
class Trial:
    """An applied option. `before` and `since` are the fractions of the use that it aims at, or None without any."""

    name: str
    applied_at: float
    compact_at: int
    prompts_before: int
    prompts_since: int
    requests_since: int
    before: float | None
    since: float | None

    @property
    def is_without_effect(self) -> bool:
        is_still_there = self.since is not None and self.since >= max(_STILL_THERE, (self.before or 0) / 2)
        return is_still_there and self.requests_since >= FEWEST_REQUESTS


@dataclass(frozen=True)
class SavingsAnswer:
    """The answer of `savings`.

    `would_have_lasted` is how many of the windows that `ran_out` at these times, in the harsh case and in the likely
    one.
    """

    scope: Scope
    basis: str
    requests: int
    setup: Setup
    first_at: float | None = None
    savings: list[Saving] = field(default_factory=list)
    trade_offs: list[Saving] = field(default_factory=list)
    together: Saving | None = None
    together_without: tuple[str, ...] = ()
    ran_out: tuple[float, ...] = ()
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
    return lambda database: find_savings(database, scope, setup_of(options, config_dir), applied)


def find_savings(database: Database, scope: Scope, setup: Setup, applied: applied_savings.Applied) -> SavingsAnswer:
    selection = Selection(database, scope)
    basis, sessions = replay_input(database, scope, lambda session, moment, key: selection.holds(session, moment))
    requests = sum(len(session.main) + len(session.of_subagents) for session in sessions.values())
    trials = [_trial(database, scope, name, entry) for name, entry in applied.items()]
    answer = SavingsAnswer(scope, basis, requests, setup, trials=trials)
    if not answer.has_enough_history:
        return answer
    first_time = min(request.time for one in sessions.values() for request in (*one.main[:1], *one.of_subagents[:1]))
    weeks = (min(scope.until, time.time()) - first_time) / (7 * formats.DAY)
    adviser = Adviser(list(sessions.values()), basis, setup, weeks)
    savings = [saving for saving in adviser.savings() if saving.name not in applied]
    answer = replace(answer, first_at=first_time, trade_offs=adviser.trade_offs())
    if not savings:
        return answer
    together, left_out = adviser.together(savings)
    as_one = Saving("together", together.low, together.high, "")
    answer = replace(answer, savings=savings, together=as_one, together_without=left_out)
    if basis != QUOTA or scope.project or scope.machine:  # a window is its whole account's
        return answer
    ran_out = [
        one for one in windows_in(database, scope, quota.FIVE_HOUR) if one.ran_out_at and one.start >= scope.since
    ]
    accounts = [selection.facts[session].account for session in sessions]
    real = _UseOverTime(accounts, adviser.real)
    cases = (_UseOverTime(accounts, replays) for replays in (together.harsh, together.likely))
    fewest, most = sorted(sum(_would_have_lasted(window, real, case) for window in ran_out) for case in cases)
    return replace(
        answer, ran_out=tuple(window.ran_out_at or window.end for window in ran_out), would_have_lasted=(fewest, most)
    )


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


def _trial(database: Database, scope: Scope, name: str, entry: dict[str, object]) -> Trial:
    applied_at = float(str(entry["at"]))
    windows = [whole(at(edit, "value")) for edit in items(entry.get("edits"))]
    compact_at = max(filter(None, windows), default=USUAL_POINT + USUAL_RESERVE) - USUAL_RESERVE

    def look_at(since: float, until: float) -> tuple[int, int, float | None]:
        period = replace(scope, since=since, until=until)
        selection = Selection(database, period)
        basis, sessions = replay_input(database, period, lambda session, moment, _: selection.holds(session, moment))
        prompts = sum(turn.session in sessions for turn in turns_taken.turns(database, period))
        requests = sum(len(session.main) + len(session.of_subagents) for session in sessions.values())
        return prompts, requests, Adviser(list(sessions.values()), basis, Setup()).aimed_at(name, compact_at)

    prompts_before, _, before = look_at(applied_at - USUAL_DAYS * formats.DAY, applied_at)
    prompts_since, requests_since, since = look_at(applied_at, LATEST_TIME)
    return Trial(name, applied_at, compact_at, prompts_before, prompts_since, requests_since, before, since)


def savings_in_window(database: Database, use: QuotaUse, setup: Setup) -> list[Saving]:
    """Return what would have saved, by the same shares as the rest of the window's explanation."""
    counted = {work.key for work in use.work}
    _, sessions = replay_input(database, Scope(use.start, use.window.end), lambda _, __, key: key in counted)
    measured = []
    for session, share in use.sessions.items():
        history = sessions.get(session) or SessionHistory(other_use=share)  # no transcript has its requests
        subagents_share = sum(group.share for group in use.subagents if group.session == session)
        measured.append(as_measured(history, share, subagents_share))
    return Adviser(measured, QUOTA, setup).savings()
