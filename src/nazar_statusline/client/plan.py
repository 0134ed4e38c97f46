"""The plan and the models' weekly limits, from the client's own state file.

That file can hold secrets. Nothing but these two facts leaves this module, not even in an error.
"""

from __future__ import annotations

from nazar_statusline.client import profile
from nazar_statusline.core.quota import QuotaWindow, model_limits
from nazar_statusline.core.values import LATEST_TIME, at, items, number, string, text
from nazar_statusline.system import files, paths, timestamps

_NAME = ".claude.json"
_MOST_BYTES = 64 * 1024 * 1024
_LONGEST_NAME = 24


def state_file(config_dir: str) -> files.Version | None:
    """Return it. It lies in a config dir that was named, and beside the usual one."""
    places = [f"{config_dir}/{_NAME}"]
    if profile.account_key(config_dir) == profile.account_key("~/.claude"):
        places.append(paths.absolute(f"~/{_NAME}"))
    return max(filter(None, map(files.version, places)), key=lambda file: file.modified_at, default=None)


def read(file: files.Version) -> tuple[list[str], list[QuotaWindow]] | None:
    """Return the models outside the plan and the limits, or None while the file is not whole."""
    state = files.read_object(file.path, _MOST_BYTES)
    if state is None:
        return None
    account = state.get("oauthAccount")
    usage = state.get("cachedUsageUtilization")
    outside = model_limits.outside_the_plan(string(at(account, "organizationType")), string(at(account, "seatTier")))
    logins = {string(at(source, "accountUuid")) for source in (account, usage)} - {None}
    return outside, _limits(usage) if len(logins) < 2 else []  # else the figures are of an earlier login


def _limits(usage: object) -> list[QuotaWindow]:
    read_at = (number(at(usage, "fetchedAtMs"), 1000 * LATEST_TIME) or 0) / 1000
    found = []
    for limit in items(at(usage, "utilization", "limits")):
        name = text(at(limit, "scope", "model", "display_name"))
        percent = number(at(limit, "percent"), 1000)
        if at(limit, "kind") == "weekly_scoped" and name and percent is not None:
            found.append(QuotaWindow(name[:_LONGEST_NAME], percent, timestamps.read(at(limit, "resets_at")), read_at))
    return found
