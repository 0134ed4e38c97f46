"""status and doctor."""

import time

import click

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
from nazar_statusline.system.json_keys import json_members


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
    last_capture = "none" if age is None else f"{formats.duration(age)} ago"
    index_state = _reach(newest, unread) if load(Home()).keeps_history else "off"
    yes_or_no = {True: "yes", False: "no"}
    lines = [
        f"installed: {yes_or_no[found.installed]}",
        f"settings: {found.settings_path}",
        f"command: {found.command or 'none'}",
        f"previous command: {found.previous_command or 'none'}",
        f"guard: {yes_or_no[found.guard_installed]}",
        f"plugin: {yes_or_no[found.plugin_installed]}",
        f"last capture: {last_capture}",
        f"index: {index_state}",
        *(f"warning: {warning}" for warning in warnings),
    ]
    click.echo("\n".join(map(clean, lines)))


def _reach(newest: float | None, unread: int) -> str:
    read = "has read nothing yet"
    if newest:
        read = time.strftime("has read up to %Y-%m-%d %H:%M", time.localtime(newest))
    if unread == 1:
        transcripts = "1 transcript has"
    else:
        transcripts = f"{unread} transcripts have"
    if unread:
        return f"{read}; {transcripts} more, which `nazar-statusline usage` reads and keeps"
    return read


@click.command()
@config_dir_option
@json_option
def doctor(config_dir: str | None, as_json: bool) -> None:
    """Find out why a line is blank or a capture is missing.

    Run it in the project folder where that happens. Exits with 1 on a fault.
    """
    found = diagnose(Home(), profile.config_dir(config_dir))
    milliseconds = None
    if found.trial:
        milliseconds = round(1000 * found.trial.seconds)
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
