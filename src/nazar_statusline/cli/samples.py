"""Showing the user what the line will look like, and whether they will see it at all."""

import os
import shutil
import sys
import time

import click

from nazar_statusline.client import profile
from nazar_statusline.core.figures import Figures
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import ownership
from nazar_statusline.install.chain import Slot
from nazar_statusline.install.settings_file import Settings
from nazar_statusline.line.presets import DESCRIPTIONS, PRESETS
from nazar_statusline.options.model import Options
from nazar_statusline.sessions import sample
from nazar_statusline.store.home import Home
from nazar_statusline.store.previous import command_in


def echo_line(options: Options, figures: Figures | None = None, width: int | None = None) -> None:
    if not width and (sys.stdout.isatty() or "COLUMNS" in os.environ):
        width = shutil.get_terminal_size().columns
    for row in sample.line(figures or sample.telling_states(options, time.time())["calm"], options, width).split("\n"):
        click.echo(f"  {row}", color=True)


def previous_command(home: Home, config_dir: str) -> str | None:
    """Return the command that ours has displaced, or None if there is none or we are not installed."""
    try:
        settings = Settings.of(config_dir)
        slot = Slot.of(home, settings)
        is_installed = ownership.mentions(settings.command, slot.launcher.path)
        if not is_installed:
            return None
        return command_in((slot.read() or {}).get("previous"))
    except (Refusal, OSError):
        return None


def status_line_commands(home: Home) -> list[str]:
    """Return the previous command, or before installing the one in the settings."""
    try:
        return [previous_command(home, profile.config_dir()) or Settings.of(profile.config_dir()).command]
    except (Refusal, OSError):
        return []


def say_if_hidden(home: Home, options: Options) -> None:
    if options.show == "previous" and previous_command(home, profile.config_dir()):
        mend = "`nazar-statusline config set show above` shows both, and `own` ours alone"
        click.echo(f"note: your previous status line hides this one. {mend}.", err=True)


def echo_other_presets(options: Options) -> None:
    """Print each other preset as it would look, with the one command that picks it."""
    is_hidden = options.show == "previous" and previous_command(Home(), profile.config_dir())
    for name in (name for name in PRESETS if name != options.preset):
        if is_hidden:
            command = f"install --show above --preset {name}"
        else:
            command = f"config set preset {name}"
        click.echo(f"\n{DESCRIPTIONS[name]}: nazar-statusline {command}")
        echo_line(Options(vars(options) | {"preset": name}))


def say_if_rows_outrank_the_preset(options: Options) -> None:
    if options.rows:
        mend = "`nazar-statusline config unset rows` lets the preset show"
        click.echo(f"warning: `rows` is set, and takes the place of the preset's rows. {mend}.", err=True)
