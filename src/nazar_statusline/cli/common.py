"""Options and ways of printing that several commands share."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

import click

from nazar_statusline.core.formats import DAY, HOUR, MINUTE
from nazar_statusline.core.values import clean

if TYPE_CHECKING:
    from rich.console import RenderableType

OVER = 1
UNKNOWN = 3
_UNITS = {"": 1, "s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
PIPE_COLUMNS = 200
_BYTES_WORTH_A_BAR = 4 * 1024 * 1024
_REDRAW_SECONDS = 0.1

config_dir_option = click.option(
    "--config-dir",
    type=click.Path(file_okay=False, readable=False),
    help="Claude Code's folder. Default: CLAUDE_CONFIG_DIR, or ~/.claude.",
)
account_option = click.option(
    "--config-dir", type=click.Path(file_okay=False), help="Only sessions of the account in this folder."
)
demo_option = click.option("--demo", is_flag=True, help="Use generated data.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


def seconds_in(text: str) -> float | None:
    length = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)([smhdw]?)", text.strip().lower())
    if not length:
        return None
    return float(length[1]) * _UNITS[length[2]]


def at_most_one(**given: object) -> None:
    names = [f"--{name}" for name, value in given.items() if value]
    if len(names) > 1:
        raise click.UsageError(f"{' and '.join(names)} cannot be used together.")


def print_json(document: object) -> None:
    click.echo(json.dumps(document, indent=2))


def show(*renderables: "RenderableType") -> None:
    from rich.console import Console

    width = None if sys.stdout.isatty() else PIPE_COLUMNS
    console = Console(markup=False, highlight=False, emoji=False, width=width)
    for renderable in renderables:
        console.print(renderable)


@contextmanager
def progress(total: int) -> Iterator[Callable[[int], None]]:
    """Show a bar on stderr for reading so many bytes, if that takes a while and somebody is watching."""
    if total < _BYTES_WORTH_A_BAR or not sys.stderr.isatty():
        yield lambda size: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # It is redrawn by hand: a thread for that would not go together with worker processes.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("Reading transcripts and history", total=total)
        drawn_at = 0.0

        def advance(size: int) -> None:
            nonlocal drawn_at
            bar.advance(task, size)
            if time.monotonic() - drawn_at > _REDRAW_SECONDS:
                drawn_at = time.monotonic()
                bar.refresh()

        yield advance


def warn(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        click.echo(f"Warning: {clean(sentence)}", err=True)


def unknown(message: object) -> NoReturn:
    click.echo(f"Unknown: {message}", err=True)
    raise SystemExit(UNKNOWN)
