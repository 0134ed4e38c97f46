"""How far the other machines' files reach."""

import json
import time

from nazar_statusline.core.formats import DAY
from nazar_statusline.history.database import Database, basis
from nazar_statusline.history.queries.scope import machine_names
from nazar_statusline.system import timestamps

SYNCED_MACHINES = "SELECT machine FROM machines WHERE written_at IS NOT NULL"  # it is 0 where another has passed it on
SYNCED = "synced"  # the kind of cursor for a file of the sync folder. Its offset is when that was written


_RETIRED_SECONDS = 7 * DAY


def reach_of_others(database: Database) -> dict[str, float]:
    """Return for each synced machine, by its name, the time up to which all its work has come.

    A file that its newest one tells of may be late, and then it reaches only to that file's day.
    """
    names = machine_names(database)
    found: dict[str, float] = {}
    for machine, reach, others in database.execute("SELECT machine, written_at, others FROM machines WHERE written_at"):
        for file_name, written_at in json.loads(others or "{}").items():
            query = "SELECT total(offset) FROM files WHERE kind = ? AND key = ?"
            if database.execute(query, [SYNCED, f"{machine}/{file_name}"]).fetchone()[0] < round(1000 * written_at):
                reach = min(reach, timestamps.read(f"{file_name[:10]}T00:00:00Z") or reach)
        found[names[machine]] = max(reach, found.get(names[machine], 0))
    own = names[basis(database, "machine") or ""]  # a machine that this one has taken the place of sends no more
    return {
        name: reach for name, reach in sorted(found.items()) if name != own or reach > time.time() - _RETIRED_SECONDS
    }
