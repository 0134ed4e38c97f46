"""install, and the guard."""

import os
import sys
from collections.abc import Callable

import click

from nazar_statusline.cli import common, plugin, samples
from nazar_statusline.cli.common import any_config_dir_option, dry_run_option
from nazar_statusline.client import profile
from nazar_statusline.client.settings import plugin_ids
from nazar_statusline.config.ccstatusline import settings as ccstatusline
from nazar_statusline.config.load import load
from nazar_statusline.core import formats
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import hooks
from nazar_statusline.install.installing import InstallArguments, plan_install, plan_refresh_interval
from nazar_statusline.install.launcher import compile_bytecode
from nazar_statusline.install.plan import Plan, carry_out
from nazar_statusline.install.plugin_commands import client_program
from nazar_statusline.install.smoke_test import smoke_test
from nazar_statusline.line.presets import PRESETS
from nazar_statusline.options.model import SHOW_MODES
from nazar_statusline.store.home import Home

_DIFF_COLOURS = {"+": "green", "-": "red"}


@click.command()
@dry_run_option
@any_config_dir_option
@click.option("--show", type=click.Choice(SHOW_MODES), help="Whose line appears when you already have one.")
@click.option("--preset", type=click.Choice(list(PRESETS)), help="The layout of our line.")
@click.option("--refresh-interval", type=click.IntRange(1, formats.DAY), help="Also redraw every so many seconds.")
@click.option("--force", is_flag=True, help="Take over from another copy of nazar-statusline.")
@click.option(
    "--plugin/--no-plugin", "with_plugin", default=None, help="Add the plugin too. Default: ask, at a terminal."
)
def install(
    dry_run: bool,
    config_dir: str | None,
    refresh_interval: int | None,
    force: bool,
    with_plugin: bool | None,
    **options: str | None,
) -> None:
    """Become Claude Code's status line, keeping the one you have."""
    folder = profile.config_dir(config_dir)
    arguments = InstallArguments(force, refresh_interval, {key: value for key, value in options.items() if value})
    is_first = not os.path.exists(Home().launchers)
    run_plan(lambda home: plan_install(home, folder, arguments), dry_run, smoke_test)
    if options["preset"]:
        samples.say_if_rows_outrank_the_preset(load(Home()))
    if _wants_the_plugin(with_plugin, folder, dry_run):
        _add_the_plugin(folder, dry_run)
    if not dry_run:
        compile_bytecode()
        found = _read_the_past(Home(), folder)
        _welcome(Home(), folder, shows_presets=is_first and not options["preset"])
        if found:
            click.echo("\n".join(["", *found]))


def _wants_the_plugin(chosen: bool | None, config_dir: str, dry_run: bool) -> bool:
    if chosen is False:
        return False
    if not client_program():
        if chosen:
            click.echo("`claude` is not on the PATH, so the plugin is left out. `plugin install` adds it later.")
        return False
    if chosen:
        return True
    if dry_run or plugin_ids(config_dir) or not (sys.stdin.isatty() and sys.stdout.isatty()):
        return False
    return click.confirm("Add the plugin too, for /nazar and for alerts as the quota runs short?", default=True)


def _add_the_plugin(config_dir: str, dry_run: bool) -> None:
    """Install the plugin, and only warn if that fails: the line is installed whatever comes of it."""
    try:
        plugin.add(config_dir, dry_run)
    except Refusal as refusal:
        common.warn([f"The plugin was not added: {refusal}"])


def follow_show(home: Home) -> None:
    """Set or take back our `refreshInterval` after a change of `show`."""
    try:
        carry_out(home, lambda: plan_refresh_interval(home, profile.config_dir()), announce, dry_run=False)
    except Refusal as refusal:
        common.warn([str(refusal)])


