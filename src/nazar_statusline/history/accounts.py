"""Which config dir here each session counts for.

An account's key comes from its path, which differs in another home, or is the same there for another login.
"""

from typing import NamedTuple

from nazar_statusline.client import profile
from nazar_statusline.core import quota
from nazar_statusline.core.values import digest
from nazar_statusline.history import kept_answers
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.job import Job
from nazar_statusline.history.queries.reach import SYNCED_MACHINES
from nazar_statusline.history.queries.scope import ACTIVE_SESSIONS

_SESSIONS_CONSULTED = 50
_LEAST_OVERLAP_SECONDS = 3600  # a window's start may be rounded


class _Group(NamedTuple):
    machine: str
    account: str | None
    login: str | None


def assign(database: Database, job: Job) -> None:
    groups = database.execute("SELECT DISTINCT machine, account, login, local_account FROM sessions").fetchall()
    synced = {machine for (machine,) in database.execute(SYNCED_MACHINES)}
    logins_here = {(login, account) for machine, account, login, _ in groups if machine not in synced and login}
    for machine, account, login, assigned in groups:
        local = _local_account(database, job, machine, account)
        if machine in synced:
            local = _of_its_login(database, job, _Group(machine, account, login), local, logins_here)
        if local != assigned:
            with transaction(database):
                group = "machine = ? AND account IS ? AND login IS ? AND local_account IS ?"
                values = machine, account, login, assigned
                (first,) = database.execute(f"SELECT min(first) FROM sessions WHERE {group}", values).fetchone()
                database.execute(f"UPDATE sessions SET local_account = ? WHERE {group}", [local, *values])
                kept_answers.forget(database, first or 0)


def _local_account(database: Database, job: Job, machine: str, account: str | None) -> str | None:
    """Return its own key if it is a config dir here, else that of one with its name, else the default one's."""
    account = job.accounts.aliases.get(account or "", account)
    if account is None or account in job.accounts.plain_names:
        return account
    query = "SELECT max(account_name) FROM sessions WHERE machine = ? AND account = ?"
    (name,) = database.execute(query, [machine, account]).fetchone()
    namesakes = (key for key, local_name in job.accounts.plain_names.items() if local_name == name)
    return next(namesakes, profile.account_key(profile.config_dir("~/.claude")))


def _of_its_login(
    database: Database, job: Job, group: _Group, likely: str | None, logins_here: set[tuple[str, str | None]]
) -> str | None:
    """Return the config dir that has another machine's login, or a key of its own if the likely one has another.

    Where a transcript names no login, the resets of its windows tell.
    """
    apart = group.login or digest(repr(group))
    own = {account for account in job.accounts.plain_names if (group.login, account) in logins_here}
    if own:
        return likely if likely in own else min(own)
    if group.login and any(account == likely for _, account in logins_here):
        return apart
    verdicts = _shares_its_windows(database, group)
    sharing = sorted(account for account, is_shared in verdicts.items() if is_shared)
    if likely in sharing or not (sharing or likely in verdicts):
        return likely
    return sharing[0] if sharing else apart


def _shares_its_windows(database: Database, group: _Group) -> dict[str, bool]:
    """Return for each config dir here that had a window at the same time, whether it was the same one."""
    verdicts: dict[str, bool] = {}
    for name in (quota.FIVE_HOUR, quota.SEVEN_DAY):
        latest = database.execute(
            f"""SELECT {name}_reset FROM (
                SELECT session, time FROM sessions WHERE machine = ? AND account IS ? AND login IS ?
                ORDER BY time DESC LIMIT {_SESSIONS_CONSULTED}
            ) AS latest CROSS JOIN statements USING (session) WHERE {name}_reset LIMIT 1""",
            group,
        ).fetchone()
        if latest is None:
            continue
        (reset,) = latest
        length = quota.length(name) or 0
        overlapping = database.execute(
            f"""SELECT account, max(abs({name}_reset - :reset) <= {quota.SAME_RESET_SECONDS})
            FROM sessions CROSS JOIN statements USING (session)
            WHERE session IN ({ACTIVE_SESSIONS}) AND sessions.machine NOT IN ({SYNCED_MACHINES})
                AND account IS NOT NULL AND statements.time BETWEEN :since AND :until
                AND abs({name}_reset - :reset) < :overlap GROUP BY account""",
            {"since": reset - length, "until": reset, "reset": reset, "overlap": length - _LEAST_OVERLAP_SECONDS},
        )
        for account, is_shared in overlapping:
            verdicts[account] = verdicts.get(account, True) and bool(is_shared)
    return verdicts
