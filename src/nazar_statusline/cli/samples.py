"""Showing the user what the line will look like, and whether they will see it at all."""

import os
import shutil
import sys
import time

import click

from nazar_statusline.client import profile
from nazar_statusline.core.figures import Figures
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import recognition
from nazar_statusline.install.chain import Slot
from nazar_statusline.install.settings_file import Settings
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
    """None also where we are not installed."""
    try:
        settings = Settings.of(config_dir)
        slot = Slot.of(home, settings)
        is_installed = recognition.names(settings.command, slot.launcher.path)
        return command_in((slot.read() or {}).get("previous")) if is_installed else None
    except (Refusal, OSError):
        return None


def status_line_commands(home: Home) -> list[str]:
    """The previous command, or before installing the one in the settings."""
    try:
        return [previous_command(home, profile.config_dir()) or Settings.of(profile.config_dir()).command]
    except (Refusal, OSError):
        return []


def say_if_hidden(home: Home, options: Options) -> None:
    if options.show == "previous" and previous_command(home, profile.config_dir()):
        mend = "`nazar-statusline config set show above` shows both, and `own` ours alone"
        click.echo(f"note: your previous status line hides this one. {mend}.", err=True)
