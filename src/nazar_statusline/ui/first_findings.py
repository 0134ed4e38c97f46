"""What `install` found in the user's past, in a line or two."""

import time

from nazar_statusline.core import formats, quota
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries.quota_windows import windows_in
from nazar_statusline.history.queries.scope import Scope
from nazar_statusline.history.queries.usage import Usage

_DAYS_LOOKED_BACK = 90


def first_findings(database: Database, account: str) -> list[str]:
    now = time.time()
    lines = []
    usage = Usage(database, Scope(now - 7 * formats.DAY, account=account))
    total = usage.total
    if total.cost:
        cost = formats.dollars(total.cost) + ("+" if total.sessions_without_cost else "")
        sessions = formats.plural(len(usage.by("session")), "session")
        lines.append(f"Your last 7 days: ~{cost} at API prices, in {sessions}.")
    windows = windows_in(database, Scope(now - _DAYS_LOOKED_BACK * formats.DAY, account=account))
    run_outs = [
        (window.ran_out_at, window.name) for window in windows if window.ran_out_at and quota.length(window.name)
    ]
    if run_outs:
        moment, name = max(run_outs)
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
        lines.append(f"You last hit the {quota.label(name)} limit on {when}. To see why:")
        lines.append(f'  nazar-statusline explain --quota {quota.label(name)} --at "{when}"')
    return lines
