"""check and wait: gates for scripts."""

import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import click

from nazar_statusline.cli.common import OVER, UNKNOWN, config_dir_option, seconds_in, unknown
from nazar_statusline.client import profile, settings
from nazar_statusline.config.load import load
from nazar_statusline.core import formats, quota
from nazar_statusline.core.quota.budget import points
from nazar_statusline.core.values import LATEST_TIME
from nazar_statusline.history.later_work import LaterWork
from nazar_statusline.sessions.snapshots import Ambiguous, Snapshots
from nazar_statusline.store.home import Home

_POLL_SECONDS = 0.5
_CONTEXT = "context"
_BLIND_SPOT = "Headless runs (`claude -p`) add no reading without the plugin: `nazar-statusline plugin install`."
_OLD_SECONDS = 5 * formats.MINUTE


@dataclass(frozen=True)
class _Gate:
    label: str
    limit: float
    percent: float | None = None
    age: float | None = None
    resets_at: float | None = None
    why_unknown: str = "there is no fresh reading"
    has_reset: bool = False
    said: str | None = None  # in place of the usual sentence

    @property
    def is_over(self) -> bool:
        return self.percent is not None and round(self.percent, 6) >= self.limit

    def __str__(self) -> str:
        if self.age is None:
            read = ""
        else:
            read = f" (read {formats.duration(self.age)} ago)"
        if self.said:
            return self.said + read
        if self.percent is None:
            return f"{self.label} is unknown: {self.why_unknown}{read}"
        return f"{self.label} is at {formats.percent(self.percent)}, and the limit is {self.limit:g}%{read}"


