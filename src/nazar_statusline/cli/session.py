"""session, sessions and limits."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

import click

from nazar_statusline.api import Session, read_sessions
from nazar_statusline.api.limits import limits_of
from nazar_statusline.api.sessions import session_of
from nazar_statusline.cli import common
from nazar_statusline.client import profile, session_registry
from nazar_statusline.config.load import load
from nazar_statusline.core import quota
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.core.values import clean
from nazar_statusline.history.later_work import LaterWork
from nazar_statusline.sessions.snapshots import Ambiguous, Snapshots
from nazar_statusline.store import captures, known_accounts
from nazar_statusline.store.home import Home
from nazar_statusline.ui import hints
from nazar_statusline.ui.bars import FORMATS, Shown

_FOLLOW_SECONDS = 0.5


def session_ids(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [name for path in captures.latest_paths(Home()) if (name := Path(path).stem).startswith(start)]


@click.command()
@click.argument("session_id", metavar="[ID]", required=False, shell_complete=session_ids)
@common.account_option
@common.json_option
def session(session_id: str | None, config_dir: str | None, as_json: bool) -> None:
    """The figures of one session: `sessions ID`, where ID defaults to CLAUDE_CODE_SESSION_ID.

    ID may also be its name or the start of its id. Exits with 3 if the session is unknown.
    """
    _show_session(session_id, config_dir, as_json)


def _show_session(session_id: str | None, config_dir: str | None, as_json: bool) -> None:
    named = session_id or os.environ.get("CLAUDE_CODE_SESSION_ID") or None
    cause = "give a session's id or name, as CLAUDE_CODE_SESSION_ID is not set"
    if named:
        cause = f"no session {clean(named)} has been seen"
    problem = f"{cause}. `nazar-statusline sessions` lists those there are."
    try:
        snapshot = Snapshots(config_dir).find_to_show(session_id or None)
    except Ambiguous as ambiguous:
        snapshot = None
        problem = str(ambiguous)
    if as_json:
        readings = session_of(snapshot) if snapshot else Session(session_id=named)
        common.print_json(readings.as_dict())
    elif snapshot:
        from nazar_statusline.ui.tables import live

        common.show(live.about_session(snapshot), live.session_details(snapshot))
    if not snapshot:
        common.unknown(problem)


@click.command()
@click.argument("session_id", metavar="[ID]", required=False, shell_complete=session_ids)
@common.account_option
@common.json_option
@click.option("--next", "go_to_next", is_flag=True, help="Go to the tmux pane of the one that has waited longest.")
def sessions(session_id: str | None, config_dir: str | None, as_json: bool, go_to_next: bool) -> None:
    """List the sessions, the latest first, or with an ID show that one."""
    common.at_most_one(json=as_json, next=go_to_next)
    if session_id and go_to_next:
        raise click.UsageError("--next chooses the session, so name none.")
    if session_id:
        _show_session(session_id, config_dir, as_json)
    elif go_to_next:
        _go_to_the_longest_waiting(config_dir)
    elif as_json:
        common.print_json([one.as_dict() for one in read_sessions(config_dir=config_dir)])
    else:
        from nazar_statusline.ui.tables import live

        if found := Snapshots(config_dir).listed():
            common.show(live.about_sessions(found), live.sessions_table(found))
        else:
            common.show(hints.no_sessions(Home()))


def _go_to_the_longest_waiting(config_dir: str | None) -> None:
    from nazar_statusline.ui.dashboard import actions

    if config_dir:
        folders = [profile.config_dir(config_dir)]
    else:
        folders = list(known_accounts.Accounts(Home()).config_dirs.values())
    waiting = session_registry.waiting(folders)
    if not waiting:
        click.echo(actions.NOBODY_WAITS)
        return
    longest = next((one for one in waiting if one.tmux_pane), waiting[0])
    if obstacle := actions.jump_to_pane(longest):
        raise Refusal(f"{longest.name or longest.folder_name or 'a session'} is waiting. {obstacle}")


@click.command()
@common.config_dir_option
@common.json_option
@click.option("--format", "form", type=click.Choice(list(FORMATS)), help="For a status bar or for monitoring.")
@click.option("--write", "target", is_flag=False, flag_value="", metavar="[PATH]", help="Update ~/.nazar/limits.json.")
@click.option("--follow", is_flag=True, help="Keep running, and print again on each change.")
def limits(config_dir: str | None, as_json: bool, form: str | None, target: str | None, follow: bool) -> None:
    """The account's quota, and what a day may take so that the week lasts."""
    common.at_most_one(json=as_json, format=form)
    home = Home()
    later_work = LaterWork(home, config_dir)
    work_days = load(home).work_days
    printed = None
    for known, now in _readings(later_work, follow):
        current = quota.current(known or [], now)
        old = later_work.old_ones(current, now)
        document = limits_of(known, old, now).as_dict()
        text = FORMATS[form](Shown(current, now, old, work_days)) if form else None
        news: object = text
        if not form or target is not None:
            news = (text, old, json.dumps(document["providers"]))
        if news == printed:
            continue
        printed = news
        if text is not None:
            click.echo(text)
        elif as_json:
            click.echo(json.dumps(document, indent=None if follow else 2))
        elif target is None:
            _show_limits(later_work, current, bool(old), work_days, now)
        if target is not None:
            from nazar_statusline.ui import limits_file

            path = Path(target or f"{home.root}/limits.json")
            has_changed = limits_file.write(path, document, now)
            if not (form or as_json):
                click.echo(f"Wrote {path}" if has_changed else f"Nothing newer than {path} is known.")


def _show_limits(
    later_work: LaterWork, current: list[QuotaWindow], is_old: bool, work_days: list[str], now: float
) -> None:
    from nazar_statusline.ui.tables import live

    sentences = [budget.sentence()] if (budget := later_work.budget(work_days)) else []
    of_models = live.model_limit_lines(later_work.model_limits(), now)
    answer = [live.about_quota(current, work_days, now)] if current and not is_old else []
    common.show(*answer, live.quota_table([("", current)], work_days, now), *sentences, *of_models)
    if is_old:
        common.show(live.OLD_QUOTA)


def _readings(later_work: LaterWork, follow: bool) -> Iterator[tuple[list[QuotaWindow] | None, float]]:
    while True:
        yield later_work.windows(), time.time()
        if not follow:
            return
        time.sleep(_FOLLOW_SECONDS)
