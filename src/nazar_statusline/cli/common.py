"""Options and ways of printing that several commands share."""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import click

from nazar_statusline.client import profile
from nazar_statusline.core.formats import DAY, HOUR, MINUTE
from nazar_statusline.core.values import clean
from nazar_statusline.store.home import Home
from nazar_statusline.store.known_accounts import Accounts

if TYPE_CHECKING:
    from rich.console import RenderableType

Command = TypeVar("Command", bound=Callable[..., Any])

OVER = 1
UNKNOWN = 3
_UNITS = {
    1: ("", "s", "sec", "secs", "second", "seconds"),
    MINUTE: ("m", "min", "mins", "minute", "minutes"),
    HOUR: ("h", "hr", "hrs", "hour", "hours"),
    DAY: ("d", "day", "days"),
    7 * DAY: ("w", "week", "weeks"),
}
PIPE_COLUMNS = 200
_BYTES_WORTH_A_BAR = 4 * 1024 * 1024
_REDRAW_SECONDS = 0.1

_CLIENTS_FOLDER = "Claude Code's folder. Default: CLAUDE_CONFIG_DIR, or ~/.claude."


def _only_one(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> str | None:
    if len(set(map(profile.config_dir, given))) > 1:
        raise click.BadParameter(f"it is given {len(given)} times, and takes one folder.")
    return given[0] if given else None


def _one_that_exists(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> str | None:
    """Return the folder. One that is gone will do if Claude Code has run with it, as its history is still here."""
    chosen = _only_one(context, parameter, given)
    if chosen and not os.path.exists(profile.config_dir(chosen)) and not Accounts(Home()).is_counted(chosen):
        raise click.BadParameter(f"{clean(chosen)} does not exist.")
    return chosen


def _config_dir_option(check: Callable[..., str | None], meaning: str) -> Callable[[Command], Command]:
    folder = click.Path(file_okay=False, readable=False)
    return click.option("--config-dir", type=folder, multiple=True, callback=check, help=meaning)


def any_config_dir_option(command: Command) -> Command:
    """Add the flag for a command that may have to make the folder, or to clean up after it."""
    return _config_dir_option(_only_one, _CLIENTS_FOLDER)(command)


def config_dir_option(command: Command) -> Command:
    return _config_dir_option(_one_that_exists, _CLIENTS_FOLDER)(command)


def account_option(command: Command) -> Command:
    return _config_dir_option(_one_that_exists, "Only sessions of the account in this folder.")(command)


demo_option = click.option("--demo", is_flag=True, help="Use generated data.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


def seconds_in(text: str) -> float | None:
    """Return the seconds in a length such as `30m` or `7 days`, or None if this is no length."""
    length = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([A-Za-z]*)(?: ago)?", text.strip())
    if not length:
        return None
    amount, unit = length.groups()
    if unit == "M" or unit.lower() in ("mo", "month", "months"):
        raise click.BadParameter(f"for minutes write {amount}m. Months differ in length: write days, such as 30d.")
    return next((float(amount) * seconds for seconds, words in _UNITS.items() if unit.lower() in words), None)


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
