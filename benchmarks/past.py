"""`usage` beside ccusage, and `explain`."""

import json
import os
import random
import shutil
import statistics
import subprocess
import time
from pathlib import Path

import psutil
import transcripts
from homes import Home, with_sessions
from measure import whole_command

_RUNS = 5
_COUNTS = ("inputTokens", "outputTokens", "cacheCreationTokens", "cacheReadTokens")


def _timed(arguments: list[str | Path], home: Home) -> tuple[float, bytes]:
    started = time.perf_counter()
    output = subprocess.check_output(arguments, env=home.environment)
    return time.perf_counter() - started, output


def _peak_megabytes(arguments: list[str | Path], home: Home) -> float:
    """Of the process and its workers together, sampled in a run of its own."""
    peak = 0
    with psutil.Popen(arguments, env=home.environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            try:
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            except psutil.Error:
                continue
            time.sleep(0.01)
    return peak / 1e6


def _usage(home: Home, binary: Path) -> None:
    sizes = [path.stat().st_size for path in home.path.rglob("*.jsonl")]
    os.sync()
    ours: list[str | Path] = [home.program, "usage", "--json", "--since", "2025-01-01"]
    commands: dict[str, list[str | Path]] = {
        "ccusage": [binary, "claude", "daily", "--json", "--offline"],
        "`usage`, the first time": ours,
        "`usage`, later": ours,
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(_RUNS):
        shutil.rmtree(home.nazar, ignore_errors=True)
        totals = set()
        for name, arguments in commands.items():
            taken, output = _timed(arguments, home)
            seconds[name].append(taken)
            days = json.loads(output)["daily"] if name == "ccusage" else json.loads(output)
            totals.add(tuple(sum(day[count] for day in days) for count in _COUNTS))
        if len(totals) != 1:
            raise SystemExit(f"the totals differ: {totals}")
    shutil.rmtree(home.nazar)
    print(
        f"\n| {home.path.name}, {sum(sizes) / 1e6:,.0f} MB in {len(sizes):,} files | Median s | × ccusage | Peak MB |"
    )
    print("|---|--:|--:|--:|")
    for name, arguments in commands.items():
        median, rival = statistics.median(seconds[name]), statistics.median(seconds["ccusage"])
        print(f"| {name} | {median:.2f} | {median / rival:.2f} | {_peak_megabytes(arguments, home):.0f} |")
    shutil.rmtree(home.path)


def _explain_quota(scratch: Path, days: int) -> None:
    """The index has it all, and as the client leaves them, the transcripts of the last 30 days are still there."""
    home = with_sessions(scratch, f"quota-{days}", 1)
    home.cli("config", "set", "history_days", "400")
    home.fill_history(600 * days, days=days)
    paths = transcripts.fill_days(home.path / ".claude", days)
    home.cli("usage")
    for path in paths[8 * 30 :]:
        path.unlink()
    for window in ("5h", "7d"):
        taken, megabytes = whole_command([home.program, "explain", "--quota", window], home.environment, 7)
        print(f"`explain --quota {window}`, {days} days in the index: {taken:.2f} s, {megabytes:.0f} MB")


def report(scratch: Path, rival_package: Path, real_projects: Path | None) -> None:
    binary = next(path for path in rival_package.rglob("ccusage") if path.is_file())
    binary.chmod(0o755)
    for times in (1, 10):
        home = Home(scratch, "Made up")
        transcripts.fill(home.path / ".claude", times * 10**8)
        _usage(home, binary)
        if real_projects:
            home = Home(scratch, "Real")
            transcripts.copy(real_projects, home.path / ".claude", times)
            _usage(home, binary)
    print()
    for days in (30, 365):
        _explain_quota(scratch, days)
    home = Home(scratch, "explain")
    transcripts.write(home.transcript, 20 * 10**6, time.time() - 86_400, random.Random(2))
    taken, _ = whole_command([home.program, "explain", home.transcript], home.environment, 7)
    print(f"\n`explain`, 20 MB: {taken:.2f} s\n")
