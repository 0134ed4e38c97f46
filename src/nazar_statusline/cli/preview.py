"""preview, segments and customize."""

import sys
import time

import click
from rich.table import Table

from nazar_statusline.cli import samples
from nazar_statusline.cli.common import show
from nazar_statusline.config import editing
from nazar_statusline.config.load import load
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.line import registry
from nazar_statusline.line.paint.themes import GLYPHS, THEMES
from nazar_statusline.line.presets import PRESETS
from nazar_statusline.sessions import sample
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
    for name, figures in sample.telling_states(options, time.time()).items():
        click.secho(name, dim=options.color or None, reset=options.color, color=True)
        samples.echo_line(options, figures, width)
    for mistake in editing.mistakes(home):
        click.echo(f"warning: {home.options}: {mistake}", err=True)
    samples.say_if_hidden(home, options)


@click.command()
def customize() -> None:
    """Change the line by keyboard, and see it as you do."""
    from nazar_statusline.ui.editor.app import Editor

    home = Home()
    for mistake in editing.mistakes(home):  # saving would put the defaults in place of what could not be read
        raise Refusal(f"{home.options}: {mistake}. Mend it first, with `nazar-statusline config edit`.")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Refusal("the editor needs a terminal. Without one, use `nazar-statusline config set rows`.")
    show_before = load(home).show
    Editor(home).run()
    if load(home).show != show_before:
        from nazar_statusline.cli.install import follow_show

        follow_show(home)
    samples.say_if_hidden(home, load(home))


@click.command()
def segments() -> None:
    """List the segments that a row can hold."""
    table = Table("Segment", "Example", "Shows", "After a colon", box=None, pad_edge=False)
    for segment in registry.everything():
        table.add_row(segment.name, segment.example, segment.description, segment.arguments)
    show(table, "", """Use them: nazar-statusline config set rows '[["model", "context:bar", "5h:countdown"]]'""")
