"""watch, report and history."""

import sys
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from nazar_statusline.cli import common
from nazar_statusline.core import formats
from nazar_statusline.history import records
from nazar_statusline.store.home import Home
from nazar_statusline.system import files
from nazar_statusline.views import export, tables
from nazar_statusline.views.demo import Demo
from nazar_statusline.views.source import Disk, Source
from nazar_statusline.views.summary import Summary

_TURNS_LISTED = 40
_SINCE_HELP = "A length such as 12h or 30d, or a date such as 2026-03-01."
demo_option = click.option("--demo", is_flag=True, help="Use generated data.")


def _moment(context: click.Context, parameter: click.Parameter, value: str | None) -> float:
    if value is None:
        return 0
    try:
        seconds = None if value.isdecimal() else common.seconds_in(value)  # 7 alone could be days as well as seconds
        return max(0, datetime.fromisoformat(value).timestamp() if seconds is None else time.time() - seconds)
    except (ValueError, OverflowError):
        raise click.BadParameter(_SINCE_HELP) from None


def _history() -> Iterator[records.Record]:
    """All of it, whatever the period: a session's earlier cost is needed to tell what it spent within."""
    days, console = records.day_files(Home()), Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal, refresh_per_second=4) as progress:
        task = progress.add_task("Reading the history", total=sum(files.size(str(day)) or 0 for day in days))
        yield from records.read(days, lambda size: progress.advance(task, size))


@click.command()
@common.account_option
@demo_option
def watch(config_dir: str | None, demo: bool) -> None:
    """A live dashboard of the quota and of every session."""
    source: Source = Demo() if demo else Disk(Home(), config_dir)
    if sys.stdout.isatty() and sys.stdin.isatty():
        from nazar_statusline.views.dashboard import Dashboard

        Dashboard(source).run()
    else:
        quota = tables.quota_table(source.quota(), time.time())
        common.show(*filter(None, [source.label]), quota, "", tables.sessions_table(source.snapshots()))


@click.command()
@click.option("--since", default="7d", show_default=True, callback=_moment, metavar="WHEN", help=_SINCE_HELP)
@click.option(
    "--output", default="nazar-report.html", show_default=True, type=click.Path(dir_okay=False, path_type=Path)
)
@click.option("--open", "open_it", is_flag=True, help="Open it in your browser.")
@demo_option
def report(since: float, output: Path, open_it: bool, demo: bool) -> None:
    """Write an HTML report of context, quota and cost."""
    from nazar_statusline.views.report import render

    output.write_text(render(Summary(Demo().records if demo else _history(), since, time.time()), demo), "utf-8")
    click.echo(f"Wrote {output}")
    if open_it:
        click.launch(str(output.resolve()))


@click.command()
@click.option("--since", callback=_moment, metavar="WHEN", help=_SINCE_HELP)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for spreadsheets.")
@common.json_option
def history(since: float, as_csv: bool, as_json: bool) -> None:
    """Export the history, one row a turn."""
    common.at_most_one(csv=as_csv, json=as_json)
    turns = sorted(records.turns(records.with_spending(_history(), since)), key=lambda turn: turn.last.time)
    if as_csv or as_json:
        (export.write_csv if as_csv else export.write_json)(turns, sys.stdout)
    elif turns:
        rest = f"The last {_TURNS_LISTED} of {len(turns)} turns; --csv and --json give all."
        common.show(_turns_table(turns[-_TURNS_LISTED:]), *([rest] if len(turns) > _TURNS_LISTED else []))
    else:
        click.echo("No turns were recorded in this period.")


def _turns_table(turns: list[records.Turn]) -> Table:
    table = Table(
        "When", "Project", "Model", "Turn", "Context", "Added", "Cost", "Compaction", box=None, pad_edge=False
    )
    for turn in turns:
        table.add_row(
            time.strftime("%b %d %H:%M", time.localtime(turn.last.time)),
            turn.last.project,
            turn.last.model,
            str(turn.last.turn),
            None if turn.tokens is None else formats.count(turn.tokens),
            None if turn.delta is None else formats.signed_count(turn.delta),
            None if turn.cost is None else formats.dollars(turn.cost),
            turn.compaction,
        )
    return table
