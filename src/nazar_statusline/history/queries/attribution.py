"""Which pull request some work was for, and who paid for it."""

from collections import defaultdict
from typing import NamedTuple, Protocol

from nazar_statusline.core.quota.payer import CREDITS, paid_otherwise
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.quota_windows import TIMED_WINDOWS, windows_in
from nazar_statusline.history.queries.scope import Scope, Selection, outside_the_plans
from nazar_statusline.history.queries.window_work import WindowWork

SUBSCRIPTION = "subscription"
# No transcript says which branch is the default. `HEAD` stands for none.
_DEFAULT_BRANCHES = None, "main", "master", "trunk", "develop", "HEAD"


class _Link(NamedTuple):
    time: float
    name: str


class PullRequests:
    """Each has the work on the branch of its first link. From a default branch, it has that session's until then."""

    def __init__(self, database: Database) -> None:
        self._selection = Selection(database, Scope())
        self._of_branch: dict[tuple[str, str | None], list[_Link]] = defaultdict(list)
        self._of_session: dict[str, list[_Link]] = defaultdict(list)
        query = """SELECT session, min(time), repository || '#' || number, branch FROM pull_requests
            GROUP BY repository, number ORDER BY 2"""
        for session, moment, name, branch in database.execute(query):
            if branch in _DEFAULT_BRANCHES:
                self._of_session[session].append(_Link(moment, name))
            else:
                self._of_branch[self._selection.project_at(session, moment), branch].append(_Link(moment, name))

    def of(self, session: str, moment: float, branch: str | None) -> str | None:
        """Return its name. Of several from one branch, it is the next to be opened, or else the last."""
        of_branch = self._of_branch.get((self._selection.project_at(session, moment), branch), [])
        following = (link.name for link in of_branch or self._of_session.get(session, []) if link.time >= moment)
        return next(following, of_branch[-1].name if of_branch else None)


class Paid(Protocol):
    @property
    def session(self) -> str: ...
    @property
    def time(self) -> float: ...
    @property
    def model(self) -> str | None: ...
    @property
    def credential(self) -> str | None: ...
    @property
    def is_fast(self) -> bool | None: ...
    @property
    def key(self) -> int | None: ...


class Payers:
    """Who paid, by the rules of `explain --quota`. Every login is a subscription here."""

    def __init__(self, database: Database, scope: Scope, selection: Selection) -> None:
        self._database = database
        self._selection = selection
        self._outside = outside_the_plans(database)
        self._on_credits: set[tuple[str, float]] = set()
        for name in TIMED_WINDOWS:
            for window in windows_in(database, scope, name):
                for part in (part for part in window.parts() if part.full_at is not None):
                    self._on_credits.update((work.session, work.time) for work in WindowWork(database, part).on_credits)

    def of(self, work: Paid) -> str:
        credential = work.credential
        if work.key is None:  # an amount that no response accounts for
            query = "SELECT credential FROM responses WHERE session = ? AND time <= ? ORDER BY time DESC LIMIT 1"
            (credential,) = self._database.execute(query, [work.session, work.time]).fetchone() or (None,)
        outside = self._outside[self._selection.facts[work.session].account]
        reason = paid_otherwise(credential, work.model, bool(work.is_fast), outside)
        return reason or (CREDITS if (work.session, work.time) in self._on_credits else SUBSCRIPTION)
