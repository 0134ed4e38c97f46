"""Setting the sync folder, and forgetting another machine."""

import os
from contextlib import suppress

import click

from nazar_statusline.cli import common
from nazar_statusline.config.load import load
from nazar_statusline.core import formats
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.history import machines, retention
from nazar_statusline.history.database import Database
from nazar_statusline.history.index import Index
from nazar_statusline.history.job import machine_id
from nazar_statusline.history.queries.scope import Scope, machine_names, machines_named
from nazar_statusline.history.queries.usage import Usage
from nazar_statusline.store.home import Home
from nazar_statusline.system import paths


def prepared_folder(home: Home, typed: str) -> str:
    """Return the path to keep, and make the folder.

    One whose parent is missing may be on a drive that is not mounted.
    """
    if not typed.strip():
        raise Refusal("sync_folder: give a folder, or run `nazar-statusline config unset sync_folder`.")
    folder = paths.absolute(typed)
    if f"{paths.real(folder)}/".startswith(f"{paths.real(home.history)}/") or paths.real(folder) == paths.real(
        home.root
    ):
        raise Refusal(f"sync_folder: {folder} is where this machine keeps its own files. Choose another.")
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise Refusal(f"sync_folder: {folder} is no folder.")
    with suppress(OSError):
        os.mkdir(folder, 0o700)
    return typed if typed.startswith("~") else folder


def follow_the_options(home: Home, is_about_the_folder: bool) -> None:
    options = load(home)
    if not options.sync_folder:
        return
    if is_about_the_folder:
        click.echo(
            f'This machine, "{machines.own_name(options)}", will write into {paths.absolute(options.sync_folder)}: '
            "figures, and the names of "
            "sessions, projects, branches, pull requests, skills, MCP servers and agents.\n"
            "No conversation text and no path goes there. Set the same folder on your other machines."
        )
    if not options.keeps_history:
        common.warn(["With history_days = 0, nothing is written there."])


def forget(home: Home, name: str, is_confirmed: bool) -> None:
    index = Index(home, progress=common.progress)
    if not index.options.keeps_history:
        raise Refusal("with history_days = 0 the history is not changed. Unset that first.")

    def find(database: Database) -> tuple[list[str], int, list[str]]:
        others = sorted(machines_named(database, name) - {machine_id(home)})
        known = sorted({known for machine, known in machine_names(database).items() if machine != machine_id(home)})
        return others, len(Usage(database, Scope(machine=name)).by("session")), known

    others, sessions, known = index.answer(find)
    if not others:
        raise Refusal(f"no other machine is named {name}. There are: {', '.join(known) or 'none'}.")
    if not is_confirmed:
        click.confirm(
            f"Delete the figures of {name} ({formats.plural(sessions, 'session')}) from this machine?", abort=True
        )
    index.answer(lambda database: retention.forget_machines(database, others))
    index.catch_up()
    common.warn(index.problems)
    click.echo(f"{name} is forgotten.")
    for machine in others if index.options.sync_folder else ():
        if os.path.isdir(folder := f"{paths.absolute(index.options.sync_folder or '')}/{machine}"):
            click.echo(f"Its files are not ours to delete. Remove {folder}, or they are read again when they change.")
