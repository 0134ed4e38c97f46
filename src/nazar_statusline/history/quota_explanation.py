"""Choosing the window that `explain --quota` is about, and gathering all that is said of it."""

import time
from dataclasses import dataclass, replace

from nazar_statusline.client import profile
from nazar_statusline.core import quota
from nazar_statusline.core.savings.options import Setup
from nazar_statusline.history.database import Database
from nazar_statusline.history.index import Index
from nazar_statusline.history.kept_answers import kept
from nazar_statusline.history.queries import causes
from nazar_statusline.history.queries.quota_use import QuotaUse, use_of
from nazar_statusline.history.queries.quota_windows import PastWindow, latest_window, stand_in_window, window_at
from nazar_statusline.history.queries.scope import Scope, Selection
from nazar_statusline.history.queries.window_sizes import WindowSizes
from nazar_statusline.history.savings import advice_on_window, setup_of
from nazar_statusline.sessions.accounts import account_quota

_WORTH_A_WARNING = 0.01


@dataclass(frozen=True)
class WindowAnswer:
    """The answer of `explain --quota`.

    `size` is as in `usage --by window`, and `is_unusual` says that it lies far outside the user's spread.
    """

    use: QuotaUse
    advice: tuple[str, ...]
    size: float | None = None
    is_unusual: bool = False

    @property
    def warnings(self) -> list[str]:
        if self.use.causes.get(causes.UNKNOWN, 0) < _WORTH_A_WARNING:
            return []
        return ["Some causes are unknown, as no transcript of that work is left to tell them."]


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
        return answer_for(database, window or stand_in_window(account, name, end + 1), setup)

    return index.answer(question)


def answer_for(
    database: Database, window: PastWindow, setup: Setup, sizes: WindowSizes | None = None
) -> WindowAnswer | None:
    def work_out() -> WindowAnswer:
        use = use_of(database, window)
        advice = advice_on_window(database, use, setup)
        running_work = use.work if window.end > time.time() else []
        return WindowAnswer(replace(use, window=replace(window, readings=[]), facts={}, work=running_work), advice)

    question = window.account, window.name, window.start, window.readings[-1:], setup
    found = kept(database, question, window.end, WindowAnswer, work_out)
    facts = Selection(database, Scope(), only=found.use.sessions).facts
    use = replace(found.use, window=window.since_last_fall(), facts=facts)
    advice = found.advice
    if not (window.readings or use.sessions or use.apart):
        return None
    if window.name != quota.FIVE_HOUR or use.weight_a_point is None:
        return WindowAnswer(use, advice)
    sizes = sizes or WindowSizes(database, window.account)
    sizes.remember(window, use.weight_a_point)
    return WindowAnswer(use, advice, sizes.size(window), sizes.is_unusual(window))
