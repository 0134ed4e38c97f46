"""plugin: install, uninstall and path."""

import json

import click

from nazar_statusline.cli.common import any_config_dir_option, dry_run_option
from nazar_statusline.client import profile
from nazar_statusline.config.load import load
from nazar_statusline.install import plugin_commands, plugin_folder
from nazar_statusline.install.launcher import compile_bytecode
from nazar_statusline.install.plugin_commands import Command
from nazar_statusline.install.plugin_edits import keeping_the_format
from nazar_statusline.store.home import Home

_PROTECTIONS = {
    "alerts": ("true", "warns as a quota runs short"),
    "confirm_cold_from": ("100000", "asks before a cold prompt"),
    "pause_at_5h": ("90", "waits for the five-hour reset"),
    "pause_at_7d": ("90", "waits for the weekly reset"),
    "pause_at_prompt": ("15%", "stops a runaway prompt"),
    "pause_at_day": ("allowance", "makes the week last"),
}


class _PluginCommands(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in ("pane", "catch-up"):
            from nazar_statusline.cli import plugin_jobs

            if cmd_name == "pane":
                return plugin_jobs.pane
            return plugin_jobs.catch_up
        return super().get_command(ctx, cmd_name)


@click.group(cls=_PluginCommands)
def plugin() -> None:
    """Add or remove the Claude Code plugin.

    It adds /nazar, quota alerts, headless runs, the exact window and rows for subagents. If you turn them on: a check
    before a cold prompt, and a pause before the limit.
    """


@plugin.command()
def path() -> None:
    """Print the plugin's folder, which is its marketplace too."""
    plugin_folder.write(Home())
    click.echo(Home().plugin)


@plugin.command()
@dry_run_option
@any_config_dir_option
def install(dry_run: bool, config_dir: str | None) -> None:
    """Add it, through `claude plugin`."""
    if add(profile.config_dir(config_dir), dry_run):
        options = load(Home())
        click.echo("In a session, /nazar shows the context and the quota, and has switches for these:")
        for key, (value, effect) in _PROTECTIONS.items():
            if getattr(options, key):
                click.echo(f"  on   {effect:30} {key} = {json.dumps(getattr(options, key))}")
            else:
                click.echo(f"  off  {effect:30} nazar-statusline config set {key} {value}")


def add(config_dir: str, dry_run: bool) -> bool:
    """Install the plugin, and say whether it will work. Returns whether it was installed."""
    home = Home()
    if not dry_run:
        plugin_folder.write(home)
        compile_bytecode()
    if not _carry_out(plugin_commands.to_install(home, config_dir), config_dir, dry_run, is_removal=False):
        return False
    click.echo(f"The plugin is installed in {config_dir}.")
    if not say_if_inert(home, config_dir):
        click.echo("It works from the next start of Claude Code.")
    return True


def say_if_inert(home: Home, config_dir: str) -> bool:
    from nazar_statusline.doctor import plugin_state

    fault = plugin_state.fault(home, config_dir)
    if fault:
        click.echo(f"warning: {fault.problem}. {fault.fix}", err=True)
    return fault is not None


@plugin.command()
@dry_run_option
@any_config_dir_option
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
    """Run the client's commands, or print them. Returns whether they ran."""
    program = plugin_commands.client_program()
    if commands and (dry_run or program is None):
        heading = "`claude` is not on the PATH. For the plugin, run:"
        if dry_run:
            heading = "For the plugin, this would run:"
        click.echo("\n  ".join([heading, *plugin_commands.as_typed(commands, config_dir)]))
        return False
    if commands:
        keeping_the_format(
            Home(), config_dir, lambda: plugin_commands.run(program or "", commands, config_dir), is_removal
        )
    return True
