"""install, and the guard."""

import os
from collections.abc import Callable

import click

from nazar_statusline.cli import common, samples
from nazar_statusline.cli.common import config_dir_option, dry_run_option
from nazar_statusline.client import profile
from nazar_statusline.client.settings import plugin_ids
from nazar_statusline.config.ccstatusline import settings as ccstatusline
from nazar_statusline.config.load import load
from nazar_statusline.core import formats
from nazar_statusline.install import hooks
from nazar_statusline.install.installing import InstallArguments, plan_install
from nazar_statusline.install.launcher import compile_bytecode
from nazar_statusline.install.plan import Plan, carry_out
from nazar_statusline.install.rehearsal import rehearse
from nazar_statusline.line.presets import PRESETS
from nazar_statusline.options.model import SHOW_MODES
from nazar_statusline.store.home import Home
from nazar_statusline.store.sweep import remove_linked_bytecode

_DIFF_COLOURS = {"+": "green", "-": "red"}


@click.command()
@dry_run_option
@config_dir_option
@click.option("--show", type=click.Choice(SHOW_MODES), help="Whose line appears when you already have one.")
@click.option("--preset", type=click.Choice(list(PRESETS)), help="The layout of our line.")
@click.option("--refresh-interval", type=click.IntRange(1, formats.DAY), help="Also redraw every so many seconds.")
@click.option("--force", is_flag=True, help="Take over from another copy of nazar-statusline.")
def install(
    dry_run: bool, config_dir: str | None, refresh_interval: int | None, force: bool, **options: str | None
) -> None:
    """Become Claude Code's status line, keeping the one you have."""
    folder = profile.config_dir(config_dir)
    arguments = InstallArguments(force, refresh_interval, {key: value for key, value in options.items() if value})
    is_first = not os.path.exists(Home().launchers)
    run_plan(lambda home: plan_install(home, folder, arguments), dry_run, rehearse)
    if options["preset"]:
        samples.say_if_rows_outrank_the_preset(load(Home()))
    if not dry_run:
        compile_bytecode()
        remove_linked_bytecode(Home())
        _read_the_past(Home(), folder)
        _welcome(Home(), folder, shows_presets=is_first and not options["preset"])


def _read_the_past(home: Home, config_dir: str) -> None:
    """Now, because the client deletes old transcripts. The line is installed whatever comes of it."""
    from nazar_statusline.history.index import Index

    index = Index(home, config_dir, common.progress)
    try:
        index.mend()
    except (Exception, KeyboardInterrupt) as error:
        index.problems.append(
            f"The transcripts were not all read, which `usage` makes up for: {str(error) or 'stopped'}"
        )
    common.warn(index.problems)


def _welcome(home: Home, config_dir: str, shows_presets: bool) -> None:
    options, previous = load(home), samples.previous_command(home, config_dir)
    steps = {"customize": "changes the line", "plugin install": "adds /nazar, and help inside the client"}
    if options.show == "none":
        click.echo('\nNo line is drawn, as `show` is "none". Sessions are captured all the same.')
    elif previous and options.show == "previous":
        click.echo("\nYour previous status line still shows, unchanged. Ours is hidden, and would look like this:")
        samples.echo_line(options)
        steps = {"install --show above": "adds ours to it", **steps}
    else:
        beside = {"above": ", above your previous one", "before": ", before your previous one"} if previous else {}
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
@config_dir_option
def install_hooks(dry_run: bool, config_dir: str | None) -> None:
    """Add the guard, which runs on each prompt and after tools."""
    run_plan(lambda home: hooks.plan_install(home, profile.config_dir(config_dir)), dry_run)


@guard.command("uninstall")
@dry_run_option
@config_dir_option
def uninstall_hooks(dry_run: bool, config_dir: str | None) -> None:
    """Remove the guard's entries, and no others."""
    run_plan(lambda home: hooks.plan_uninstall(home, profile.config_dir(config_dir)), dry_run)


@click.command()
def hook() -> None:
    """The guard's entry point; reads a hook event on stdin."""
    click.echo("Claude Code runs this, with an event on stdin. See `nazar-statusline guard --help`.", err=True)


def run_plan(make_plan: Callable[[Home], Plan], dry_run: bool, check_first: Callable[[], None] = lambda: None) -> None:
    home = Home()
    plan = carry_out(home, lambda: make_plan(home), _announce, dry_run, check_first)
    if plan.backup and not dry_run:
        click.echo(f"Backup: {plan.backup}")
    click.echo("Dry run: nothing was written." if dry_run and plan.changes_anything else plan.outcome)
    for note in plan.notes:
        click.echo(note)
    for warning in plan.warnings:
        click.echo(f"warning: {warning}", err=True)


def _announce(plan: Plan) -> None:
    for line in plan.diff():
        click.secho(line, fg=_DIFF_COLOURS.get(line[0]))
