"""Saying what a value of `history_days` would delete, before it is set."""

import time

import click

from nazar_statusline.cli import common
from nazar_statusline.core import formats
from nazar_statusline.history.index import Index
from nazar_statusline.history.queries.scope import Scope
from nazar_statusline.history.queries.usage import Usage
from nazar_statusline.store.home import Home
from nazar_statusline.store.sweep import expired_log_files


def confirm_history_days(home: Home, days: int | None, is_confirmed: bool) -> None:
    """Abort unless nothing is older than so many days, or the user agrees to lose it."""
    if not days:
        click.echo(f"Nothing is deleted. To delete the history, remove {home.history} and {home.root}/index.")
        return
    now = time.time()
    older = Scope(until=max(0, now - days * formats.DAY))
    usage = Index(home, progress=common.progress).answer(lambda database: Usage(database, older))
    sessions = len(usage.by("session"))
    log_days = len(expired_log_files(home, days, now))
    if not sessions and not log_days:
        return
    total = usage.total
    amounts = [f"{formats.count(total.tokens.total)} tokens"]
    if total.cost is not None:
        amounts.append(f"~{formats.dollars(total.cost)}")
    click.echo(
        f"This deletes what is older than {days} days: {formats.plural(sessions, 'session')} "
        f"({', '.join(amounts)}), and {formats.plural(log_days, 'day')} of the log.\n"
        "Once Claude Code has deleted their transcripts, ours is the only copy."
    )
    if not is_confirmed:
        click.confirm("Delete them?", abort=True)
