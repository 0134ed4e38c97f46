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
from nazar_statusline.install import leftovers, plugin_commands
from nazar_statusline.install.launcher import Pins
from nazar_statusline.install.leftovers import Leftover
from nazar_statusline.install.uninstalling import plan_uninstall
from nazar_statusline.store.home import Home


@click.command()
@common.dry_run_option
@common.config_dir_option
@click.option("--force", is_flag=True, help="Trust the record even if the backup disagrees.")
@click.option("--purge", is_flag=True, help="Also delete all our files: the history, the options and the program.")
@click.option("--yes", is_flag=True, help="With --purge, do not ask.")
def uninstall(dry_run: bool, config_dir: str | None, force: bool, purge: bool, yes: bool) -> None:
    """Put the earlier status line back, and remove the guard and the plugin."""
    home, folder = Home(), profile.config_dir(config_dir)
    plan_uninstall(home, folder, force)  # if it refuses, then before anything is asked or removed
    if purge and not leftovers.users(home, leaving=folder) and (found := leftovers.find(home)):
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
    elif not dry_run and (found := leftovers.find(home)):
        sizes = ", ".join(f"{leftover.kind} {decimal(leftover.size)}" for leftover in found)
        click.echo(f"What stays in {home.root}: {sizes}. `nazar-statusline uninstall --purge` deletes it.")


def _described(leftover: Leftover) -> str:
    place = os.path.commonpath(leftover.paths)
    if not Path(place).is_relative_to(Home().root):
        place = ", ".join(map(str, leftover.paths))
    return clean(f"  {leftover.kind:21} {decimal(leftover.size):>9}  {place}")


def _purge(home: Home, config_dir: str) -> None:
    if users := leftovers.users(home, also=config_dir):
        click.echo(f"Nothing was deleted, as our files are still in use by {', '.join(users)}. Uninstall there first.")
        return
    is_own_copy = Path(Pins.running().package).is_relative_to(home.environment)
    if failures := leftovers.delete(home, leftovers.find(home)):
        raise Refusal("\n".join(["these could not be deleted, and are left for you:", *map(str, failures)]))
    click.echo("Our files are deleted. The backups of your settings stay.")
    if not is_own_copy:
        click.echo("Remove the package as you installed it, such as with `uv tool uninstall nazar-statusline`.")
