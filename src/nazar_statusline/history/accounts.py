"""Which config dir here each session counts for.

An account's key comes from its path, which differs in another home.
"""

from nazar_statusline.client import profile
from nazar_statusline.history import kept_answers
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.job import Job


def assign(database: Database, job: Job) -> None:
    groups = database.execute("SELECT DISTINCT machine, account, login, local_account FROM sessions").fetchall()
    for machine, account, login, assigned in groups:
        local = _local_account(database, job, machine, account)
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
