"""The flags that say which part of the past a command is about, and asking the index about it."""

import difflib
import time
from collections.abc import Callable

import click

from nazar_statusline.cli import common, periods
from nazar_statusline.core.values import LATEST_TIME
from nazar_statusline.history.database import Database
from nazar_statusline.history.index import Answer, Index
from nazar_statusline.history.queries.scope import (
    Scope,
    account_in_scope,
    machine_names,
    machines_named,
    matching_projects,
    project_names,
)

machine_option = click.option("--machine", metavar="NAME", help="Only the work of this machine.")


def scope_options(default: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Return a decorator that adds the flags for a period, a project and an account."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        command = machine_option(common.account_option(command))
        command = click.option("--project", metavar="NAME", help="Only the sessions of this project.")(command)
        command = click.option(
            "--until", callback=periods.moment, metavar="WHEN", help="As --since. A day counts whole."
        )(command)
        since_help = f"{periods.WHEN} Default: {default}."
        return click.option("--since", callback=periods.moment, metavar="WHEN", help=since_help)(command)

    return decorate


def scope_of(
    since: float, until: float | None, project: str | None, config_dir: str | None, machine: str | None
) -> Scope:
    if since > time.time():
        raise click.BadParameter("that lies in the future.", param_hint="--since")
    if until is not None and until <= since:
        raise click.BadParameter("that is not after --since.", param_hint="--until")
    if until is None:
        until = LATEST_TIME
    return Scope(since, until, account_in_scope(config_dir), project, machine)


def ask(index: Index, scope: Scope, question: Callable[[Database], Answer]) -> Answer:
    """Return the answer, and print its warnings. For a mistyped project those name the nearest ones."""

    def with_the_names(database: Database) -> tuple[Answer, list[str]]:
        if scope.machine is not None and not machines_named(database, scope.machine):
            known = ", ".join(sorted(set(machine_names(database).values())))
            index.problems.append(f"No machine is named {scope.machine}. There are: {known}.")
        return question(database), project_names(database) if scope.project else []

    answer, projects = index.answer(with_the_names)
    if scope.project and not matching_projects(scope.project, projects):
        nearest = difflib.get_close_matches(scope.project, projects, n=5, cutoff=0.5) or projects[:5]
        problem = f"No project is named {scope.project}."
        common.warn([*index.problems, f"{problem} The nearest: {', '.join(nearest)}." if nearest else problem])
        index.problems.append(problem)  # a report must not name the others
    else:
        common.warn(index.problems)
    return answer
