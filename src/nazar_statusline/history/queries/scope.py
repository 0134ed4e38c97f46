"""Which part of the past a question is about, and the names that it goes by."""

import time
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from nazar_statusline.core.formats import QUARTER_HOUR
from nazar_statusline.core.values import LATEST_TIME, text
from nazar_statusline.history.database import Database

UNKNOWN = "unknown"


class SessionFacts(NamedTuple):
    account: str | None = None
    name: str | None = None
    project: str = UNKNOWN
    branch: str | None = None
    is_headless: bool = False


@dataclass(frozen=True)
class Scope:
    since: float = 0
    until: float = LATEST_TIME
    account: str | None = None
    project: str | None = None

    @property
    def times(self) -> dict[str, float]:
        return {"since": self.since, "until": self.until}

    def sessions(self, database: Database) -> dict[str, SessionFacts]:
        """Those of the account and project that were still active at `since`."""
        labels = _project_labels(database)
        columns = "id, account, name, project, origin, branch, is_headless"
        rows = database.execute(
            f"SELECT {columns} FROM sessions WHERE NOT coalesce(last, 0) BETWEEN 1 AND ?", [self.since - 1]
        )
        return {
            session: SessionFacts(account, text(name), labels[project, origin], text(branch), bool(is_headless))
            for session, account, name, project, origin, branch, is_headless in rows
            if self.account in (None, account) and self.project in (None, project, labels[project, origin])
        }


def project_names(database: Database) -> list[str]:
    """All that `Scope.project` can match."""
    labels = _project_labels(database)
    return sorted({*labels.values(), *(project for project, _ in labels if project)})


def _project_labels(database: Database) -> dict[tuple[str | None, str | None], str]:
    """No path is kept, so two projects of one name are told apart by the end of a digest, as in `backend #3f2a`."""
    pairs = database.execute("SELECT DISTINCT project, origin FROM sessions").fetchall()
    origins = defaultdict(set)
    for project, origin in pairs:
        origins[project].update([origin] if origin else [])
    return {
        (project, origin): (text(project) or UNKNOWN)
        + (f" #{origin[-4:]}" if origin and len(origins[project]) > 1 else "")
        for project, origin in pairs
    }


def model_names(database: Database) -> dict[str, str]:
    return dict(database.execute("SELECT id, name FROM model_names"))


def local_day(moment: float) -> str:
    return local_hour(moment)[: len("2026-03-01")]


def local_hour(moment: float) -> str:
    return _hour_of_quarter(moment // QUARTER_HOUR)


@cache
def _hour_of_quarter(quarter: float) -> str:
    return time.strftime("%Y-%m-%d %H:00", time.localtime(quarter * QUARTER_HOUR))
