"""savings."""

import time
from pathlib import Path

import click

from nazar_statusline.api.savings import savings_of
from nazar_statusline.cli import common
from nazar_statusline.cli.scopes import ask, scope_of, scope_options
from nazar_statusline.client import profile
from nazar_statusline.config import kinds
from nazar_statusline.core import quota
from nazar_statusline.core.formats import DAY
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.explain.quota import explain_window
from nazar_statusline.history.index import Index
from nazar_statusline.savings import setup
from nazar_statusline.savings.answer import USUAL_DAYS, SavingsAnswer, savings_question
from nazar_statusline.savings.options import (
    APPLICABLE,
    BY_HAND,
    COMPACT_EARLIER,
    FRESH_START,
    SUBAGENT_MODEL,
    USUAL_POINT,
    Saving,
)
from nazar_statusline.store.home import Home

_LOWEST_POINT = 67_000  # that of the smallest window that the client takes


class _Applicable(click.Choice[str]):
    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value in BY_HAND:
            raise Refusal(
                f"{value} is advice only, since only you can weigh it: see {BY_HAND[str(value)]} in Claude Code."
            )
        return super().convert(value, param, ctx)


def _point(context: click.Context, parameter: click.Parameter, value: str | None) -> int | None:
    try:
        point = None if value is None else int(str(kinds.TOKENS.convert(value)))
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
    if point is not None and not _LOWEST_POINT <= point < 1_000_000:
        raise click.BadParameter("give from 67k to under 1M.")
    return point


_NAMES = _Applicable(APPLICABLE)


@click.command()
@scope_options(f"the last {USUAL_DAYS} days")
@click.option("--apply", "to_apply", type=_NAMES, help="Show an option's change, ask, and make it.")
@click.option("--point", callback=_point, metavar="TOKENS", help="Where compact-earlier compacts, such as 250k.")
@click.option("--undo", "to_undo", type=_NAMES, help="Take an applied option back.")
@click.option("--yes", is_flag=True, help="With --apply, do not ask.")
@common.json_option
def savings(
    since: float | None,
    until: float | None,
    project: str | None,
    machine: str | None,
    config_dir: str | None,
    to_apply: str | None,
    point: int | None,
    to_undo: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """What would stretch your plan, from a replay of your own history."""
    common.at_most_one(apply=to_apply, undo=to_undo, json=as_json)
    if point and to_apply != COMPACT_EARLIER:
        raise click.UsageError(f"--point goes with --apply {COMPACT_EARLIER}.")
    folder = profile.config_dir(config_dir)
    if to_undo:
        _undo(to_undo, folder)
        return
    if since is None:
        since = max(0, min(time.time(), until or time.time()) - USUAL_DAYS * DAY)
    scope = scope_of(since, until, project, config_dir, machine)
    index = Index(Home(), config_dir, common.progress)
    answer = ask(index, scope, savings_question(index.home, index.options, scope, folder))
    if to_apply:
        _refuse_if_useless(to_apply, folder)
        _apply(to_apply, _advised(to_apply, point, answer, index, config_dir), point, folder, is_confirmed=yes)
    elif as_json:
        common.print_json(savings_of(answer, index.problems).as_dict())
    else:
        from nazar_statusline.ui.tables import savings as wording

        common.show(*wording.whole(answer))


def _refuse_if_useless(name: str, config_dir: str) -> None:
    """Refuse a change that would not work here or in any recent project, or that would do harm in one."""
    in_projects = [setup.obstacle(name, config_dir, folder) for folder in setup.recent_projects(Home(), config_dir)]
    obstacles = list(filter(None, in_projects))
    if here := setup.obstacle(name, config_dir, Path.cwd().as_posix()):
        raise Refusal(here)
    if obstacles and (name == SUBAGENT_MODEL or all(in_projects)):
        raise Refusal(obstacles[0])
    common.warn(obstacles)


def _advised(
    name: str, point: int | None, answer: SavingsAnswer, index: Index, config_dir: str | None
) -> tuple[Saving, str] | None:
    """Return the option as it was advised, and of what it saves a part: this period, or else a latest window."""

    def among(savings: list[Saving]) -> Saving | None:
        return next((one for one in savings if one.name == name and point in (None, one.change.compact_at)), None)

    if found := among(answer.savings):
        return found, "your use"
    for window in (quota.FIVE_HOUR, quota.SEVEN_DAY):
        explained = explain_window(index, window, None, config_dir)
        if explained and (found := among(explained.savings)):
            return found, f"your latest {quota.label(window)} window"
    return None


def _apply(
    name: str, advised: tuple[Saving, str] | None, point: int | None, config_dir: str, is_confirmed: bool
) -> None:
    from nazar_statusline.cli import install, plugin
    from nazar_statusline.install.savings_edits import plan_apply

    compact_at = point or (advised and advised[0].change.compact_at) or USUAL_POINT
    preview = plan_apply(Home(), config_dir, name, compact_at)
    if preview.changes_anything:
        if advised:
            saving, whole = advised
            click.echo(f"{saving.how}. That would have saved {saving.span} of {whole}.")
        install.announce(preview)
        if name == COMPACT_EARLIER:
            click.echo("Claude Code compacts 33k below that value.")
        if not is_confirmed:
            click.confirm("Apply it?", abort=True)
    install.run_plan(lambda home: plan_apply(home, config_dir, name, compact_at), dry_run=False, shows_the_diff=False)
    if name == FRESH_START:
        plugin.say_if_inert(Home(), config_dir)


def _undo(name: str, config_dir: str) -> None:
    from nazar_statusline.cli import install
    from nazar_statusline.install.savings_edits import plan_undo

    install.run_plan(lambda home: plan_undo(home, config_dir, name), dry_run=False)
