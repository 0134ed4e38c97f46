"""watch."""

import shutil
import sys
import time

import click

from nazar_statusline.cli import common
from nazar_statusline.store.home import Home
from nazar_statusline.views import session_rows, tables
from nazar_statusline.views.demo import Demo
from nazar_statusline.views.source import Disk, Source


@click.command()
@common.account_option
@common.demo_option
def watch(config_dir: str | None, demo: bool) -> None:
    """A live dashboard of the quota and of every session."""
    source: Source = Demo() if demo else Disk(Home(), config_dir, common.progress)
    if sys.stdout.isatty() and sys.stdin.isatty():
        from nazar_statusline.views.dashboard import Dashboard

        Dashboard(source).run()
        return
    overview = source.overview()
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else common.PIPE_COLUMNS
    sessions = session_rows.as_table(overview, width) if overview.snapshots else source.why_empty
    common.show(*filter(None, [source.label]), tables.quota_table(overview.quotas, time.time()), "", sessions)
