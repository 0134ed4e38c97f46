"""How far work that brought no reading may have moved the quota. The index is only opened if there is any."""

import time
from contextlib import suppress
from typing import NamedTuple

from nazar_statusline.client import profile
from nazar_statusline.core import quota
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.store.home import Home
from nazar_statusline.system import files
from nazar_statusline.transcript import paths

_OLD_FROM_POINTS = 5
_SHARE_OF_A_CORE = 0.01


class LaterWork:
    """Remembers its answers for as long as no transcript changes, since gates and status bars ask again and again."""

    def __init__(self, home: Home, config_dir: str | None) -> None:
        self._home = home
        self._config_dir = config_dir
        self._answers: dict[str, _Answer] = {}
        self._files: list[files.Version] = []
        self._look_again_at = 0.0

    def most_points_since(self, window: QuotaWindow) -> float:
        """Return how many points the work on disk may have added since the reading."""
        if not quota.length(window.name) or window.percent >= 100:
            return 0
        changed = self._changed_since(window.observed_at)
        basis = window.observed_at, [file.stamp for file in changed]
        answer = self._answers.get(window.name)
        if answer is None or answer.basis != basis:
            most_points = self._ask_the_index(window) if changed else 0
            answer = _Answer(basis, most_points)
            self._answers[window.name] = answer
        return answer.points

    def is_old(self, window: QuotaWindow) -> bool:
        return self.most_points_since(window) >= min(_OLD_FROM_POINTS, max(1, 100 - window.percent))

    def _changed_since(self, moment: float) -> list[files.Version]:
        if time.monotonic() > self._look_again_at:
            started = time.monotonic()
            roots = paths.project_roots(profile.config_dir(self._config_dir))
            self._files = [file for root in roots for path in paths.below(root) if (file := files.version(path))]
            self._look_again_at = time.monotonic() + (time.monotonic() - started) / _SHARE_OF_A_CORE
        return [file for file in self._files if file.modified_at > moment + quota.SETTLING_SECONDS]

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