def _percentage(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value <= 100:
        raise click.BadParameter("give a percentage above 0, up to 100.")
    return value


def _length(context: click.Context, parameter: click.Parameter, value: str | None) -> float:
    seconds = math.inf if value is None else seconds_in(value)
    if seconds is None:
        raise click.BadParameter("give seconds, or a length such as 30m or 2h.")
    return seconds


def _gate_options(command: Callable[..., None]) -> Callable[..., None]:
    command = config_dir_option(command)
    too_old = "A reading that is older, such as 10m, is unknown."
    command = click.option("--max-age", callback=_length, metavar="LENGTH", help=too_old)(command)
    command = click.option("--session", metavar="ID", help="Whose context. Default: CLAUDE_CODE_SESSION_ID.")(command)
    allowance = "Today must be within its share of the week's quota."
    command = click.option("--within-allowance", is_flag=True, help=allowance)(command)
    for name in (quota.SEVEN_DAY, quota.FIVE_HOUR, _CONTEXT):
        flag = f"--{quota.label(name)}-below"
        meaning = f"The {name.replace('_', '-')} figure must be below N%."
        command = click.option(flag, name, type=float, metavar="N", callback=_percentage, help=meaning)(command)
    return command


def _read(
    session: str | None, config_dir: str | None, max_age: float, within_allowance: bool, **limits: float | None
) -> list[_Gate]:
    gates = [
        _context_gate(limit, session, config_dir, max_age)
        if name == _CONTEXT
        else _quota_gate(name, limit, config_dir, max_age)
        for name, limit in limits.items()
        if limit is not None
    ]
    if within_allowance:
        gates.append(_allowance_gate(config_dir, max_age))
    if not gates:
        raise click.UsageError("give at least one of --context-below, --5h-below, --7d-below and --within-allowance.")
    return gates


def _context_gate(limit: float, session: str | None, config_dir: str | None, max_age: float) -> _Gate:
    try:
        found = Snapshots(config_dir).find(session)
    except Ambiguous as ambiguous:
        unknown(ambiguous)
    if found is None and not (session or os.environ.get("CLAUDE_CODE_SESSION_ID")):
        return _Gate(_CONTEXT, limit, why_unknown="no session is named. Give one with --session")
    if found is None:
        return _Gate(_CONTEXT, limit)
    is_young = found.age is not None and -formats.MINUTE <= found.age <= max_age and not found.figures.held
    is_usable = found.is_fresh if max_age == math.inf else is_young
    return _Gate(_CONTEXT, limit, found.figures.percent if is_usable else None, found.age)


def _quota_gate(name: str, limit: float, config_dir: str | None, max_age: float) -> _Gate:
    label = quota.label(name)
    now = time.time()
    window = next((window for window in _later_work(config_dir).windows() or [] if window.name == name), None)
    if window is None:
        return _Gate(label, limit)
    age = window.age(now)
    if not window.is_current(now):
        return _Gate(label, limit, None, age, why_unknown="it has reset since the last reading", has_reset=True)
    if max_age < (LATEST_TIME if age is None else age):
        return _Gate(label, limit, None, age, why_unknown="the reading is older than --max-age")
    room = limit - window.percent
    if 0 < room <= _later_work(config_dir).most_points_since(window):
        why = f"it was at {formats.percent(window.percent)}, and later work may have carried it over {limit:g}%"
        return _Gate(label, limit, None, age, window.ends_by(), why)
    return _Gate(label, limit, window.percent, age, window.ends_by())


def _allowance_gate(config_dir: str | None, max_age: float) -> _Gate:
    """Return the gate on the week's figure that today's allowance comes to. It opens again when the day ends."""
    budget = _later_work(config_dir).budget(load(Home()).work_days)
    if budget is None:
        return _quota_gate(quota.SEVEN_DAY, 100, config_dir, max_age)
    if budget.allowance is None:
        return _Gate("today", math.inf, budget.today, 0, said="today is a day off, which has no allowance")
    gate = _quota_gate(quota.SEVEN_DAY, round(budget.at_start + budget.allowance, 6), config_dir, max_age)
    if gate.percent is None:
        return gate
    if budget.is_spent is None:
        why = "no reading of this week is from before today, so that is known from tomorrow on"
        return _Gate("today's use", gate.limit, None, gate.age, why_unknown=why)
    said = f"today is at {points(budget.today)} of the week, and its allowance is {points(budget.allowance)}"
    if budget.seen_from:
        said += time.strftime(", counted from the first reading at %H:%M", time.localtime(budget.seen_from))
    return replace(gate, resets_at=budget.ends_at, said=said)


@cache
def _later_work(config_dir: str | None) -> LaterWork:
    return LaterWork(Home(), config_dir)


def _tell(gates: list[_Gate], config_dir: str | None) -> None:
    for gate in gates:
        click.echo(gate, err=True)
    has_plugin = any(settings.plugin_ids(profile.config_dir(config_dir)).values())
    if not has_plugin and any(
        gate.label != _CONTEXT and (gate.age is None or gate.age > _OLD_SECONDS) for gate in gates
    ):
        click.echo(_BLIND_SPOT, err=True)


def _leave_unless_open(gates: list[_Gate]) -> None:
    if any(gate.is_over for gate in gates):
        raise SystemExit(OVER)
    if any(gate.percent is None for gate in gates):
        raise SystemExit(UNKNOWN)


@click.command()
@_gate_options
def check(**given: Any) -> None:
    """Exit with 0 below the limits, 1 at or over one, 3 if unknown.

    Each figure and its age go to stderr. A reading is unknown once later work may have carried it over the limit.
    """
    gates = _read(**given)
    _tell(gates, given["config_dir"])
    _leave_unless_open(gates)


@click.command()
@_gate_options
@click.option("--timeout", callback=_length, metavar="LENGTH", help="Give up after this long, such as 90, 30m or 2h.")
def wait(timeout: float, **given: Any) -> None:
    """Sleep until the figures are below the limits, or have reset.

    Exits with 1 on a timeout, and at once with 3 if a figure is unknown.
    """
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    def in_the_way(gates: list[_Gate]) -> list[_Gate]:
        return [gate for gate in gates if gate.is_over or (gate.percent is None and not gate.has_reset)]

    started = time.time()
    first = _read(**given)
    gates = in_the_way(first)
    if not gates or not all(gate.is_over for gate in gates):
        _tell(first, given["config_dir"])
        _leave_unless_open([gate for gate in gates if not gate.is_over])
        return
    if given["max_age"] != math.inf:
        given["max_age"] = LATEST_TIME  # a reading that we wait on can only grow older
    console = Console(stderr=True)
    if not console.is_terminal:
        click.echo(f"Waiting: {gates[0]}", err=True)
    columns = TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[left]}")
    with Progress(
        *columns, console=console, transient=True, auto_refresh=False, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None, left="")
        while gates and all(gate.is_over for gate in gates) and (waited := time.time() - started) < timeout:
            total = min(timeout, max((gate.resets_at or math.inf) - started for gate in gates))
            if total == math.inf:
                left = ""
            else:
                left = f"{formats.countdown(total - waited)} at most"
            shown_total = None if total == math.inf else total
            bar.update(task, description=str(gates[0]), total=shown_total, completed=waited, left=left, refresh=True)
            time.sleep(min(_POLL_SECONDS, timeout - waited))
            gates = in_the_way(_read(**given))
    _tell(gates, given["config_dir"])
    _leave_unless_open(gates)
