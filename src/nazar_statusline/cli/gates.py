"""check and wait: gates for scripts."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click

from nazar_statusline.api import read_session, snapshots
from nazar_statusline.cli.common import OVER, UNKNOWN, config_dir_option, seconds_in
from nazar_statusline.core import formats, quota
from nazar_statusline.store.home import Home

_POLL_SECONDS = 0.5
_CONTEXT = "context"


@dataclass(frozen=True)
class _Gate:
    label: str
    limit: float
    percent: float | None
    resets_at: float | None = None  # in the past, if that is why the figure is unknown

    @property
    def is_over(self) -> bool:
        return self.percent is not None and round(self.percent, 6) >= self.limit

    def __str__(self) -> str:
        if self.percent is None:
            cause = "it has reset since the last reading" if self.resets_at else "there is no fresh reading"
            return f"{self.label} is unknown: {cause}"
        return f"{self.label} is at {formats.percent(self.percent)}, and the limit is {self.limit:g}%"


def _percentage(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value <= 100:
        raise click.BadParameter("give a percentage above 0, up to 100.")
    return value


def _length(context: click.Context, parameter: click.Parameter, value: str | None) -> float:
    if (seconds := math.inf if value is None else seconds_in(value)) is None:
        raise click.BadParameter("give seconds, or a length such as 30m or 2h.")
    return seconds


def _gate_options(command: Callable[..., None]) -> Callable[..., None]:
    command = config_dir_option(command)
    command = click.option("--session", metavar="ID", help="Whose context. Default: CLAUDE_CODE_SESSION_ID.")(command)
    for name in (quota.SEVEN_DAY, quota.FIVE_HOUR, _CONTEXT):
        flag, meaning = f"--{quota.label(name)}-below", f"The {name.replace('_', '-')} figure must be below N%."
        command = click.option(flag, name, type=float, metavar="N", callback=_percentage, help=meaning)(command)
    return command


def _read(session: str | None, config_dir: str | None, **limits: float | None) -> list[_Gate]:
    known = {window.name: window for window in snapshots.account_quota(Home(), config_dir) or []}
    gates = []
    for name, limit in limits.items():
        if limit is None:
            continue
        percent = resets_at = None
        if name == _CONTEXT:
            found = read_session(session, config_dir=config_dir)
            percent = found.context_pct if found and found.fresh else None
        elif window := known.get(name):
            percent, resets_at = window.percent if window.is_current(time.time()) else None, window.ends_by()
        gates.append(_Gate(quota.label(name), limit, percent, resets_at))
    if not gates:
        raise click.UsageError("give at least one of --context-below, --5h-below and --7d-below.")
    return gates


def _leave_unless_open(gates: list[_Gate]) -> None:
    closed = [gate for gate in gates if gate.is_over or gate.percent is None]
    for gate in closed:
        click.echo(gate, err=True)
    if closed:
        raise SystemExit(OVER if any(gate.is_over for gate in closed) else UNKNOWN)


@click.command()
@_gate_options
def check(**given: Any) -> None:
    """Exit with 0 below the limits, 1 at or over one, 3 if unknown."""
    _leave_unless_open(_read(**given))


@click.command()
@_gate_options
@click.option("--timeout", callback=_length, metavar="LENGTH", help="Give up after this long, such as 90, 30m or 2h.")
def wait(timeout: float, **given: Any) -> None:
    """Sleep until the figures are below the limits, or have reset.

    Exits with 1 on a timeout, and at once with 3 if there is no reading to wait on.
    """
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    def in_the_way() -> list[_Gate]:
        return [gate for gate in _read(**given) if gate.is_over or (gate.percent is None and not gate.resets_at)]

    started, gates = time.time(), in_the_way()
    _leave_unless_open([gate for gate in gates if not gate.is_over])
    if not gates:
        return
    console = Console(stderr=True)
    if not console.is_terminal:
        click.echo(f"Waiting: {gates[0]}", err=True)
    columns = TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[left]}")
    with Progress(
        *columns, console=console, transient=True, auto_refresh=False, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None, left="")
        while gates and (waited := time.time() - started) < timeout:
            total = min(timeout, max((gate.resets_at or math.inf) - started for gate in gates))
            left = "" if total == math.inf else f"{formats.countdown(total - waited)} at most"
            shown_total = None if total == math.inf else total
            bar.update(task, description=str(gates[0]), total=shown_total, completed=waited, left=left, refresh=True)
            time.sleep(min(_POLL_SECONDS, timeout - waited))
            gates = in_the_way()
    _leave_unless_open(gates)
