"""watch."""

import shutil
import sys
import time

import click

from nazar_statusline.cli import common
from nazar_statusline.store.home import Home
from nazar_statusline.ui.dashboard import listing
from nazar_statusline.ui.dashboard.source import Disk, Source
from nazar_statusline.ui.demo import Demo

_INDEX_SECONDS = 4
_NO_SHARES_YET = "The index is locked or still being read, so the shares of the quota are missing."


@click.command()
@common.account_option
@common.demo_option
def watch(config_dir: str | None, demo: bool) -> None:
    """A live dashboard of the quota and of every session."""
    source: Source = Demo() if demo else Disk(Home(), config_dir)
    if sys.stdout.isatty() and sys.stdin.isatty():
        from nazar_statusline.ui.dashboard.app import Dashboard

        Dashboard(source).run()
        return
    overview = source.overview()
    if isinstance(source, Disk):
        source.wait_for_the_index(_INDEX_SECONDS)
        overview = source.overview()
    common.warn(overview.problems if overview.index_version or demo else [_NO_SHARES_YET])
    if sys.stdout.isatty():
        width = shutil.get_terminal_size().columns
    else:
        width = common.PIPE_COLUMNS
    sessions = listing.as_table(overview, width) if overview.snapshots else source.why_empty
    common.show(*filter(None, [source.label]), listing.quota_and_its_users(overview, time.time()), "", sessions)
