"""Which part of the past a question is about, and the names that it goes by."""

import json
import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from nazar_statusline.client import profile
from nazar_statusline.core import models
from nazar_statusline.core.formats import QUARTER_HOUR
from nazar_statusline.core.values import LATEST_TIME, text
from nazar_statusline.history.database import Database

UNKNOWN = "unknown"
ACTIVE_SESSIONS = "SELECT session FROM sessions WHERE time >= :since AND coalesce(first, time) < :until"
# A condition on a table of the ledger. The sessions are found first, so that it is quick however long the history is.
IN_THE_PERIOD = f"session IN ({ACTIVE_SESSIONS}) AND time >= :since AND time < :until"
OF_THE_ACCOUNT = IN_THE_PERIOD.replace(":until)", ":until AND (:account IS NULL OR local_account = :account))")
AGENT_TYPE = """CASE WHEN agent IS NOT NULL THEN coalesce(
    agent_type, (SELECT type FROM agents WHERE session = responses.session AND agent = responses.agent)
) END"""
_PROJECTS = (
    "SELECT DISTINCT project, origin, machine FROM sessions UNION ALL SELECT project, origin, machine FROM moves"
)


def amounts(condition: str, details: tuple[str, ...] = ()) -> str:
    """Return the query for all that has a cost: the responses, and what statements add beyond those.

    `details` are further columns of the responses.
    """
    return f"""SELECT session, time, machine, model, input, output + late_output AS output, written, read, cost,
            {", ".join(("cost IS NULL", *details))} FROM responses WHERE {condition}
        UNION ALL SELECT session, time, machine, unshared_model, 0, 0, 0, 0, unshared,
            {", ".join(("unshared IS NULL", *["NULL"] * len(details)))}
        FROM statements WHERE {condition} AND has_unshared"""


class SessionFacts(NamedTuple):
    """What the index knows of a session. `name` is the user's for it, or else the client's title."""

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
    machine: str | None = None  # by its name

    @property
    def times(self) -> dict[str, float]:
        return {"since": self.since, "until": self.until}


def account_in_scope(config_dir: str | None) -> str | None:
    """Return the key of the chosen account or that of `CLAUDE_CONFIG_DIR`, or None for all accounts."""
    if config_dir or os.environ.get("CLAUDE_CONFIG_DIR"):
        return profile.account_key(profile.config_dir(config_dir))
    return None


class Selection:
    """The sessions that a scope is about, or those of `only`. One that has moved may be in it only in part."""

    def __init__(self, database: Database, scope: Scope, only: Collection[str] | None = None) -> None:
        labels = _project_labels(database)
        wanted = matching_projects(scope.project, project_names(database) if scope.project else [])
        self._projects = {
            label for (name, _), label in labels.items() if scope.project is None or {name, label} & wanted
        }
        self._moves: dict[str, list[tuple[float, str]]] = defaultdict(list)
        for session, moment, name, origin in database.execute("SELECT session, time, project, origin FROM moves"):
            self._moves[session].append((moment, labels[name, origin]))
        query = (
            "SELECT session, local_account, coalesce(name, title), project, origin, branch, is_headless FROM sessions"
        )
        rows: Iterable[tuple[Any, ...]]
        if only is None:
            rows = database.execute(f"{query} WHERE session IN ({ACTIVE_SESSIONS})", scope.times)
        else:
            rows = database.execute(
                f"{query} WHERE session IN (SELECT value FROM json_each(?))", [json.dumps(list(only))]
            )
        self.machines = None if scope.machine is None else machines_named(database, scope.machine)
        if self.machines is not None:
            on_them = _sessions_on(database, scope, self.machines)
            rows = (row for row in rows if row[0] in on_them)
        self.facts: dict[str, SessionFacts] = {}
        for session, account, name, project, origin, branch, is_headless in rows:
            projects = [label for _, label in self._moves.get(session, ())] or [labels[project, origin]]
            if scope.account in (None, account) and self._projects.intersection(projects):
                self.facts[session] = SessionFacts(account, text(name), projects[-1], text(branch), bool(is_headless))

    def project_at(self, session: str, moment: float) -> str:
        if moves := self._moves.get(session):
            return next((label for since, label in reversed(moves) if since <= moment), moves[0][1])
        return self.facts[session].project

    def holds(self, session: str, moment: float) -> bool:
        return session in self.facts and self.project_at(session, moment) in self._projects


