"""What the transcripts say of the quota since its last reading. The index is only opened if they hold more work."""

import time
from contextlib import suppress
from typing import NamedTuple

from nazar_statusline.client import profile
from nazar_statusline.config.load import load
from nazar_statusline.core import quota
from nazar_statusline.core.formats import DAY
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.core.quota.budget import Budget, budget_of
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.sessions.accounts import account_quota
from nazar_statusline.store import plans
from nazar_statusline.store.home import Home
from nazar_statusline.system import files
from nazar_statusline.transcript import paths, tail

_OLD_FROM_POINTS = 5
_SHARE_OF_A_CORE = 0.01
_SYNC_SECONDS = 60  # between looks for other machines' readings
_REFUSED_WINDOWS = quota.FIVE_HOUR, quota.SEVEN_DAY


class LaterWork:
    """Remembers its answers for as long as no transcript changes, since gates and status bars ask again and again."""

    def __init__(self, home: Home, config_dir: str | None) -> None:
        self._home = home
        self._config_dir = config_dir
        self._answers: dict[str, _Answer] = {}
        self._files: list[files.Version] = []
        self._look_again_at = 0.0
        self._has_caught_up = False
        self._sync_at = -1.0
        self._refusals: dict[str, tuple[str, list[QuotaWindow]]] = {}  # by path, with the file's stamp

    def windows(self) -> list[QuotaWindow] | None:
        """Return the account's latest readings, or None if there has been none. A refusal is a reading of 100%."""
        if time.monotonic() > self._sync_at:
            self._sync_at = time.monotonic() + _SYNC_SECONDS
            if load(self._home).sync_folder:
                self._catch_up()
        known = account_quota(self._home, self._config_dir)
        now = time.time()
        by_name = {window.name: window for window in known or ()}
        heard_at = min(by_name[name].observed_at if name in by_name else 0 for name in _REFUSED_WINDOWS)
        for file in self._changed_since(max(heard_at, now - 7 * DAY)):
            for refusal in self._refusals_in(file):
                earlier = by_name.get(refusal.name)
                is_news = earlier is None or earlier.observed_at < refusal.observed_at
                if refusal.name in _REFUSED_WINDOWS and is_news and refusal.is_current(now):
                    by_name[refusal.name] = refusal
                    if earlier:
                        refusal.follow_the_day(earlier)
        return quota.in_order(list(by_name.values())) or known

    def budget(self, work_days: list[str]) -> Budget | None:
        """Return today's. If no reading from before today is at hand, the index is asked for one, once."""
        found = budget_of(self.windows() or [], work_days, time.time())
        if found and found.seen_from and not self._has_caught_up:
            self._catch_up()
            return self.budget(work_days)
        return found

    def _catch_up(self) -> None:
        from nazar_statusline.history.index import Index

        self._has_caught_up = True
        with suppress(Refusal):
            Index(self._home, self._config_dir).catch_up()

    def model_limits(self) -> list[QuotaWindow]:
        """Return the weekly limits of single models, by `/usage` and by refusals."""
        now = time.time()
        refusals = [refusal for file in self._changed_since(now - 7 * DAY) for refusal in self._refusals_in(file)]
        return plans.refresh(self._home, profile.config_dir(self._config_dir), refusals).limits(now)

    def _refusals_in(self, file: files.Version) -> list[QuotaWindow]:
        stamp, found = self._refusals.get(file.path, ("", []))
        if stamp != file.stamp:
            found = tail.refusals(file.path)
            self._refusals[file.path] = file.stamp, found
        return found

    def old_ones(self, windows: list[QuotaWindow], now: float) -> frozenset[str]:
        """Return the names of the windows that later work may have moved on by much."""
        return frozenset(window.name for window in quota.current(windows, now) if self._is_old(window))

    def most_points_since(self, window: QuotaWindow) -> float:
        """Return how many points the work on disk may have added since the reading."""
        if not quota.length(window.name) or window.percent >= 100:
            return 0
        changed = self._changed_since(window.observed_at + quota.SETTLING_SECONDS)
        basis = window.observed_at, [file.stamp for file in changed]
        answer = self._answers.get(window.name)
        if answer is None or answer.basis != basis:
            most_points = self._ask_the_index(window) if changed else 0
            answer = _Answer(basis, most_points)
            self._answers[window.name] = answer
        return answer.points

    def _is_old(self, window: QuotaWindow) -> bool:
        return self.most_points_since(window) >= min(_OLD_FROM_POINTS, max(1, 100 - window.percent))

    def _changed_since(self, moment: float) -> list[files.Version]:
        if time.monotonic() > self._look_again_at:
            started = time.monotonic()
            roots = paths.project_roots(profile.config_dir(self._config_dir))
            self._files = [file for root in roots for path in paths.below(root) if (file := files.version(path))]
            self._look_again_at = time.monotonic() + (time.monotonic() - started) / _SHARE_OF_A_CORE
        return [file for file in self._files if file.modified_at > moment]

    def _ask_the_index(self, window: QuotaWindow) -> float:
        from nazar_statusline.history.index import Index
        from nazar_statusline.history.queries.unseen_work import most_points_since

        account = profile.account_key(profile.config_dir(self._config_dir))
        with suppress(Refusal):
            index = Index(self._home, self._config_dir)
            return index.answer(lambda database: most_points_since(database, account, window))
        return 100  # there is work, and no telling how much


class _Answer(NamedTuple):
    basis: object
    points: float
