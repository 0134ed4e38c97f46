"""Sessions and quota as they stand on disk, with all that the views show. Not part of the public API."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from nazar_statusline.client import profile
from nazar_statusline.core import quota
from nazar_statusline.core.figures import Figures, is_recent
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.core.reading import Reading
from nazar_statusline.core.session import SessionState
from nazar_statusline.options.model import Options
from nazar_statusline.store import captures, state
from nazar_statusline.store.captures import Capture
from nazar_statusline.store.home import Home
from nazar_statusline.system import files

_FOREIGN_CAPTURES_CONSULTED = 50


@dataclass(frozen=True)
class Snapshot:
    session_id: str | None
    figures: Figures
    state: SessionState
    age: float | None
    options: Options

    @property
    def is_fresh(self) -> bool:
        return self.figures.is_fresh(self.age, self.options)

    @property
    def is_quiet(self) -> bool:
        return not is_recent(self.age, self.options)


def of(
    home: Home, found: Iterable[Capture | None], options: Options, now: float, config_dir: str | None = None
) -> list[Snapshot]:
    """The latest first. With `config_dir`, only the sessions of that account."""
    snapshots = []
    for capture in sorted(filter(None, found), key=lambda capture: -(capture.updated_at or 0)):
        figures, session = state.figures_of(home, capture, options, now)
        if config_dir is None or _belongs(figures.reading, session.account, profile.config_dir(config_dir)):
            snapshots.append(Snapshot(capture.session_id, figures, session, capture.age(now), options))
    return snapshots


def _belongs(reading: Reading, account: str | None, config_dir: str) -> bool:
    if account:
        return account == profile.account_key(config_dir)
    # Another wrapper's capture names no account, but the client keeps transcripts in the config dir.
    return (reading.transcript_path or "").replace("\\", "/").startswith(config_dir + "/")


def account_quota(home: Home, config_dir: str | None) -> list[QuotaWindow] | None:
    """None if nothing was ever captured. Windows that have reset are still listed."""
    folder = profile.config_dir(config_dir)
    shared = state.load_quota(home, profile.account_key(folder))
    if shared is not None or any(name.endswith(".jsonl") for name in files.names(home.accounts)):
        return shared
    # Only another wrapper has been capturing, so the quota has to be put together from its captures.
    is_chosen = config_dir or os.environ.get("CLAUDE_CONFIG_DIR")
    for capture in filter(None, map(captures.read, captures.latest_paths(home)[:_FOREIGN_CAPTURES_CONSULTED])):
        reading = Reading(capture.payload)
        if not is_chosen or _belongs(reading, None, folder):
            shared = quota.merge(shared or [], reading.quota, None, True, capture.updated_at or 0)
    return shared
