"""Options and ways of printing that several commands share."""

import json
import re
import sys
from typing import TYPE_CHECKING

import click

from nazar_statusline.core.formats import DAY, HOUR, MINUTE

if TYPE_CHECKING:
    from rich.console import RenderableType

OVER, UNKNOWN = 1, 3
_UNITS = {"": 1, "s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_PIPE_COLUMNS = 200

config_dir_option = click.option(
    "--config-dir",
    type=click.Path(file_okay=False, readable=False),
    help="Claude Code's folder. Default: CLAUDE_CONFIG_DIR, or ~/.claude.",
)
account_option = click.option(
    "--config-dir", type=click.Path(file_okay=False), help="Only sessions of the account in this folder."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


def seconds_in(text: str) -> float | None:
    length = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)([smhdw]?)", text.strip().lower())
    return float(length[1]) * _UNITS[length[2]] if length else None


def at_most_one(**given: object) -> None:
    names = [f"--{name}" for name, value in given.items() if value]
    if len(names) > 1:
        raise click.UsageError(f"{' and '.join(names)} cannot be used together.")


def print_json(document: object) -> None:
    click.echo(json.dumps(document, indent=2))


def show(*renderables: "RenderableType") -> None:
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else _PIPE_COLUMNS)
    for renderable in renderables:
        console.print(renderable)
