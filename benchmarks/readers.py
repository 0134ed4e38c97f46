"""The commands that read, as the number of sessions and records grows."""

import os
import pty
import subprocess
import termios
import threading
import time
from pathlib import Path

from homes import Home
from measure import Case, whole_command

_IDLE_SECONDS = 30


def _with_sessions(scratch: Path, name: str, count: int) -> Home:
    home = Home(scratch, name)
    Case(name, home.install(), home.environment, home.turns(), b"/400k").run()
    home.copy_session(count - 1)
    return home


def _row(name: str, home: Home, *arguments: str, runs: int = 7, output: Path | None = None) -> None:
    seconds, megabytes = whole_command([home.program, *arguments], home.environment, runs)
    size = f"{output.stat().st_size / 1e6:.2f}" if output else ""
    print(f"| {name} | {seconds:.2f} | {megabytes:.0f} | {size} |")


def _idle_share(home: Home) -> float:
    """The share of one core that `watch` takes while nothing renders."""
    ours, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    environment = home.environment | {"TERM": "xterm-256color"}
    with subprocess.Popen(
        [home.program, "watch"], stdin=terminal, stdout=terminal, stderr=terminal, env=environment
    ) as app:

        def drain() -> None:
            while os.read(ours, 1 << 16):
                pass

        def processor_seconds() -> float:
            fields = Path(f"/proc/{app.pid}/stat").read_text().rpartition(")")[2].split()
            return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

        threading.Thread(target=drain, daemon=True).start()
        time.sleep(4)
        before = processor_seconds()
        time.sleep(_IDLE_SECONDS)
        used = processor_seconds() - before
        if app.poll() is not None:
            raise SystemExit("watch ended by itself")
        app.terminate()
    return used / _IDLE_SECONDS


def report(scratch: Path) -> None:
    print("| Command | Median s | Peak MB | File MB |\n|---|--:|--:|--:|")
    homes = {count: _with_sessions(scratch, f"sessions-{count}", count) for count in (5, 1000)}
    for command in (("session", "benchmark"), ("limits",), ("sessions",)):
        for count, home in homes.items():
            _row(f"`{command[0]} --json`, {count:,} captures", home, *command, "--json")
    for records in (200_000, 2_000_000):
        home = _with_sessions(scratch, f"records-{records}", 1)
        home.fill_history(records)
        output = home.path / "report.html"
        _row(f"`report`, {records:,} records", home, "report", "--output", str(output), runs=3, output=output)
    print()
    for count, home in homes.items():
        print(f"`watch`, idle with {count:,} captures: {_idle_share(home):.1%} of a core.")
