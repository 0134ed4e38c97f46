"""The commands that read, as the number of sessions and records grows."""

import os
import pty
import subprocess
import termios
import threading
import time
from pathlib import Path

from homes import Home, with_sessions
from measure import Case, whole_command

_IDLE_SECONDS = 30


def _row(name: str, home: Home, *arguments: str, runs: int = 7, output: Path | None = None) -> None:
    seconds, megabytes = whole_command([home.program, *arguments], home.environment, runs)
    size = f"{output.stat().st_size / 1e6:.2f}" if output else ""
    print(f"| {name} | {seconds:.2f} | {megabytes:.0f} | {size} |")


def _share_of_a_core(home: Home, with_view_open: bool = False) -> float:
    """What `watch` takes while nothing renders, or with a session's view open and a new turn every two seconds."""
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
        time.sleep(5)
        os.write(ours, b"\r" * with_view_open)
        render = Case("turn", home.install(), home.environment, home.turns(step=11), b"/400k")
        render.environment = home.environment | {"CLAUDE_PID": "1"}  # a process whose timer starts again
        time.sleep(2)
        before = processor_seconds()
        try:
            for _ in range(_IDLE_SECONDS // 2):
                time.sleep(2 - render.run() if with_view_open else 2)
            if app.poll() is not None:
                raise SystemExit("watch ended by itself")
            used = processor_seconds() - before
        finally:
            app.terminate()  # or an error would wait for it for good
    return used / _IDLE_SECONDS


def report(scratch: Path) -> None:
    print("| Command | Median s | Peak MB | File MB |\n|---|--:|--:|--:|")
    homes = {count: with_sessions(scratch, f"sessions-{count}", count) for count in (5, 1000)}
    for command in (("session", "benchmark"), ("limits",), ("sessions",)):
        for count, home in homes.items():
            _row(f"`{command[0]} --json`, {count:,} captures", home, *command, "--json")
    for records in (200_000, 1_000_000):
        home = with_sessions(scratch, f"records-{records}", 1)
        home.fill_history(records)
        output = home.path / "report.html"
        for name, runs in (("the first time", 1), ("later", 3)):
            arguments = "report", "--output", str(output)
            _row(f"`report`, {records:,} records, {name}", home, *arguments, runs=runs, output=output)
        # The records are spread over six days, so this period holds about 500 turns at either size.
        _row(
            f"`history --since`, 500 turns of {records:,} records",
            home,
            "history",
            "--since",
            f"{6 * 86_400_000 // records}s",
        )
    print()
    for count, home in homes.items():
        print(f"`watch`, idle with {count:,} captures: {_share_of_a_core(home):.1%} of a core.")
    home = with_sessions(scratch, "long-session", 1)
    home.fill_history(176_000, a_session=176_000)
    home.cli("usage")
    print(f"`watch`, the view of a session of 176,000 records: {_share_of_a_core(home, True):.1%} of a core.")
