"""An account's quota as it stands on disk."""

import os
import time

from nazar_statusline.client import profile
from nazar_statusline.core.payload import Payload
from nazar_statusline.core.quota import logins
from nazar_statusline.core.quota.logins import Login
from nazar_statusline.options.model import Options
from nazar_statusline.sessions.replay import replayed
from nazar_statusline.store import captures
from nazar_statusline.store.home import Home
from nazar_statusline.store.state import QuotaJournal
from nazar_statusline.system import files

_CAPTURES_CONSULTED = 50


def account_quota(home: Home, config_dir: str | None) -> Login | None:
    """None if nothing was ever captured. Windows that have reset are still listed."""
    known = account_logins(home, config_dir)
    return None if known is None else logins.latest(known, time.time())


def account_logins(home: Home, config_dir: str | None) -> list[Login] | None:
    """What we stored, and on top of it what another wrapper has captured since."""
    folder, now = profile.config_dir(config_dir), time.time()
    account = profile.account_key(folder)
    journal = QuotaJournal(home, account)
    known = None if journal.latest is None else journal.logins
    stored_at = files.modified_at(journal.path) or 0
    later = [
        path
        for path in captures.latest_paths(home)[:_CAPTURES_CONSULTED]
        if (files.modified_at(path) or 0) >= stored_at
    ]
    is_chosen = bool(config_dir or os.environ.get("CLAUDE_CONFIG_DIR")) and folder != profile.config_dir("~/.claude")
    is_only_source = not files.names(home.accounts)
    for capture in sorted(filter(None, map(captures.read, later)), key=lambda capture: capture.updated_at or 0):
        outcome, _ = replayed(home, capture, Options(), now, logins_of=lambda _: [])
        payload = outcome.inputs.payload
        may_be_anyones = not outcome.state.account and (is_only_source or "/projects/" not in _transcript_of(payload))
        if belongs(payload, outcome.state.account, folder) or (may_be_anyones and not is_chosen):
            known = logins.offer(known or [], payload.quota, outcome.weight, min(now, capture.updated_at or now))
    return known


def belongs(payload: Payload, account: str | None, config_dir: str) -> bool:
    if account:
        return account == profile.account_key(config_dir)
    # Another wrapper's capture names no account, but the client keeps transcripts in the config dir.
    return _transcript_of(payload).startswith(config_dir + "/")


def _transcript_of(payload: Payload) -> str:
    return (payload.transcript_path or "").replace("\\", "/")
