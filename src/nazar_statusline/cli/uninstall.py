"""uninstall."""

import os
from functools import partial
from pathlib import Path

import click
from rich.filesize import decimal

from nazar_statusline.cli import common, plugin
from nazar_statusline.cli.install import run_plan
from nazar_statusline.client import profile
from nazar_statusline.config.load import load
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.core.values import clean
from nazar_statusline.install import plugin_commands
from nazar_statusline.install import purge as purging
from nazar_statusline.install.launcher import Pins
from nazar_statusline.install.purge import Leftover, Purge
from nazar_statusline.install.savings_edits import plan_undo
from nazar_statusline.install.uninstalling import plan_uninstall
from nazar_statusline.savings import applied as applied_savings
from nazar_statusline.store import own_files
from nazar_statusline.store.home import Home


@click.command()
@common.dry_run_option
@common.any_config_dir_option
@click.option("--force", is_flag=True, help="Trust the record even if the backup disagrees.")
@click.option("--purge", is_flag=True, help="Also delete all our files: the history, the options and the program.")
@click.option("--yes", is_flag=True, help="With --purge, do not ask.")
def uninstall(dry_run: bool, config_dir: str | None, force: bool, purge: bool, yes: bool) -> None:
    """Put the earlier status line back, and remove the guard and the plugin."""
    home = Home()
    folder = profile.config_dir(config_dir)
    uninstalling = plan_uninstall(home, folder, force)  # if it refuses, then before anything is asked or removed
    if not purge:
        for name in applied_savings.in_force(home, folder, bool(load(home).confirm_cold_from)):
            click.echo(f"{name} is still applied. `nazar-statusline savings --undo {name}` takes it back.")
        _uninstall(folder, force, dry_run)
        if not dry_run and (found := purging.find_leftovers(home)):
            sizes = ", ".join(f"{leftover.kind} {decimal(leftover.size)}" for leftover in found)
            click.echo(f"What stays in {home.root}: {sizes}. `nazar-statusline uninstall --purge` deletes it.")
        return
    plan = purging.plan_purge(home, folder, uninstalling)
    _announce(plan)
    if plan.leftovers and not (yes or dry_run):
        click.confirm("Uninstall, and delete all that?", abort=True)
    for applied_in, name in plan.savings:
        run_plan(partial(plan_undo, config_dir=applied_in, name=name), dry_run)
    _uninstall(folder, force, dry_run)
    if plan.leftovers and not dry_run:
        _delete(home, folder, plan.leftovers)


def _uninstall(config_dir: str, force: bool, dry_run: bool) -> None:
    try:
        if plugin_commands.to_uninstall(config_dir):  # first, as it was the last edit of the settings
            plugin.remove(config_dir, dry_run)
    finally:
        run_plan(lambda home: plan_uninstall(home, config_dir, force), dry_run)


def _announce(plan: Purge) -> None:
    for config_dir, name in plan.savings:
        click.echo(clean(f"This undoes {name} in {config_dir}."))
    if plan.users:
        _say_in_use(plan.users)
    elif plan.leftovers:
        click.echo("\n".join(["This deletes:", *map(_described, plan.leftovers)]))
        click.echo("The history cannot be had back: it is the only copy of the usage that Claude Code has deleted.")


def _say_in_use(users: list[str]) -> None:
    click.echo(f"Nothing is deleted, as our files are still in use by {', '.join(users)}. Uninstall there first.")


def _described(leftover: Leftover) -> str:
    place = os.path.commonpath(leftover.paths)
    if not Path(place).is_relative_to(Home().root):
        outside = [str(path) for path in leftover.paths if not path.is_relative_to(Home().root)]
        place = ", ".join([*outside, f"and in {Home().root}"])
    return clean(f"  {leftover.kind:21} {decimal(leftover.size):>9}  {place}")


def _delete(home: Home, config_dir: str, leftovers: list[Leftover]) -> None:
    if users := purging.config_dirs_using_us(home, also=config_dir):  # as when the plugin could not be removed
        _say_in_use(users)
        return
    is_own_copy = Path(Pins.running().package).is_relative_to(own_files.program_folder(home, "venv"))
    if failures := purging.delete_leftovers(home, leftovers):
        raise Refusal("\n".join(["these could not be deleted, and are left for you:", *map(str, failures)]))
    click.echo("Our files are deleted. The backups of your settings stay.")
    if not is_own_copy:
        click.echo("Remove the package as you installed it, such as with `uv tool uninstall nazar-statusline`.")