def machine_names(database: Database) -> dict[str, str]:
    """Return each machine's name by its id. One that has told none goes by that."""
    query = """SELECT machine, max(name) FROM (
        SELECT DISTINCT machine, NULL AS name FROM sessions UNION ALL SELECT machine, name FROM machines
    ) GROUP BY machine"""
    return defaultdict(lambda: UNKNOWN, {machine: text(name) or machine for machine, name in database.execute(query)})


def machines_named(database: Database, typed: str) -> set[str]:
    names = machine_names(database)
    meant = matching_projects(typed, list(names.values()))
    return {machine for machine, name in names.items() if name in meant}


def _sessions_on(database: Database, scope: Scope, machines: set[str]) -> set[str]:
    query = f"""SELECT session, machine FROM sessions WHERE session IN ({ACTIVE_SESSIONS})
        UNION SELECT session, machine FROM quarters WHERE session IN ({ACTIVE_SESSIONS})"""
    return {session for session, machine in database.execute(query, scope.times) if machine in machines}


def matching_projects(typed: str | None, names: list[str]) -> set[str]:
    """Return the names that a typed one means: itself, or else those that differ only in case."""
    if typed in names:
        return {typed}
    return {name for name in names if typed and name.casefold() == typed.casefold()}


def project_names(database: Database) -> list[str]:
    """Return all that `Scope.project` can match."""
    labels = _project_labels(database)
    return sorted({*labels.values(), *(project for project, _ in labels if project)})


def _project_labels(database: Database) -> dict[tuple[str | None, str | None], str]:
    """Return each project's label.

    No path is kept, so two of one name on one machine are told apart by the end of a digest, as in `backend #3f2a`.
    Between machines the name alone counts.
    """
    rows = database.execute(_PROJECTS).fetchall()
    origins = defaultdict(set)
    for project, origin, machine in rows:
        if origin:
            origins[project, machine].add(origin)
    twins = {(project, origin) for (project, _), own in origins.items() if len(own) > 1 for origin in own}
    labels = {}
    for project, origin, _ in rows:
        label = text(project) or UNKNOWN
        labels[project, origin] = f"{label} #{origin[-4:]}" if (project, origin) in twins else label
    return labels


def one_id_a_model(amounts: dict[str, float]) -> dict[str, str]:
    """Return for each spelling of a model the one under which all of them are shown: that with the largest amount."""
    chosen = {models.plain_name(model): model for model in sorted(amounts, key=lambda model: (amounts[model], model))}
    return {model: chosen[models.plain_name(model)] for model in amounts}


def outside_the_plans(database: Database) -> dict[str | None, tuple[str, ...]]:
    """Return for each account the families of models that credits pay for."""
    found: dict[str | None, tuple[str, ...]] = defaultdict(tuple)
    for name, families in database.execute("SELECT name, value FROM basis WHERE name LIKE 'plan %' AND value != ''"):
        found[name.removeprefix("plan ")] = tuple(families.split(","))
    return found


def model_names(database: Database) -> dict[str, str]:
    return dict(database.execute("SELECT id, name FROM model_names"))


def local_day(moment: float) -> str:
    return local_hour(moment)[: len("2026-03-01")]


def local_hour(moment: float) -> str:
    return _hour_of_quarter(moment // QUARTER_HOUR)


@cache
def _hour_of_quarter(quarter: float) -> str:
    return time.strftime("%Y-%m-%d %H:00", time.localtime(quarter * QUARTER_HOUR))
