"""explain."""

import os
import time

import click

from nazar_statusline.api import Explanation, QuotaExplanation
from nazar_statusline.api.quota import WINDOWS, explanation_of, model_limit_of
from nazar_statusline.cli import common, periods
from nazar_statusline.cli.scopes import ask, scope_of
from nazar_statusline.cli.session import session_ids
from nazar_statusline.client import profile
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.core.values import clean
from nazar_statusline.explain.explainer import Explainer
from nazar_statusline.explain.quota import explain_window
from nazar_statusline.history.index import Index
from nazar_statusline.history.queries.scope import Scope
from nazar_statusline.sessions.snapshots import Ambiguous, Snapshots
from nazar_statusline.sessions.transcript_lookup import find_transcript
from nazar_statusline.store import captures, plans
from nazar_statusline.store.home import Home


@click.command()
@click.argument("wanted", metavar="[SESSION | FILE]", required=False, shell_complete=session_ids)
@click.option(
    "--quota", "window", type=click.Choice(list(WINDOWS)), is_flag=False, flag_value="5h", help="What used the quota."
)
@click.option("--at", callback=periods.moment, metavar="TIME", help=f"The window that held this time. {periods.WHEN}")
@click.option("--change", is_flag=True, help="Why you use more or less than before.")
@click.option("--since", callback=periods.moment, metavar="WHEN", help="With --change, the period. Default: 7d.")
@click.option("--project", metavar="NAME", help="With --change, only this project.")
@click.option("--machine", metavar="NAME", help="With --change, only this machine.")
@common.account_option
@common.json_option
def explain(
    wanted: str | None,
    window: str | None,
    at: float | None,
    change: bool,
    since: float | None,
    project: str | None,
    machine: str | None,
    config_dir: str | None,
    as_json: bool,
) -> None:
    """What fills a context; with --quota, what used the limit; with --change, why your use has changed.

    By default the current session, else the latest one of this folder; and the current window, else the last one. Exits
    with 3 if there is no transcript, or nothing to explain.
    """
    common.at_most_one(change=change, quota=window or at)
    if not change and (since is not None or project or machine):
        raise click.UsageError("--since, --project and --machine go with --change.")
    index = Index(Home(), config_dir, common.progress)
    if change and not wanted:
        from nazar_statusline.explain.change import USUAL_SECONDS

        now = time.time()
        since = now - USUAL_SECONDS if since is None else since
        _explain_change(index, scope_of(since, now, project, config_dir, machine), as_json)
    elif window is None and at is None and not change:
        _explain_session(index, wanted, config_dir, as_json)
    elif wanted:
        raise click.UsageError("--quota, --at and --change cover all of an account's sessions, so name none.")
    else:
        _explain_quota(index, window or "5h", at, config_dir, as_json)


def _explain_change(index: Index, scope: Scope, as_json: bool) -> None:
    from rich.text import Text

    from nazar_statusline.api.change import change_of
    from nazar_statusline.explain.change import find_change
    from nazar_statusline.ui.tables import change

    answer = ask(index, scope, lambda database: find_change(database, scope))
    common.warn(list(answer.warnings))
    if as_json:
        common.print_json(change_of(answer, index.problems).as_dict())
    elif answer.change is not None:
        common.show(*change.whole(answer))
    else:
        common.show(*map(Text, change.notes(answer)))
    if answer.lacking:
        common.unknown(f"too little history to compare: {answer.lacking}.")


def _explain_quota(index: Index, window: str, at: float | None, config_dir: str | None, as_json: bool) -> None:
    answer = explain_window(index, WINDOWS[window], at, config_dir)
    common.warn(index.problems)
    if answer is None:
        limits = []
        if window == "7d" and at is None:
            limits = plans.refresh(index.home, profile.config_dir(config_dir), is_kept=False).limits(time.time())
        if as_json:
            common.print_json(
                QuotaExplanation(window=window, model_limits=tuple(map(model_limit_of, limits))).as_dict()
            )
        elif limits:
            from nazar_statusline.ui.tables.live import model_limit_lines

            common.show(*model_limit_lines(limits, time.time()))
        when = "yet" if at is None else "for that time"
        common.unknown(f"nothing is known of the {window} quota {when}, and there is no work to explain.")
    common.warn(answer.warnings)
    if as_json:
        common.print_json(explanation_of(answer, index.problems).as_dict())
    else:
        from nazar_statusline.ui.tables import quota

        common.show(*quota.whole(answer))


def _explain_session(index: Index, wanted: str | None, config_dir: str | None, as_json: bool) -> None:
    named = wanted or os.environ.get("CLAUDE_CODE_SESSION_ID")
    sought = clean(named) if named else "a session in this folder"
    problem = f"no transcript of {sought}. Give a session's id or name, or a file."
    try:
        path = find_transcript(wanted, config_dir)
    except Ambiguous as ambiguous:
        path = None
        problem = str(ambiguous)
    if not path:
        if as_json:
            common.print_json(Explanation().as_dict())
        common.unknown(problem)
    explainer = Explainer(path)
    found = explainer.explanation()
    if as_json:
        common.print_json(found.as_dict())
    else:
        from nazar_statusline.ui.tables import explanation

        known = Snapshots(config_dir).of([captures.find(index.home, found.session_id or "")])
        name = f" ({known[0].name})" if known and known[0].name else ""
        which = "" if named else ", the latest of this folder"
        common.show(*explanation.whole(found, clean(f"Session {found.session_id}{name}{which}")))
    try:
        index.catch_up(only=list(explainer.readers))
    except Refusal as refusal:
        index.problems.append(str(refusal))
    common.warn(index.problems)
