"""`usage` beside ccusage, and the commands that read the past as that grows."""

import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import time
from collections import defaultdict
from pathlib import Path

import psutil
import transcripts
from homes import Home, with_sessions
from measure import Case, whole_command

_RUNS = 5
_RECORDS_A_DAY = 600
# ccusage leaves out what the advisor writes to the cache, so the writes are not compared.
_COUNTS = ("inputTokens", "outputTokens", "cacheReadTokens")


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


def _with_a_past(scratch: Path, days: int, transcript_days: int = 30, name: str = "past") -> Home:
    """The index has it all, and as the client leaves them, only the latest transcripts are still there."""
    before_the_reading = time.time()
    home = with_sessions(scratch, f"{name}-{days}", 1)
    home.fill_history(_RECORDS_A_DAY * days, days=days)
    for oldest in range(days, 0, -transcript_days):
        shutil.rmtree(home.path / ".claude/projects")
        transcripts.fill_days(home.path / ".claude", range(max(0, oldest - transcript_days), oldest), home.mark)
        for path in (home.path / ".claude/projects").rglob("*.jsonl"):
            os.utime(path, (before_the_reading, before_the_reading))  # or `limits` too would open the index
        home.cli("usage")
    return home


def _as_the_past_grows(scratch: Path) -> None:
    """The commands take turns, so that a busy moment falls on all alike."""
    homes = {days: _with_a_past(scratch, days) for days in (30, 365, 5 * 365)}
    commands = (
        "limits",
        "usage",
        "explain --quota",
        "explain --quota 7d",
        "savings",
        "savings --since 300d",
    )
    seconds: dict[tuple[str, int], list[float]] = defaultdict(list)
    for _, command, days in itertools.product(range(_RUNS), commands, homes):
        taken, _output = _timed([homes[days].program, *command.split()], homes[days])
        seconds[command, days].append(taken)
    print("\n| Median s, with so many days in the index | " + " | ".join(map(str, homes)) + " |\n|---|--:|--:|--:|")
    for command in commands:
        medians = (f"{statistics.median(seconds[command, days]):.2f}" for days in homes)
        print(f"| `{command}` | {' | '.join(medians)} |")
    for name, pattern in (("The index", "index/*"), ("The archive", "history/*/*/*"), ("The log", "history/*.jsonl")):
        sizes = (sum(path.stat().st_size for path in home.nazar.glob(pattern)) for home in homes.values())
        print(f"| {name}, MB | {' | '.join(f'{size / 1e6:.0f}' for size in sizes)} |")


def _three_machines(scratch: Path, days: int = 365) -> None:
    """A later `usage` with a year of heavy use on each of three machines, against that on one."""
    folder = scratch / "homes/synced"
    homes = [_with_a_past(scratch, days, name=name) for name in ("alone", "first", "second", "third")]
    folder.mkdir()
    for home in homes[1:]:
        home.cli("config", "set", "sync_folder", str(folder))
        home.cli("config", "set", "machine_name", home.path.name)
        home.cli("usage")
    alone, *_, synced = homes
    pairs = [[_timed([home.program, "usage"], home)[0] for home in (alone, synced)] for _ in range(3 * _RUNS)]
    one, three = map(statistics.median, zip(*pairs, strict=True))
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*.gz")}
    transcripts.write(synced.transcript.with_stem("today"), 400_000, time.time() - 600, random.Random(0))
    synced.cli("usage")
    changed = sum(path.stat().st_mtime_ns != before.get(path) for path in folder.rglob("*.gz"))
    print(f"\n`usage` with three machines: {three:.2f} s, {three / one:.2f} × one.")
    print(f"New work rewrote {changed} of {len(before):,} files.")


def _one_more_response(scratch: Path, responses: int) -> float:
    """Return the seconds that `usage` takes for one new response, in a session that is logged and transcribed."""
    home = with_sessions(scratch, f"responses-{responses}", 1)
    home.fill_history(responses, a_session=responses)
    transcript = home.transcript.with_stem("benchmark")
    transcripts.write_turns(transcript, responses, time.time() - 6 * 86_400)
    command: list[str | Path] = [home.program, "usage", "--since", "1m"]
    _timed(command, home)
    render = Case("turn", home.install(), home.environment, home.turns(), b"/400k")
    seconds = []
    for number in range(responses, responses + 2 * _RUNS):
        with transcript.open("a", encoding="utf-8") as file:
            file.write(transcripts.turn(transcript.stem, number, time.time() - 1))
        render.run()
        seconds.append(_timed(command, home)[0])
    return statistics.median(seconds)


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
    _as_the_past_grows(scratch)
    _three_machines(scratch)
    short, long = (_one_more_response(scratch, responses) for responses in (200, 20_000))
    print(f"\nOne more response in a session of 20,000: {long:.2f} s, {long / short:.2f} × the same in one of 200.")
    home = Home(scratch, "explain")
    transcripts.write(home.transcript, 20 * 10**6, time.time() - 86_400, random.Random(2))
    taken, _ = whole_command([home.program, "explain", home.transcript], home.environment, 7)
    print(f"\n`explain`, 20 MB: {taken:.2f} s\n")
