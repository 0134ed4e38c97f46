"""plugin: install, uninstall and path."""

import click

from nazar_statusline.cli.common import config_dir_option, dry_run_option
from nazar_statusline.client import profile
from nazar_statusline.install import plugin_commands, plugin_folder
from nazar_statusline.install.launcher import compile_bytecode
from nazar_statusline.install.plugin_commands import Command
from nazar_statusline.store.home import Home


@click.group()
def plugin() -> None:
    """Add or remove the optional Claude Code plugin.

    It adds headless runs, the exact window, rows for subagents, and quota alerts.
    """


@plugin.command()
def path() -> None:
    """Print the plugin's folder, which is its marketplace too."""
    plugin_folder.write(Home())
    click.echo(Home().plugin)


@plugin.command()
@dry_run_option
@config_dir_option
def install(dry_run: bool, config_dir: str | None) -> None:
    """Add it, through `claude plugin`."""
    home, folder = Home(), profile.config_dir(config_dir)
    if not dry_run:
        plugin_folder.write(home)
        compile_bytecode()
    if _carry_out(plugin_commands.to_install(home, folder), folder, dry_run):
        click.echo(f"The plugin is installed in {folder}. It works from the next start of Claude Code.")
        click.echo("For quota alerts: nazar-statusline config set alerts true")


@plugin.command()
@dry_run_option
@config_dir_option
def uninstall(dry_run: bool, config_dir: str | None) -> None:
    """Remove it, through `claude plugin`."""
    folder = profile.config_dir(config_dir)
    if plugin_commands.to_uninstall(folder):
        remove(folder, dry_run)
    else:
        click.echo(f"The plugin is not installed in {folder}.")


def remove(config_dir: str, dry_run: bool) -> None:
    if _carry_out(plugin_commands.to_uninstall(config_dir), config_dir, dry_run):
        click.echo("The plugin is removed.")


def _carry_out(commands: list[Command], config_dir: str, dry_run: bool) -> bool:
    """Whether they ran."""
    program = plugin_commands.client_program()
    if commands and (dry_run or program is None):
        heading = "For the plugin, this would run:" if dry_run else "`claude` is not on the PATH. For the plugin, run:"
        click.echo("\n  ".join([heading, *plugin_commands.as_typed(commands, config_dir)]))
        return False
    plugin_commands.run(program or "claude", commands, config_dir)
    return True
