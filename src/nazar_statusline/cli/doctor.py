"""doctor, and status, which is its overview alone."""

import time

import click

from nazar_statusline.cli.common import OVER, config_dir_option, json_option, print_json
from nazar_statusline.client import profile
from nazar_statusline.core import formats
from nazar_statusline.core.values import clean
from nazar_statusline.doctor import installation
from nazar_statusline.doctor.diagnosis import diagnose
from nazar_statusline.doctor.overview import Overview, overview
from nazar_statusline.store.home import Home
from nazar_statusline.system import timestamps
from nazar_statusline.system.json_keys import json_members


@click.command()
@config_dir_option
@json_option
def doctor(config_dir: str | None, as_json: bool) -> None:
    """Find out what is wrong, and list what is installed, counted and switched on.

    Run it in the project folder where something goes wrong. Exits with 1 on a fault.
    """
    folder = profile.config_dir(config_dir)
    found = diagnose(Home(), folder)
    milliseconds = round(1000 * found.trial.seconds) if found.trial else None
    state = _State(folder)
    if as_json:
        faults = [json_members(fault) for fault in found.faults]
        line = found.trial.output if found.trial else None
        print_json(state.as_json() | {"ok": not faults, "line": line, "milliseconds": milliseconds, "faults": faults})
    else:
        if found.faults:
            click.echo(f"Found {formats.plural(len(found.faults), 'problem')}.")
        else:
            click.echo("No fault found. If the line is still blank, accept Claude Code's trust prompt for the folder.")
        for fault in found.faults:
            click.echo(f"{click.style('fault:', fg='red')} {clean(fault.problem)}\n  fix: {fault.fix}")
        if found.trial:
            click.echo(f"\nOn a sample session the line took {milliseconds} ms, and was:\n{found.trial.output}")
        click.echo(f"\n{state.as_text()}")
    if found.faults:
        raise SystemExit(OVER)


@click.command()
@config_dir_option
@json_option
def status(config_dir: str | None, as_json: bool) -> None:
    """Only the list from `doctor`. It runs nothing and exits with 0; when something is wrong, use `doctor`."""
    state = _State(profile.config_dir(config_dir))
    if as_json:
        print_json(state.as_json())
    else:
        click.echo("\n".join([state.as_text(), *(clean(f"warning: {warning}") for warning in state.warnings)]))


class _State:
    def __init__(self, config_dir: str) -> None:
        self._installed = installation.status(Home(), config_dir)
        self._overview = overview(Home(), config_dir)
        self.warnings = [f"{fault.problem.removesuffix('.')}. {fault.fix}" for fault in self._installed.faults]

    def as_json(self) -> dict[str, object]:
        found = self._overview
        return {
            "schemaVersion": 1,
            **json_members(self._installed),
            "indexedUntil": found.indexed_until and timestamps.write(found.indexed_until),
            "unreadTranscripts": found.unread_transcripts,
            "warnings": self.warnings,
            "configDirs": found.config_dirs,
            "machines": list(found.machines),
            "limits": found.limits,
            "savings": found.savings,
        }

    def as_text(self) -> str:
        installed, found = self._installed, self._overview
        age = installed.last_capture_age_seconds
        yes_or_no = {True: "yes", False: "no"}
        machines = (f"{name} (to {_minute(reach)})" if reach else name for name, reach in found.machines.items())
        lines = {
            "installed": yes_or_no[installed.installed],
            "settings": installed.settings_path,
            "command": installed.command,
            "previous command": installed.previous_command,
            "guard": yes_or_no[installed.guard_installed],
            "plugin": yes_or_no[installed.plugin_installed],
            "last capture": None if age is None else f"{formats.duration(age)} ago",
            "index": _reach(found) if found.keeps_history else "off",
            "config dirs counted": ", ".join(found.config_dirs),
            "machines counted": ", ".join(machines),
            "limits on": ", ".join(f"{key} = {value}" for key, value in found.limits.items()),
            "savings applied": ", ".join(found.savings),
        }
        return "\n".join(clean(f"{title}: {value or 'none'}") for title, value in lines.items())


def _minute(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def _reach(found: Overview) -> str:
    read = f"has read up to {_minute(found.indexed_until)}" if found.indexed_until else "has read nothing yet"
    unread = found.unread_transcripts
    if not unread:
        return read
    transcripts = "1 transcript has" if unread == 1 else f"{unread} transcripts have"
    return f"{read}; {transcripts} more, which `nazar-statusline usage` reads and keeps"
