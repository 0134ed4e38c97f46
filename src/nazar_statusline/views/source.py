"""Where the dashboard gets its figures."""

import time
from typing import Protocol

from nazar_statusline.api import snapshots
from nazar_statusline.api.snapshots import Snapshot
from nazar_statusline.core import quota
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.history import records
from nazar_statusline.history.records import Record
from nazar_statusline.options.load import load
from nazar_statusline.store import captures
from nazar_statusline.store.home import Home
from nazar_statusline.system import files

MOST_SESSIONS = 100
_RENDER_SECONDS = 0.25


class Source(Protocol):
    label: str

    def version(self) -> object:
        """Something cheap to get, which changes whenever a session renders."""

    def snapshots(self) -> list[Snapshot]: ...

    def quota(self) -> list[QuotaWindow]: ...

    def history_of(self, snapshot: Snapshot) -> list[Record]: ...


class Disk:
    label = ""

    def __init__(self, home: Home, config_dir: str | None) -> None:
        self.home = home
        self.config_dir = config_dir

    def version(self) -> object:
        # Every capture is a rename, which touches the folder. The state follows it, so look once more after that.
        captured_at = files.modified_at(self.home.captures) or 0
        return captured_at, time.time() - captured_at > _RENDER_SECONDS

    def snapshots(self) -> list[Snapshot]:
        found = map(captures.read, captures.latest_paths(self.home)[:MOST_SESSIONS])
        return snapshots.of(self.home, found, load(self.home), time.time(), self.config_dir)

    def quota(self) -> list[QuotaWindow]:
        return quota.current(snapshots.account_quota(self.home, self.config_dir) or [], time.time())

    def history_of(self, snapshot: Snapshot) -> list[Record]:
        days = records.day_files(self.home, snapshot.state.first_seen_at or time.time())
        return [record for record in records.read(days) if record.session == snapshot.session_id]
