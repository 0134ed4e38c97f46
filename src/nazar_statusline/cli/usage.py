"""usage, report and history."""

import difflib
import os
import sys
import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

import click

from nazar_statusline.cli import common, periods
from nazar_statusline.client import profile
from nazar_statusline.core.formats import MINUTE
from nazar_statusline.core.values import LATEST_TIME
from nazar_statusline.history.database import Database
from nazar_statusline.history.index import Answer, Index
from nazar_statusline.history.queries import turns_taken
from nazar_statusline.history.queries.scope import Scope, project_names
from nazar_statusline.history.queries.usage import GROUPINGS, Usage
from nazar_statusline.store.home import Home
from nazar_statusline.ui import hints
from nazar_statusline.ui.tables import export

_TURNS_LISTED, _USAGE_DAYS = 40, 30
_REPORT_NAME = "nazar-report.html"
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for spreadsheets.")


def _scope_options(default: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        command = common.account_option(command)
        command = click.option("--project", metavar="NAME", help="Only the sessions of this project.")(command)
        command = click.option(
            "--until", callback=periods.moment, metavar="WHEN", help="As --since. A day counts whole."
        )(command)
        since_help = f"{periods.WHEN} Default: {default}."
        return click.option("--since", callback=periods.moment, metavar="WHEN", help=since_help)(command)

    return decorate


def _scope(since: float, until: float | None, project: str | None, config_dir: str | None) -> Scope:
    if since > time.time():
        raise click.BadParameter("that lies in the future.", param_hint="--since")
    if until is not None and until <= since:
        raise click.BadParameter("that is not after --since.", param_hint="--until")
    account = profile.account_key(profile.config_dir(config_dir)) if config_dir else None
    return Scope(since, LATEST_TIME if until is None else until, account, project)


def _ask(index: Index, scope: Scope, question: Callable[[Database], Answer]) -> Answer:
    """A mistyped project gives an empty answer, so the nearest names go with it."""
    answer, projects = index.ask(
        lambda database: (question(database), project_names(database) if scope.project else [])
    )
    if scope.project and scope.project not in projects:
        nearest = difflib.get_close_matches(scope.project, projects, n=5, cutoff=0.5) or projects[:5]
        index.problems.append(
            f"No project is named {scope.project}." + f" The nearest: {', '.join(nearest)}." * bool(nearest)
        )
    common.warn(index.problems)
    return answer


@click.command()
@click.option("--by", "grouping", type=click.Choice(list(GROUPINGS)), default="day", show_default=True)
@_scope_options(f"the last {_USAGE_DAYS} days")
@csv_option
@common.json_option
def usage(
    grouping: str,
    since: float | None,
    until: float | None,
    project: str | None,
    config_dir: str | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Tokens and cost, from the transcripts and the history."""
    common.at_most_one(csv=as_csv, json=as_json)
    if since is None:
        last_day = date.fromtimestamp(min(time.time(), max(1, until or LATEST_TIME) - 1))
        since = periods.midnight(last_day - timedelta(days=_USAGE_DAYS - 1))
    config_dir = config_dir or os.environ.get("CLAUDE_CONFIG_DIR")
    scope, index = _scope(since, until, project, config_dir), Index(Home(), config_dir, common.progress)
    found = _ask(index, scope, lambda database: Usage(database, scope, by_hour=grouping == "hour"))
    totals = found.by(grouping)
    if grouping in ("project", "model", "session"):
        totals = dict(sorted(totals.items(), key=lambda item: (-(item[1].cost or 0), -sum(item[1].counts))))
    if as_csv or as_json:
        rows = [export.usage_row(key, total) for key, total in totals.items()]
        keys: tuple[str, ...] = export.USAGE_KEYS
        if grouping == "session":
            keys, rows = (*keys, "name"), [(*row, found.sessions[str(row[0])].name) for row in rows]
        (export.write_csv if as_csv else export.write_json)(keys, rows, sys.stdout)
    elif totals:
        from nazar_statusline.ui.tables import past

        common.show(past.usage_table(found, grouping, totals), "", past.cost_note(found.total()))
    else:
        click.echo(hints.no_history(index.home, index.options))


@click.command()
@_scope_options("7d")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help=f"Default: {_REPORT_NAME}")
@click.option("--open", "open_it", is_flag=True, help="Open it in your browser.")
@common.demo_option
def report(
    since: float | None,
    until: float | None,
    project: str | None,
    config_dir: str | None,
    output: Path | None,
    open_it: bool,
    demo: bool,
) -> None:
    """Write an HTML report of sessions, quota, cost and tokens."""
    from nazar_statusline.system import durable
    from nazar_statusline.ui.demo import Demo
    from nazar_statusline.ui.report.data import report_data
    from nazar_statusline.ui.report.page import render

    end = min(until or LATEST_TIME, time.time() + MINUTE)  # with room for a clock that was just set back
    scope = _scope(end - timedelta(days=7).total_seconds() if since is None else since, end, project, config_dir)
    index = Index(Home(), config_dir, common.progress)
    if demo:
        data = report_data(Demo().database, scope, Demo.account_names)
    else:
        data = _ask(index, scope, lambda database: report_data(database, scope, index.account_names))
    page = render(
        data | {"until": min(end, time.time()), "problems": index.problems},
        demo,
        hints.no_history(index.home, index.options),
    ).encode()
    if output:
        output.write_bytes(page)
    else:  # a folder that somebody else made may hold a link of that name
        durable.write_in_place_of(output := Path(_REPORT_NAME), page)
    click.echo(f"Wrote {output}")
    if open_it:
        click.launch(str(output.resolve()))


@click.command()
@_scope_options("all")
@csv_option
@common.json_option
def history(
    since: float | None, until: float | None, project: str | None, config_dir: str | None, as_csv: bool, as_json: bool
) -> None:
    """Export the history, one row a turn."""
    common.at_most_one(csv=as_csv, json=as_json)
    scope, index = _scope(since or 0, until, project, config_dir), Index(Home(), config_dir, common.progress)
    turns = _ask(index, scope, lambda database: list(turns_taken.turns(database, scope)))
    if as_csv or as_json:
        (export.write_csv if as_csv else export.write_json)(export.TURN_KEYS, map(export.turn_row, turns), sys.stdout)
    elif turns:
        from nazar_statusline.ui.tables import past

        rest = f"The last {_TURNS_LISTED} of {len(turns)} turns; --csv and --json give all."
        common.show(past.turns_table(turns[-_TURNS_LISTED:]), *([rest] if len(turns) > _TURNS_LISTED else []))
    else:
        click.echo(hints.no_history(index.home, index.options))
