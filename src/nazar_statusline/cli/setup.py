"""install, uninstall, status, doctor and the hooks."""

from collections.abc import Callable

import click

from nazar_statusline.api.naming import json_members
from nazar_statusline.cli.common import OVER, config_dir_option, json_option, print_json
from nazar_statusline.client import profile
from nazar_statusline.core import formats
from nazar_statusline.core.values import clean
from nazar_statusline.doctor.diagnosis import diagnose
from nazar_statusline.doctor.installation import status as read_status
from nazar_statusline.install import hooks as guard
from nazar_statusline.install.installing import Wishes, plan_install
from nazar_statusline.install.launcher import compile_bytecode
from nazar_statusline.install.plan import Plan, carry_out
from nazar_statusline.install.uninstalling import plan_uninstall
from nazar_statusline.line.presets import PRESETS
from nazar_statusline.options.model import SHOW_MODES
from nazar_statusline.store.home import Home

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")


@click.command()
@dry_run_option
@config_dir_option
@click.option("--show", type=click.Choice(SHOW_MODES), help="Whose line appears when you already have one.")
@click.option("--preset", type=click.Choice(list(PRESETS)), help="The layout of our line.")
@click.option("--refresh-interval", type=click.IntRange(1, formats.DAY), help="Also redraw every so many seconds.")
@click.option("--force", is_flag=True, help="Take over from another copy of nazar-statusline.")
def install(
    dry_run: bool, config_dir: str | None, refresh_interval: int | None, force: bool, **options: str | None
) -> None:
    """Become Claude Code's status line, keeping the one you have."""
    wishes = Wishes(force, refresh_interval, {key: value for key, value in options.items() if value})
    _run(lambda home: plan_install(home, profile.config_dir(config_dir), wishes), dry_run)
    if not dry_run:
        compile_bytecode(Home())


@click.command()
@dry_run_option
@config_dir_option
@click.option("--force", is_flag=True, help="Trust the record even if the backup disagrees.")
def uninstall(dry_run: bool, config_dir: str | None, force: bool) -> None:
    """Put the earlier status line back, and remove the guard."""
    _run(lambda home: plan_uninstall(home, profile.config_dir(config_dir), force), dry_run)


@click.group()
def hooks() -> None:
    """Add or remove the context guard.

    It tells you and the model when compaction or a quota limit is near.
    """


@hooks.command("install")
@dry_run_option
@config_dir_option
def install_hooks(dry_run: bool, config_dir: str | None) -> None:
    """Add the guard to UserPromptSubmit and PostToolUse."""
    _run(lambda home: guard.plan_install(home, profile.config_dir(config_dir)), dry_run)


@hooks.command("uninstall")
@dry_run_option
@config_dir_option
def uninstall_hooks(dry_run: bool, config_dir: str | None) -> None:
    """Remove the guard's entries, and no others."""
    _run(lambda home: guard.plan_uninstall(home, profile.config_dir(config_dir)), dry_run)


@click.command()
def hook() -> None:
    """The guard's entry point; reads a hook event on stdin."""
    click.echo("Claude Code runs this, with an event on stdin. See `nazar-statusline hooks --help`.", err=True)


@click.command()
@config_dir_option
@json_option
def status(config_dir: str | None, as_json: bool) -> None:
    """Say what is installed, and what it chains to."""
    found = read_status(Home(), profile.config_dir(config_dir))
    warnings = [f"{fault.problem.removesuffix('.')}. {fault.fix}" for fault in found.faults]
    if as_json:
        print_json({"schemaVersion": 1, **json_members(found), "warnings": warnings})
        return
    age = found.last_capture_age_seconds
    lines = [
        f"installed: {'yes' if found.installed else 'no'}",
        f"settings: {found.settings_path}",
        f"command: {found.command or 'none'}",
        f"previous command: {found.previous_command or 'none'}",
        f"guard: {'yes' if found.guard_installed else 'no'}",
        f"last capture: {'none' if age is None else formats.duration(age) + ' ago'}",
        *(f"warning: {warning}" for warning in warnings),
    ]
    click.echo("\n".join(map(clean, lines)))


@click.command()
@config_dir_option
@json_option
def doctor(config_dir: str | None, as_json: bool) -> None:
    """Find out why a line is blank or a capture is missing.

    Run it in the project folder where that happens. Exits with 1 on a fault.
    """
    found = diagnose(Home(), profile.config_dir(config_dir))
    milliseconds = round(1000 * found.trial.seconds) if found.trial else None
    if as_json:
        faults = [json_members(fault) for fault in found.faults]
        line = found.trial.output if found.trial else None
        print_json({"schemaVersion": 1, "ok": not faults, "line": line, "milliseconds": milliseconds, "faults": faults})
    else:
        if found.trial:
            click.echo(f"On a sample payload the command took {milliseconds} ms and drew:\n{found.trial.output}\n")
        for fault in found.faults:
            click.echo(f"{click.style('fault:', fg='red')} {clean(fault.problem)}\n  fix: {fault.fix}")
        if not found.faults:
            click.echo("No fault found. If the line is still blank, accept Claude Code's trust prompt for the folder.")
    if found.faults:
        raise SystemExit(OVER)


def _run(make_plan: Callable[[Home], Plan], dry_run: bool) -> None:
    home = Home()
    plan = carry_out(home, lambda: make_plan(home), _announce, dry_run)
    if plan.backup and not dry_run:
        click.echo(f"Backup: {plan.backup}")
    click.echo("Dry run: nothing was written." if dry_run and plan.changes_anything else plan.outcome)
    for note in plan.notes:
        click.echo(note)
    for warning in plan.warnings:
        click.echo(f"warning: {warning}", err=True)


def _announce(plan: Plan) -> None:
    for line in plan.diff():
        click.secho(line, fg=_DIFF_COLOURS.get(line[0]))
