"""config: see and change `statusline.toml`."""

import itertools
import json
import os
from pathlib import Path

import click

from nazar_statusline.cli import samples
from nazar_statusline.cli.common import OVER, dry_run_option, print_json
from nazar_statusline.client import profile
from nazar_statusline.config import editing, spec
from nazar_statusline.config.ccstatusline import settings as ccstatusline
from nazar_statusline.config.ccstatusline.convert import convert
from nazar_statusline.config.load import from_environment, load
from nazar_statusline.config.parse import parse
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.options.model import Options
from nazar_statusline.store.home import Home
from nazar_statusline.system import durable, files

_LOOKS = (
    "show",
    "preset",
    "rows",
    "separator",
    "theme",
    "glyphs",
    "color",
    "thresholds",
    "spark_width",
    "accounts",
    "powerline",
)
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
    options = load(Home())
    overridden = from_environment()
    for key, option in spec.OPTIONS.items():
        value = getattr(options, option.attribute)
        origin = ""
        if option.attribute in overridden:
            origin = " (set by a variable)"
        click.secho(f"# {option.description}{origin}", dim=True)
        click.echo(f"# {key} is not set" if value is None else f"{key} = {editing.written(value)}")
    _report_mistakes()


@config.command()
@key_argument
def get(key: str) -> None:
    """Print the value in force of one option."""
    try:
        value = getattr(load(Home()), spec.find(key).attribute)
    except ValueError as error:
        raise Refusal(f"{key}: {error}") from None
    if value is None or isinstance(value, str):
        click.echo(value or "")
    else:
        click.echo(json.dumps(value, ensure_ascii=False))


class _ListingTheKeys(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Keys"):
            formatter.write_dl([(key, option.description) for key, option in spec.OPTIONS.items()])


@config.command("set", cls=_ListingTheKeys, context_settings={"ignore_unknown_options": True})
@key_argument
@click.argument("value")
@click.option("--yes", is_flag=True, help="Do not ask before history_days deletes anything.")
def set_value(key: str, value: str, yes: bool) -> None:
    """Set one option. Comments in the file are kept."""
    home = Home()
    if key == "sync_folder":
        from nazar_statusline.cli.machines import prepared_folder

        value = prepared_folder(home, value)
    edited = editing.with_values(home, {key: editing.typed_value(key, value)})
    if key == "history_days":
        from nazar_statusline.cli.retention import confirm_history_days

        confirm_history_days(home, Options(parse(edited)[0]).history_days, yes)
    durable.write(Path(home.options), edited)
    if spec.find(key).attribute in from_environment():
        click.echo(f"warning: a variable in this environment outranks {key}.", err=True)
    _follow_up(home, key)
    if key == "preset":
        samples.say_if_rows_outrank_the_preset(load(home))
    if key.partition(".")[0] in _LOOKS:
        samples.say_if_hidden(home, load(home))


@config.command()
@key_argument
def unset(key: str) -> None:
    """Take one option out of the file, so that its default applies."""
    home = Home()
    mistaken = [mistake.key for mistake in editing.mistakes(home)]
    if key not in mistaken:  # a key that is a typo can be taken out too
        try:
            spec.find(key)
        except ValueError as error:
            raise Refusal(f"{key}: {error}") from None
    if Path(home.options).exists():
        durable.write(Path(home.options), editing.with_values(home, {key: None}))
        _follow_up(home, key)


def _follow_up(home: Home, key: str) -> None:
    """Do what a changed option needs outside its file, or say why it will have no effect."""
    from nazar_statusline.doctor.plugin_state import chosen_options

    load(home, save_cache=True)  # these are the last good options now

    if key == "show":
        from nazar_statusline.cli.install import follow_show

        follow_show(home)
    elif key in ("sync_folder", "machine_name"):
        from nazar_statusline.cli.machines import follow_the_options

        follow_the_options(home, is_about_the_folder=key == "sync_folder")
    elif key in chosen_options(home):
        from nazar_statusline.cli.plugin import say_if_inert

        say_if_inert(home, profile.config_dir())


@config.command("forget-machine")
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask.")
def forget_machine(name: str, yes: bool) -> None:
    """Delete what this machine has read of another."""
    from nazar_statusline.cli.machines import forget

    forget(Home(), name, is_confirmed=yes)


@config.group("import")
def import_layout() -> None:
    """Take over the layout of another status line."""


@import_layout.command("ccstatusline")
@click.argument("file", required=False, type=click.Path(path_type=Path, readable=False))
@dry_run_option
def import_ccstatusline(file: Path | None, dry_run: bool) -> None:
    """Write the nearest layout to that of ccstatusline, from FILE or from its usual place."""
    home = Home()
    source = file or ccstatusline.settings_path(samples.status_line_commands(home))
    imported = convert(ccstatusline.read(source))
    edited = editing.with_values(home, imported.options)
    options_path = Path(home.options)
    options = Options(parse(edited)[0] | from_environment())
    click.echo(f"From {source}, on a sample session:\n")
    samples.echo_line(options)
    notes = {
        "Has no counterpart, and is left out": imported.left_out,
        "Shows something a little different": [
            f"{', '.join(names)}: {how}" for how, names in imported.differences.items()
        ],
        f"Commands that {'would' if dry_run else 'will now'} run, in the project's folder": imported.commands,
    }
    for heading, lines in notes.items():
        if lines:
            click.echo(f"\n{heading}:")
            for line in lines:
                shown = line if line.isprintable() else ascii(line)
                click.echo(f"  {shown}")
    if dry_run:
        click.echo("\nDry run: nothing was written.")
        return
    earlier = files.read(home.options)
    if earlier not in (None, edited):
        suffixes = itertools.chain([""], (f"-{count}" for count in itertools.count(2)))
        copies = (Path(f"{home.options}.before-import{suffix}") for suffix in suffixes)
        copy = next(path for path in copies if not os.path.lexists(path))
        durable.create(copy, earlier or b"", like=options_path)
        click.echo(f"\nYour earlier options are kept in {copy}")
    durable.write(options_path, edited)
    click.echo(f"\nWrote {options_path}. `nazar-statusline customize` changes it further.")
    samples.say_if_hidden(home, options)


@config.command()
def edit() -> None:
    """Open the options file in your editor, then check it."""
    options_path = Path(Home().options)
    if not options_path.exists():
        durable.write(options_path, editing.TEMPLATE)
    load(Home(), save_cache=True)  # the last good options, should the edit leave a mistake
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
