"""uninstall."""

import os
from pathlib import Path

import click
from rich.filesize import decimal

from nazar_statusline.cli import common, plugin
from nazar_statusline.cli.install import run_plan
from nazar_statusline.client import profile
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.core.values import clean
from nazar_statusline.install import plugin_commands
from nazar_statusline.install.launcher import Pins
from nazar_statusline.install.purge import Leftover, config_dirs_using_us, delete_leftovers, find_leftovers
from nazar_statusline.install.uninstalling import plan_uninstall
from nazar_statusline.store import applied_savings
from nazar_statusline.store.home import Home


@click.command()
@common.dry_run_option
@common.config_dir_option
@click.option("--force", is_flag=True, help="Trust the record even if the backup disagrees.")
@click.option("--purge", is_flag=True, help="Also delete all our files: the history, the options and the program.")
@click.option("--yes", is_flag=True, help="With --purge, do not ask.")
def uninstall(dry_run: bool, config_dir: str | None, force: bool, purge: bool, yes: bool) -> None:
    """Put the earlier status line back, and remove the guard and the plugin."""
    home = Home()
    folder = profile.config_dir(config_dir)
    plan_uninstall(home, folder, force)  # if it refuses, then before anything is asked or removed
    for name in applied_savings.read(home, folder):
        click.echo(f"{name} is still applied. `nazar-statusline savings --undo {name}` takes it back.")
    if purge and not config_dirs_using_us(home, leaving=folder) and (found := find_leftovers(home)):
        click.echo("\n".join(["This deletes:", *map(_described, found)]))
        click.echo("The history cannot be had back: it is the only copy of the usage that Claude Code has deleted.")
        if not (yes or dry_run):
            click.confirm("Uninstall, and delete all that?", abort=True)
    try:
        if plugin_commands.to_uninstall(folder):  # first, as it was the last edit of the settings
            plugin.remove(folder, dry_run)
    finally:
        run_plan(lambda home: plan_uninstall(home, folder, force), dry_run)
    if purge and not dry_run:
        _purge(home, folder)
    elif not dry_run and (found := find_leftovers(home)):
        sizes = ", ".join(f"{leftover.kind} {decimal(leftover.size)}" for leftover in found)
        click.echo(f"What stays in {home.root}: {sizes}. `nazar-statusline uninstall --purge` deletes it.")


def _described(leftover: Leftover) -> str:
    place = os.path.commonpath(leftover.paths)
    if not Path(place).is_relative_to(Home().root):
        place = ", ".join(map(str, leftover.paths))
    return clean(f"  {leftover.kind:21} {decimal(leftover.size):>9}  {place}")


def _purge(home: Home, config_dir: str) -> None:
    if users := config_dirs_using_us(home, also=config_dir):
        click.echo(f"Nothing was deleted, as our files are still in use by {', '.join(users)}. Uninstall there first.")
        return
    is_own_copy = Path(Pins.running().package).is_relative_to(home.environment)
    if failures := delete_leftovers(home, find_leftovers(home)):
        raise Refusal("\n".join(["these could not be deleted, and are left for you:", *map(str, failures)]))
    click.echo("Our files are deleted. The backups of your settings stay.")
    if not is_own_copy:
        click.echo("Remove the package as you installed it, such as with `uv tool uninstall nazar-statusline`.")
