"""Choosing the window that `explain --quota` is about, and gathering all that is said of it."""

import time
from dataclasses import dataclass, field, replace

from nazar_statusline.client import profile
from nazar_statusline.core import quota
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.core.quota.budget import Budget, budget_of
from nazar_statusline.core.quota.work_days import bounds_of_day
from nazar_statusline.history.database import Database
from nazar_statusline.history.index import Index
from nazar_statusline.history.kept_answers import kept
from nazar_statusline.history.queries import causes
from nazar_statusline.history.queries.quota_use import QuotaUse, use_of
from nazar_statusline.history.queries.quota_windows import PastWindow, latest_window, stand_in_window, window_at
from nazar_statusline.history.queries.reach import reach_of_others
from nazar_statusline.history.queries.scope import Scope, Selection, machine_names
from nazar_statusline.history.queries.week_split import Day, days_of
from nazar_statusline.history.queries.window_sizes import WindowSizes
from nazar_statusline.savings.answer import savings_in_window, setup_of
from nazar_statusline.savings.options import Saving, Setup, as_advice
from nazar_statusline.sessions.accounts import account_quota
from nazar_statusline.store import plans

_WORTH_A_WARNING = 0.01
_CLOCK_SLACK_SECONDS = 300


@dataclass(frozen=True)
class Week:
    """What is said of a week alone. `budget` and `model_limits` are those of the one that is running."""

    days: list[Day]
    budget: Budget | None = None
    model_limits: list[QuotaWindow] = field(default_factory=list)


@dataclass(frozen=True)
class _Kept:
    use: QuotaUse
    savings: list[Saving]


@dataclass(frozen=True)
class WindowAnswer:
    """The answer of `explain --quota`.

    `size` is as in `usage --by window`, and `is_unusual` says that it lies far outside the user's spread.
    """

    use: QuotaUse
    savings: list[Saving]
    advice: tuple[str, ...]
    size: float | None = None
    is_unusual: bool = False
    week: Week | None = None
    ran_out_earlier_at: float | None = None  # before its figure fell
    machines: dict[str, float] = field(default_factory=dict)  # their shares, by name
    reach: dict[str, float] = field(default_factory=dict)  # of the synced ones

    @property
    def behind(self) -> list[str]:
        """The machines whose files end before the last reading."""
        last_read_at = max((reading.time for reading in self.use.window.readings), default=0)
        return [name for name, reach in self.reach.items() if reach < last_read_at - _CLOCK_SLACK_SECONDS]

    @property
    def may_be_elsewhere(self) -> list[str]:
        """The machines whose missing files may hold what seems to have come from none."""
        until = self.use.elsewhere_until or 0
        return [name for name, reach in self.reach.items() if reach < until - _CLOCK_SLACK_SECONDS]

    @property
    def warnings(self) -> list[str]:
        found = [
            f"The files of {name} end before this window's last reading, so its work may be missing."
            for name in self.behind
        ]
        if self.use.causes.get(causes.UNKNOWN, 0) >= _WORTH_A_WARNING:
            found.append("Some causes are unknown, as no transcript of that work is left to tell them.")
        return found


def explain_window(index: Index, name: str, moment: float | None, config_dir: str | None) -> WindowAnswer | None:
    """Explain the window that held that moment, or else the current or last one. None if there is nothing to say."""
    account = profile.account_key(profile.config_dir(config_dir))
    live = account_quota(index.home, config_dir) or []
    setup = setup_of(index.options, profile.config_dir(config_dir))

    def question(database: Database) -> WindowAnswer | None:
        end = time.time() if moment is None else moment
        window = window_at(database, account, name, end, live)
        if window is None and moment is None:
            window = latest_window(database, account, name, live)
        parts = (window or stand_in_window(account, name, end + 1)).parts()
        chosen = next((part for part in parts if end < part.end), parts[-1])
        answer = answer_for(database, chosen, setup)
        earlier = [part.ran_out_at for part in parts if part.end < chosen.end and part.ran_out_at]
        return answer and replace(answer, ran_out_earlier_at=max(earlier, default=None))

    answer = index.answer(question)
    if answer and name == quota.SEVEN_DAY:
        return replace(answer, week=_week(index, answer.use, config_dir))
    return answer


def _week(index: Index, use: QuotaUse, config_dir: str | None) -> Week:
    now = time.time()
    window = use.window
    days = days_of(window, use.days)
    if window.end <= now - 1:
        return Week(days)
    limits = plans.refresh(index.home, profile.config_dir(config_dir), is_kept=False).limits(now)
    weeks = [_as_one_reading(window)] if window.readings else []
    for live in account_quota(index.home, config_dir) or []:
        is_its = live.name == window.name and quota.same_reset(live.ends_by(), window.end)
        if is_its and live.percent >= (window.percent or 0) and not live.start_of_day(bounds_of_day(now)[0])[1]:
            weeks = [live]
    return Week(days, budget_of(weeks, index.options.work_days, now), limits)


def _as_one_reading(window: PastWindow) -> QuotaWindow:
    """Return the week as the line would have it, had it heard all of these readings."""
    latest = None
    for reading in window.readings:
        heard = QuotaWindow(window.name, reading.percent, window.resets_at, reading.time)
        if latest:
            heard.percent = max(heard.percent, latest.percent)
            heard.follow(latest)
        latest = heard
    assert latest
    return latest


def answer_for(
    database: Database, window: PastWindow, setup: Setup, sizes: WindowSizes | None = None
) -> WindowAnswer | None:
    def work_out() -> _Kept:
        use = use_of(database, window)
        savings = savings_in_window(database, use, setup)
        running_work = use.work if window.end > time.time() else []
        return _Kept(replace(use, window=replace(window, readings=[]), facts={}, work=running_work), savings)

    question = window.account, window.name, window.start, window.readings[-1:], setup, time.tzname
    found = kept(database, question, window.end, _Kept, work_out)
    facts = Selection(database, Scope(), only=found.use.sessions).facts
    use = replace(found.use, window=window.since_last_fall(), facts=facts)
    advice = as_advice(found.savings, "this window's use", setup)
    answer = WindowAnswer(use, found.savings, advice, machines=_by_name(database, use), reach=reach_of_others(database))
    if not (window.readings or use.sessions or use.apart):
        return None
    if window.name != quota.FIVE_HOUR or use.weight_a_point is None:
        return answer
    sizes = sizes or WindowSizes(database, window.account)
    sizes.remember(window, use.weight_a_point)
    return replace(answer, size=sizes.size(window), is_unusual=sizes.is_unusual(window))


def _by_name(database: Database, use: QuotaUse) -> dict[str, float]:
    names = machine_names(database)
    shares: dict[str, float] = {}
    for machine, share in use.machines.items():
        shares[names[machine]] = shares.get(names[machine], 0) + share
    return dict(sorted(shares.items(), key=lambda pair: -pair[1]))
