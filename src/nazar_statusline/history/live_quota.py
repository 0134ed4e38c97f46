"""Keeping the ledger and what the line knows of the quota in step: the plan, refusals, and how the day began."""

import time

from nazar_statusline.core import quota
from nazar_statusline.core.formats import DAY
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.core.quota.work_days import bounds_of_day
from nazar_statusline.history import database as storage
from nazar_statusline.history import kept_answers
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.job import Job
from nazar_statusline.history.queries.scope import OF_THE_ACCOUNT
from nazar_statusline.ledger.rows import REFUSAL
from nazar_statusline.store import plans
from nazar_statusline.store.state import QuotaJournal
from nazar_statusline.system import files


def follow_the_plans(database: Database, job: Job) -> None:
    for account, config_dir in job.accounts.config_dirs.items():
        plan = plans.refresh(job.home, config_dir, _refusals(database, account), job.is_kept)
        outside = ",".join(plan.outside)
        if (storage.basis(database, f"plan {account}") or "") != outside:
            with transaction(database):
                storage.set_basis(database, f"plan {account}", outside)
                kept_answers.forget(database)


def _refusals(database: Database, account: str) -> list[QuotaWindow]:
    now = time.time()
    rows = database.execute(
        f"""SELECT other.key, json_extract(other.value, '$[1]'), time
        FROM statements INDEXED BY refusals, json_each(other_windows) AS other
        WHERE kind = '{REFUSAL}' AND {OF_THE_ACCOUNT}""",
        {"since": now - 7 * DAY, "until": now + DAY, "account": account},
    )
    return [QuotaWindow(name, 100, resets_at, moment) for name, resets_at, moment in rows if resets_at]


def tell_how_the_day_began(database: Database, job: Job) -> None:
    """Give the line the week's figure at midnight, where only the ledger has a reading from before then."""
    for account in job.accounts.config_dirs:
        if not QuotaJournal(job.home, account).logins:
            continue
        with files.Lock(job.home.accounts) as lock:
            lock.wait_for(account)
            journal = QuotaJournal(job.home, account)
            weeks = [week for login in journal.logins for week in login if week.name == quota.SEVEN_DAY]
            has_learnt = [_learn_start_of_day(database, account, week) for week in quota.current(weeks, time.time())]
            if any(has_learnt):
                journal.save_logins(journal.logins, job.accounts.config_dirs[account])


def _learn_start_of_day(database: Database, account: str, week: QuotaWindow) -> bool:
    midnight, _ = bounds_of_day(week.observed_at)
    known, seen_from = week.start_of_day(midnight)
    if seen_from is None or not week.resets_at:
        return False
    (earlier,) = database.execute(
        f"""SELECT max(seven_day) FROM statements
        WHERE {OF_THE_ACCOUNT} AND abs(seven_day_reset - :reset) <= {quota.SAME_RESET_SECONDS}""",
        {"since": week.resets_at - 7 * DAY, "until": midnight, "account": account, "reset": week.resets_at},
    ).fetchone()
    if earlier is None or earlier > known:  # the figure has fallen since
        return False
    week.day_start = earlier
    week.day_seen_from = None
    return True
