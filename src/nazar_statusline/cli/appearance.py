"""preview and segments."""

import os
import shutil
import sys
import time
from typing import NoReturn

import click
from rich.table import Table

from nazar_statusline.cli.common import show
from nazar_statusline.line import registry
from nazar_statusline.line.draw import draw
from nazar_statusline.line.fit import usable_width
from nazar_statusline.line.presets import PRESETS
from nazar_statusline.line.themes import GLYPHS, THEMES
from nazar_statusline.options import editing
from nazar_statusline.options.load import load
from nazar_statusline.render import sample
from nazar_statusline.store.home import Home


@click.command()
@click.option("--preset", type=click.Choice(list(PRESETS)), help="In place of your layout.")
@click.option("--theme", type=click.Choice(list(THEMES)), help="In place of your theme.")
@click.option("--glyphs", type=click.Choice(list(GLYPHS)), help="In place of your glyph set.")
@click.option("--width", type=click.IntRange(10, 10_000), help="Fit to a terminal of this many columns.")
def preview(width: int | None, **chosen: str | None) -> None:
    """Draw the line for a sample session. Writes nothing."""
    home = Home()
    options = load(home)
    vars(options).update({name: value for name, value in chosen.items() if value})
    if chosen["preset"]:
        options.rows = None
    if not width and (sys.stdout.isatty() or "COLUMNS" in os.environ):
        width = shutil.get_terminal_size().columns
    for name, figures in sample.telling_states(options, time.time()).items():
        click.secho(name, dim=options.color or None, reset=options.color, color=True)
        for row in draw(figures, options, usable_width(width) if width else None, _fail).splitlines():
            click.echo(f"  {row}", color=True)
    for mistake in editing.mistakes(home):
        click.echo(f"warning: {home.options}: {mistake}", err=True)


def _fail(step: str, error: Exception) -> NoReturn:
    raise click.ClickException(f"{step}: {error}")


@click.command()
def segments() -> None:
    """List the segments that a row can hold."""
    table = Table("Segment", "Example", "Shows", "After a colon", box=None, pad_edge=False)
    for segment in registry.everything():
        table.add_row(segment.name, segment.example, segment.description, segment.arguments)
    show(table, "", """Use them: nazar-statusline config set rows '[["model", "context:bar", "5h:countdown"]]'""")
