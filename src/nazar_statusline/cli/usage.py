"""usage, report and history."""

import sys
import time
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import click

from nazar_statusline.cli import common, periods
from nazar_statusline.cli.scopes import ask, scope_of, scope_options
from nazar_statusline.client import profile
from nazar_statusline.core.formats import MINUTE, plural
from nazar_statusline.core.values import LATEST_TIME
from nazar_statusline.history.database import Database
from nazar_statusline.history.index import UNREADABLE, Index
from nazar_statusline.history.queries import turns_taken
from nazar_statusline.history.queries.reach import reach_of_others
from nazar_statusline.history.queries.scope import Scope, Selection
from nazar_statusline.history.queries.usage import BY_RESPONSE, GROUPINGS, Group, Usage
from nazar_statusline.store.home import Home
from nazar_statusline.ui import hints
from nazar_statusline.ui.tables import export

_TURNS_LISTED = 40
_USAGE_DAYS = 30
_GROUPING = click.Choice([*GROUPINGS, "window", "turn"], case_sensitive=False)
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for spreadsheets.")


@click.command()
@click.option("--by", "grouping", type=_GROUPING, default="day", show_default=True)
@scope_options(f"the last {_USAGE_DAYS} days")
@csv_option
@common.json_option
def usage(
    grouping: str,
    since: float | None,
    until: float | None,
    project: str | None,
    machine: str | None,
    config_dir: str | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Tokens and cost, by day, project, branch, session and more."""
    common.at_most_one(csv=as_csv, json=as_json)
    if since is None:
        last_day = date.fromtimestamp(min(time.time(), max(1, until or LATEST_TIME) - 1))
        since = periods.midnight(last_day - timedelta(days=_USAGE_DAYS - 1))
    scope = scope_of(since, until, project, config_dir, machine)
    index = Index(Home(), config_dir, common.progress)
    if grouping == "window":
        _show_windows(index, scope, as_csv, as_json)
        return
    if grouping == "turn":
        _show_turns(index, scope, as_csv, as_json)
        return

    def question(database: Database) -> tuple[Usage, list[Group], dict[str, float]]:
        usage = Usage(database, scope, by_response=grouping in BY_RESPONSE)
        return usage, usage.groups(grouping), reach_of_others(database)

    found, groups, reach = ask(index, scope, question)
    if as_csv or as_json:
        more = {"session": ["name"], "branch": ["project"]}.get(grouping, [])
        rows = (
            {"key": group.key}
            | export.row_of(group.total, export.TOTAL_COLUMNS)
            | dict.fromkeys(more, group.beside)
            | export.row_of(group.total, export.MARK_COLUMNS)
            for group in groups
        )
        _export(["key", *export.TOTAL_COLUMNS, *more, *export.MARK_COLUMNS], rows, as_csv)
    elif groups:
        from nazar_statusline.ui.tables import past

        common.show(
            past.about_usage(found, scope), past.usage_table(found, grouping, groups), "", past.cost_note(found.total)
        )
        common.show(*past.reach_notes(reach))
    else:
        click.echo(hints.no_history(index.home, index.options))


def _show_windows(index: Index, scope: Scope, as_csv: bool, as_json: bool) -> None:
    from nazar_statusline.history.queries.usage_by_window import WindowUsage, usage_by_window
    from nazar_statusline.history.queries.window_sizes import LimitChange, WindowSizes

    def question(database: Database) -> tuple[Usage, list[WindowUsage], list[LimitChange]]:
        usage = Usage(database, scope, by_response=True)
        windows = usage_by_window(database, scope, usage)
        accounts = [] if as_csv or as_json else sorted({one.window.account for one in windows if one.size})
        return usage, windows, [WindowSizes(database, account).change() for account in accounts]

    found, windows, changes = ask(index, scope, question)
    has_accounts = len({one.window.account for one in windows}) > 1
    by_key = {}
    for one in windows:
        account = index.account_names.get(one.window.account, one.window.account[:4])
        by_key[f"{one.key} ({account})" if has_accounts else one.key] = one
    if as_csv or as_json:
        rows = (
            {"key": key}
            | export.row_of(one.total, export.TOTAL_COLUMNS)
            | export.row_of(one, export.WINDOW_COLUMNS)
            | export.row_of(one.total, export.MARK_COLUMNS)
            for key, one in by_key.items()
        )
        _export(["key", *export.TOTAL_COLUMNS, *export.WINDOW_COLUMNS, *export.MARK_COLUMNS], rows, as_csv)
    elif windows:
        from nazar_statusline.ui.tables import past

        common.show(*map(past.about_the_limit, changes) if changes else [past.about_usage(found, scope)])
        common.show(past.windows_table(found, by_key), "", past.WINDOWS_NOTE, past.cost_note(found.total))
    else:
        click.echo(hints.no_history(index.home, index.options))


def _export(names: Iterable[str], rows: Iterable[export.Row], as_csv: bool) -> None:
    if as_csv:
        export.write_csv(names, rows, sys.stdout)
    else:
        export.write_json(rows, sys.stdout)


@click.command()
@scope_options("7d")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: nazar-report.html")
@click.option("--open", "open_it", is_flag=True, help="Open it in your browser.")
@common.demo_option
def report(
    since: float | None,
    until: float | None,
    project: str | None,
    machine: str | None,
    config_dir: str | None,
    output: Path | None,
    open_it: bool,
    demo: bool,
) -> None:
    """Write an HTML report of sessions, quota, cost and tokens."""
    from nazar_statusline.savings.answer import setup_of
    from nazar_statusline.savings.options import Setup
    from nazar_statusline.ui.demo import Demo
    from nazar_statusline.ui.report.data import report_data
    from nazar_statusline.ui.report.page import render, save

    end = min(until or LATEST_TIME, time.time() + MINUTE)  # with room for a clock that was just set back
    if since is None:
        since = end - timedelta(days=7).total_seconds()
    scope = scope_of(since, end, project, config_dir, machine)
    index = Index(Home(), config_dir, common.progress)
    if demo:
        data = report_data(Demo().database, replace(scope, account=None), Demo.account_names, Setup())
    else:
        setup = setup_of(index.options, profile.config_dir(config_dir))
        work_days = index.options.work_days
        data = ask(index, scope, lambda database: report_data(database, scope, index.account_names, setup, work_days))
    problems = index.problems
    if project:  # a transcript's path names its project
        problems = [f"A file {UNREADABLE}." if UNREADABLE in problem else problem for problem in problems]
    data |= {"until": min(end, time.time()), "problems": problems}
    output = save(render(data, demo, hints.no_history(index.home, index.options)), output, demo)
    click.echo(f"Wrote {output}")
    if open_it:
        click.launch(str(output.resolve()))


@click.command()
@scope_options("all")
@csv_option
@common.json_option
def history(
    since: float | None,
    until: float | None,
    project: str | None,
    machine: str | None,
    config_dir: str | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """One row a turn: `usage --by turn` over all time, for spreadsheets."""
    common.at_most_one(csv=as_csv, json=as_json)
    scope = scope_of(since or 0, until, project, config_dir, machine)
    _show_turns(Index(Home(), config_dir, common.progress), scope, as_csv, as_json)


def _show_turns(index: Index, scope: Scope, as_csv: bool, as_json: bool) -> None:
    turns, sessions = ask(
        index, scope, lambda database: (turns_taken.turns(database, scope), Selection(database, scope).facts)
    )
    if as_csv or as_json:
        _export(export.TURN_COLUMNS, (export.row_of(turn, export.TURN_COLUMNS) for turn in turns), as_csv)
    elif turns:
        from nazar_statusline.ui.tables import past

        said = f"{plural(len(turns), 'turn')}, by session."
        if len(turns) > _TURNS_LISTED:
            said = f"The last {_TURNS_LISTED} of {len(turns)} turns, by session; --csv and --json give all."
        common.show(said, past.turns_table(turns[-_TURNS_LISTED:], sessions))
    else:
        click.echo(hints.no_history(index.home, index.options))
