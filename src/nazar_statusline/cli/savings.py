"""savings."""

import time

import click

from nazar_statusline.api.savings import savings_of
from nazar_statusline.cli import common
from nazar_statusline.cli.scopes import ask, scope_of, scope_options
from nazar_statusline.client import profile
from nazar_statusline.core.formats import DAY
from nazar_statusline.core.savings.options import COMPACT_EARLIER, FRESH_START, NOT_COUNTED, USUAL_POINT
from nazar_statusline.history.index import Index
from nazar_statusline.history.savings import USUAL_DAYS, SavingsAnswer, savings_question
from nazar_statusline.store.home import Home

_NAMES = click.Choice(list(NOT_COUNTED))


@click.command()
@scope_options(f"the last {USUAL_DAYS} days")
@click.option("--apply", "to_apply", type=_NAMES, help="Show an option's change, ask, and make it.")
@click.option("--undo", "to_undo", type=_NAMES, help="Take an applied option back.")
@click.option("--yes", is_flag=True, help="With --apply, do not ask.")
@common.json_option
def savings(
    since: float | None,
    until: float | None,
    project: str | None,
    config_dir: str | None,
    to_apply: str | None,
    to_undo: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """What would stretch your plan, from a replay of your own history."""
    common.at_most_one(apply=to_apply, undo=to_undo, json=as_json)
    folder = profile.config_dir(config_dir)
    if to_undo:
        _undo(to_undo, folder)
        return
    if since is None:
        since = max(0, min(time.time(), until or time.time()) - USUAL_DAYS * DAY)
    scope = scope_of(since, until, project, config_dir)
    index = Index(Home(), config_dir, common.progress)
    answer = ask(index, scope, savings_question(index.home, index.options, scope, folder))
    if to_apply:
        _apply(to_apply, answer, folder, is_confirmed=yes)
    elif as_json:
        common.print_json(savings_of(answer, index.problems).as_dict())
    else:
        from nazar_statusline.ui.tables import savings as wording

        common.show(*wording.whole(answer))


def _apply(name: str, answer: SavingsAnswer, config_dir: str, is_confirmed: bool) -> None:
    from nazar_statusline.cli import install, plugin
    from nazar_statusline.install.savings_edits import plan_apply

    advised = next((saving for saving in answer.savings if saving.name == name), None)
    compact_at = (advised and advised.change.compact_at) or USUAL_POINT
    preview = plan_apply(Home(), config_dir, name, compact_at)
    if preview.changes_anything:
        if advised:
            click.echo(f"{advised.how}. That would have saved {advised.span}.")
        else:
            click.echo("Your history shows no saving from this.")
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
