"""An account's quota as it stands on disk. Every reader outside a render gets its figures here."""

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
from nazar_statusline.store.known_accounts import Accounts
from nazar_statusline.store.state import QuotaJournal
from nazar_statusline.system import files, paths

_CAPTURES_CONSULTED = 50


def account_quota(home: Home, config_dir: str | None) -> Login | None:
    """Return the windows of the login that was heard from last, also those that have reset. None if there is none."""
    known = account_logins(home, config_dir)
    if known is None:
        return None
    return logins.latest(known, time.time())


def account_logins(home: Home, config_dir: str | None) -> list[Login] | None:
    """Return what we stored, and on top of it what another wrapper has captured since."""
    folder = profile.config_dir(config_dir)
    account = profile.account_key(folder)
    keys = [account, *(old for old, new in Accounts(home, folder).aliases.items() if new == account)]
    journals = [QuotaJournal(home, key) for key in keys]
    known = _stored_logins(journals)
    stored_at = max(files.modified_at(journal.path) or 0 for journal in journals)
    is_chosen = bool(config_dir or os.environ.get("CLAUDE_CONFIG_DIR")) and account != profile.account_key("~/.claude")
    is_only_source = not any(name.endswith(".jsonl") for name in files.names(home.accounts))
    now = time.time()
    for capture in _captured_since(home, stored_at):
        outcome, _ = replayed(home, capture, Options(), now, logins_of=lambda _: [])
        payload = outcome.inputs.payload
        if outcome.state.account:
            is_its = outcome.state.account in keys
        else:
            may_be_anyones = is_only_source or "/projects/" not in _transcript_of(payload)
            is_its = has_transcript_in(payload, folder) or (may_be_anyones and not is_chosen)
        if is_its:
            known = logins.offer(known or [], payload.quota, outcome.quota_novelty, min(now, capture.updated_at or now))
    return known


def _stored_logins(journals: list[QuotaJournal]) -> list[Login] | None:
    """Join the journals of one account, of which earlier releases kept one for each link to its config dir."""
    written = [journal for journal in journals if journal.latest is not None]
    if len(written) < 2:
        if not written:
            return None
        return written[0].logins
    known: list[Login] = []
    for login in sorted((login for journal in written for login in journal.logins), key=_observed_at):
        known = logins.offer(known, login, logins.NEWS, _observed_at(login))
    return known


def _observed_at(login: Login) -> float:
    return max(window.observed_at for window in login)


def _captured_since(home: Home, moment: float) -> list[captures.Capture]:
    latest = captures.latest_paths(home)[:_CAPTURES_CONSULTED]
    found = (captures.read(path) for path in latest if (files.modified_at(path) or 0) >= moment)
    return sorted(filter(None, found), key=lambda capture: capture.updated_at or 0)


def has_transcript_in(payload: Payload, config_dir: str) -> bool:
    """Return whether a payload belongs to this config dir.

    Another wrapper's capture names no account, but the client keeps transcripts in the config dir.
    """
    path = _transcript_of(payload)
    above, is_in_projects, _ = path.rpartition("/projects/")
    return path.startswith(config_dir + "/") or bool(is_in_projects and paths.real(above) == paths.real(config_dir))


def _transcript_of(payload: Payload) -> str:
    return (payload.transcript_path or "").replace("\\", "/")
