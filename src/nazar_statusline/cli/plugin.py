"""plugin: install, uninstall and path."""

import click

from nazar_statusline.cli.common import config_dir_option, dry_run_option
from nazar_statusline.client import profile
from nazar_statusline.install import plugin_commands, plugin_folder
from nazar_statusline.install.launcher import compile_bytecode
from nazar_statusline.install.plugin_commands import Command
from nazar_statusline.install.plugin_edits import keeping_the_format
from nazar_statusline.store.home import Home

_OFFERS = {
    "confirm_cold_from 100000": "asks before a cold prompt",
    "pause_at_5h 90": "waits for the reset at 90%",
    "alerts true": "warns as a quota runs short",
}


class _PluginCommands(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in ("pane", "catch-up"):
            from nazar_statusline.cli import plugin_jobs

            return plugin_jobs.pane if cmd_name == "pane" else plugin_jobs.catch_up
        return super().get_command(ctx, cmd_name)


@click.group(cls=_PluginCommands)
def plugin() -> None:
    """Add or remove the optional Claude Code plugin.

    It adds /nazar, headless runs, the exact window and rows for subagents. If you turn them on: quota alerts, a check
    before a cold prompt, and a pause before the limit.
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
    if _carry_out(plugin_commands.to_install(home, folder), folder, dry_run, is_removal=False):
        click.echo(f"The plugin is installed in {folder}. It works from the next start of Claude Code.")
        click.echo("In a session, /nazar shows the context and the quota. These are off until you turn them on:")
        for setting, effect in _OFFERS.items():
            click.echo(f"  nazar-statusline config set {setting:25} {effect}")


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
    if _carry_out(plugin_commands.to_uninstall(config_dir), config_dir, dry_run, is_removal=True):
        click.echo("The plugin is removed.")


def _carry_out(commands: list[Command], config_dir: str, dry_run: bool, is_removal: bool) -> bool:
    """Whether they ran."""
    program = plugin_commands.client_program()
    if commands and (dry_run or program is None):
        heading = "For the plugin, this would run:" if dry_run else "`claude` is not on the PATH. For the plugin, run:"
        click.echo("\n  ".join([heading, *plugin_commands.as_typed(commands, config_dir)]))
        return False
    if commands:
        keeping_the_format(
            Home(), config_dir, lambda: plugin_commands.run(program or "", commands, config_dir), is_removal
        )
    return True
