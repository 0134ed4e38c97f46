"""status and doctor."""

import time

import click

from nazar_statusline.api.naming import json_members
from nazar_statusline.cli.common import OVER, config_dir_option, json_option, print_json
from nazar_statusline.client import profile
from nazar_statusline.config.load import load
from nazar_statusline.core import formats
from nazar_statusline.core.values import clean
from nazar_statusline.doctor.diagnosis import diagnose
from nazar_statusline.doctor.installation import status as read_status
from nazar_statusline.history import index
from nazar_statusline.store.home import Home
from nazar_statusline.system import timestamps


@click.command()
@config_dir_option
@json_option
def status(config_dir: str | None, as_json: bool) -> None:
    """Say what is installed, and what it chains to."""
    found = read_status(Home(), profile.config_dir(config_dir))
    warnings = [f"{fault.problem.removesuffix('.')}. {fault.fix}" for fault in found.faults]
    newest, unread = index.reach(Home(), profile.config_dir(config_dir))
    if as_json:
        reach = {"indexedUntil": newest and timestamps.write(newest), "unreadTranscripts": unread}
        print_json({"schemaVersion": 1, **json_members(found), **reach, "warnings": warnings})
        return
    age = found.last_capture_age_seconds
    lines = [
        f"installed: {'yes' if found.installed else 'no'}",
        f"settings: {found.settings_path}",
        f"command: {found.command or 'none'}",
        f"previous command: {found.previous_command or 'none'}",
        f"guard: {'yes' if found.guard_installed else 'no'}",
        f"plugin: {'yes' if found.plugin_installed else 'no'}",
        f"last capture: {'none' if age is None else formats.duration(age) + ' ago'}",
        f"index: {_reach(newest, unread) if load(Home()).keeps_history else 'off'}",
        *(f"warning: {warning}" for warning in warnings),
    ]
    click.echo("\n".join(map(clean, lines)))


def _reach(newest: float | None, unread: int) -> str:
    read = time.strftime("has read up to %Y-%m-%d %H:%M", time.localtime(newest)) if newest else "has read nothing yet"
    transcripts = "1 transcript has" if unread == 1 else f"{unread} transcripts have"
    return f"{read}; {transcripts} more, which `nazar-statusline usage` reads and keeps" if unread else read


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
