"""The machines whose work the ledger has: their names, and how far their files reach."""

import json
import os
import sys

from nazar_statusline.core.values import text
from nazar_statusline.history.archive_format import Document
from nazar_statusline.history.database import Database, basis, set_basis, transaction
from nazar_statusline.history.job import Job
from nazar_statusline.options.model import Options

_LONGEST_NAME = 40


def own_name(options: Options) -> str:
    if sys.platform == "win32":  # `platform.node` would start a slow query of the system
        host = os.environ.get("COMPUTERNAME", "")
    else:
        host = os.uname().nodename
    return options.machine_name or (text(host.partition(".")[0]) or "this machine")[:_LONGEST_NAME]


def name_of(database: Database, machine: str) -> str | None:
    (name,) = database.execute("SELECT max(name) FROM machines WHERE machine = ?", [machine]).fetchone()
    return None if name is None else str(name)


def note_own_name(database: Database, job: Job) -> None:
    if name_of(database, job.machine) != own_name(job.options) or basis(database, "machine") != job.machine:
        with transaction(database):
            set_basis(database, "machine", job.machine)
            database.execute("REPLACE INTO machines VALUES (?, ?, NULL, NULL)", [job.machine, own_name(job.options)])


def note_archived(database: Database, document: Document) -> None:
    """Take what the archive says of a machine, unless the index knows better. The latest files are read first."""
    if document.name:
        row = document.machine, document.name[:_LONGEST_NAME], document.written_at
        database.execute("INSERT OR IGNORE INTO machines VALUES (?, ?, ?, NULL)", row)


def note_synced(database: Database, document: Document) -> None:
    """Take what another machine says of itself, if that is its latest word."""
    name = document.name and document.name[:_LONGEST_NAME]
    database.execute(
        """INSERT INTO machines VALUES (?1, ?2, ?3, ?4) ON CONFLICT (machine) DO UPDATE
        SET name = ?2, written_at = ?3, others = ?4 WHERE coalesce(written_at, 0) <= ?3""",
        [document.machine, name, document.written_at or 0, json.dumps(document.others)],
    )
