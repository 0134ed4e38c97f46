"""config: see and change `statusline.toml`."""

import json
from pathlib import Path

import click

from nazar_statusline.cli.common import OVER, print_json
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.options import editing, spec
from nazar_statusline.options.load import from_environment, load
from nazar_statusline.store.home import Home
from nazar_statusline.system import durable

key_argument = click.argument(
    "key", shell_complete=lambda context, parameter, start: [key for key in spec.OPTIONS if key.startswith(start)]
)


@click.group()
def config() -> None:
    """See and change the options."""


@config.command()
def path() -> None:
    """Print where the options file is."""
    click.echo(Home().options)


@config.command()
def show() -> None:
    """Print every option in force, as TOML."""
    options, overridden = load(Home()), from_environment()
    for key, option in spec.OPTIONS.items():
        value = getattr(options, option.attribute)
        origin = " (set by a variable)" if option.attribute in overridden else ""
        click.secho(f"# {option.description}{origin}", dim=True)
        click.echo(f"# {key} is not set" if value is None else f"{key} = {json.dumps(value, ensure_ascii=False)}")
    _report_mistakes()


@config.command()
@key_argument
def get(key: str) -> None:
    """Print the value in force of one option."""
    try:
        value = getattr(load(Home()), spec.find(key).attribute)
    except ValueError as error:
        raise Refusal(f"{key}: {error}") from None
    click.echo("" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


@config.command("set", context_settings={"ignore_unknown_options": True})
@key_argument
@click.argument("value")
def set_value(key: str, value: str) -> None:
    """Set one option. Comments in the file are kept."""
    home = Home()
    durable.write(Path(home.options), editing.with_values(home, {key: editing.typed_value(key, value)}))
    if spec.find(key).attribute in from_environment():
        click.echo(f"warning: a variable in this environment outranks {key}.", err=True)
    if key == "preset" and load(home).rows:
        click.echo("warning: `rows` is set, and takes the place of the preset's rows.", err=True)


@config.command()
def edit() -> None:
    """Open the options file in your editor, then check it."""
    options_path = Path(Home().options)
    if not options_path.exists():
        durable.write(options_path, editing.TEMPLATE)
    click.edit(filename=str(options_path))
    _report_mistakes()


@config.command()
def schema() -> None:
    """Print the JSON Schema of the options file, for editors."""
    print_json(spec.json_schema())


def _report_mistakes() -> None:
    home = Home()
    mistakes = editing.mistakes(home)
    for mistake in mistakes:
        click.echo(f"{home.options}: {mistake}", err=True)
    if mistakes:
        raise SystemExit(OVER)