def _read_the_past(home: Home, config_dir: str) -> list[str]:
    """Fill the index, as the client deletes old transcripts, and return what it found. A failure only warns."""
    from nazar_statusline.history import database
    from nazar_statusline.history.index import Index
    from nazar_statusline.ui.first_findings import first_findings

    def question(opened: database.Database) -> list[str]:
        database.check(opened)  # damage can lie on a page that no question reads
        return first_findings(opened, profile.account_key(config_dir))

    index = Index(home, config_dir, common.progress)
    found = []
    try:
        if index.options.keeps_history:
            found = index.answer(question)
    except (Exception, KeyboardInterrupt) as error:
        cause = str(error) or "stopped"
        index.problems.append(f"The transcripts were not all read, which `usage` makes up for: {cause}")
    common.warn(index.problems)
    return found


def _welcome(home: Home, config_dir: str, shows_presets: bool) -> None:
    options = load(home)
    previous = samples.previous_command(home, config_dir)
    steps = {"customize": "changes the line", "plugin install": "adds /nazar, and alerts inside the client"}
    if options.show == "none":
        click.echo('\nNo line is drawn, as `show` is "none". Sessions are captured all the same.')
    elif previous and options.show == "previous":
        click.echo("\nYour previous status line still shows, unchanged. Ours is hidden, and would look like this:")
        samples.echo_line(options)
        steps = {"install --show above": "adds ours to it", **steps}
    else:
        if previous:
            beside = {"above": ", above your previous one", "before": ", before your previous one"}
        else:
            beside = {}
        click.echo(f"\nFrom the next prompt on, your line looks like this{beside.get(options.show, '')}:")
        samples.echo_line(options)
    if shows_presets and options.show != "none" and not options.rows:
        samples.echo_other_presets(options)
    if ccstatusline.is_its_command(previous):
        steps = {"config import ccstatusline": "takes over your ccstatusline layout", **steps}
    if plugin_ids(config_dir):
        del steps["plugin install"]
    click.echo("\nNext:")
    for command, effect in [*steps.items(), ("explain --quota", "says why you hit your limit")][:3]:
        click.echo(f"  nazar-statusline {command:27} {effect}")


@click.group()
def guard() -> None:
    """Add or remove the context guard.

    It tells you and the model when compaction or a quota limit is near.
    """


@guard.command("install")
@dry_run_option
@any_config_dir_option
def install_hooks(dry_run: bool, config_dir: str | None) -> None:
    """Add the guard, which runs on each prompt and after tools."""
    run_plan(lambda home: hooks.plan_install(home, profile.config_dir(config_dir)), dry_run)


@guard.command("uninstall")
@dry_run_option
@any_config_dir_option
def uninstall_hooks(dry_run: bool, config_dir: str | None) -> None:
    """Remove the guard's entries, and no others."""
    run_plan(lambda home: hooks.plan_uninstall(home, profile.config_dir(config_dir)), dry_run)


@click.command()
def hook() -> None:
    """The guard's entry point; reads a hook event on stdin."""
    click.echo("Claude Code runs this, with an event on stdin. See `nazar-statusline guard --help`.", err=True)


def run_plan(
    make_plan: Callable[[Home], Plan],
    dry_run: bool,
    check_first: Callable[[], None] = lambda: None,
    shows_the_diff: bool = True,
) -> None:
    """Carry a plan out, and print what came of it."""
    home = Home()
    show_plan = announce if shows_the_diff else lambda plan: None
    plan = carry_out(home, lambda: make_plan(home), show_plan, dry_run, check_first)
    if plan.backup and not dry_run:
        click.echo(f"Backup: {plan.backup}")
    if dry_run and plan.changes_anything:
        click.echo("Dry run: nothing was written.")
    else:
        click.echo(plan.outcome)
    for note in plan.notes:
        click.echo(note)
    for warning in plan.warnings:
        click.echo(f"warning: {warning}", err=True)


def announce(plan: Plan) -> None:
    for line in plan.diff():
        click.secho(line, fg=_DIFF_COLOURS.get(line[0]))
