"""Keeping the ledger and what the line knows of the quota in step: the plan, refusals, and how the day began."""

import time

from nazar_statusline.core import quota
from nazar_statusline.core.formats import DAY
from nazar_statusline.core.quota import QuotaWindow, logins
from nazar_statusline.core.quota.work_days import bounds_of_day
from nazar_statusline.history import database as storage
from nazar_statusline.history import kept_answers
from nazar_statusline.history.database import Database, transaction
from nazar_statusline.history.job import Job
from nazar_statusline.history.queries.reach import SYNCED_MACHINES
from nazar_statusline.history.queries.scope import ACTIVE_SESSIONS, OF_THE_ACCOUNT
from nazar_statusline.ledger.rows import REFUSAL
from nazar_statusline.store import plans
from nazar_statusline.store.state import QuotaJournal
from nazar_statusline.system import files

_SESSIONS_HEARD = 8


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


def tell_the_line(database: Database, job: Job) -> None:
    """Give the line what only the ledger has: other machines' readings, and the week's figure at midnight."""
    for account, config_dir in job.accounts.config_dirs.items():
        heard_elsewhere = _latest_of_other_machines(database, account)
        if not heard_elsewhere and not QuotaJournal(job.home, account).logins:
            continue
        with files.Lock(job.home.accounts) as lock:
            lock.wait_for(account)
            known = QuotaJournal(job.home, account).logins
            before = list(map(quota.dump, known))
            now = time.time()
            for windows in heard_elsewhere:
                known = logins.offer(known, quota.current(windows, now), logins.FIRST, now, windows[0].observed_at)
            for week in quota.current([window for login in known for window in login], now):
                if week.name == quota.SEVEN_DAY:
                    _learn_start_of_day(database, account, week, is_shared=bool(heard_elsewhere))
            if list(map(quota.dump, known)) != before:
                QuotaJournal(job.home, account).save_logins(known, config_dir)


def _latest_of_other_machines(database: Database, account: str) -> list[logins.Login]:
    now = time.time()
    query = """SELECT time, five_hour, five_hour_reset, seven_day, seven_day_reset FROM statements
        WHERE session = ? AND coalesce(five_hour, seven_day) IS NOT NULL ORDER BY time DESC LIMIT 1"""
    sessions = database.execute(
        f"""{ACTIVE_SESSIONS} AND local_account = :account
        AND machine IN ({SYNCED_MACHINES}) ORDER BY time DESC LIMIT {_SESSIONS_HEARD}""",
        {"since": now - 7 * DAY, "until": now + DAY, "account": account},
    )
    found = []
    for (session,) in reversed(sessions.fetchall()):
        for moment, five_hour, five_hour_reset, seven_day, seven_day_reset in database.execute(query, [session]):
            windows = [
                QuotaWindow(quota.FIVE_HOUR, five_hour, five_hour_reset, moment),
                QuotaWindow(quota.SEVEN_DAY, seven_day, seven_day_reset, moment),
            ]
            found.append([window for window in windows if window.resets_at and window.percent is not None])
    return list(filter(None, found))


def _learn_start_of_day(database: Database, account: str, week: QuotaWindow, is_shared: bool) -> None:
    midnight, _ = bounds_of_day(week.observed_at)
    known, seen_from = week.start_of_day(midnight)
    if not week.resets_at or (seen_from is None and not is_shared):
        return
    (earlier,) = database.execute(
        f"""SELECT max(seven_day) FROM statements
        WHERE {OF_THE_ACCOUNT} AND abs(seven_day_reset - :reset) <= {quota.SAME_RESET_SECONDS}""",
        {"since": week.resets_at - 7 * DAY, "until": midnight, "account": account, "reset": week.resets_at},
    ).fetchone()
    lowest, highest = (0, known) if seen_from else (known, week.percent)  # any higher, and it has fallen since
    if earlier is not None and lowest <= earlier <= highest:
        week.day_start = earlier
        week.day_seen_from = None
