"""The render and the hook, against the bare interpreter and against other status lines."""

import compileall
import itertools
import json
import shlex
import shutil
import statistics
from pathlib import Path

import transcripts
from homes import Home
from measure import Case, interleave

PYPI_RIVALS = ("claude-status", "agent-statusline")
NPM_RIVALS = ("ccstatusline", "@cometix/ccline-linux-x64")
_JQ = r"""jq -r '"\(.model.display_name) \(.context_window.used_percentage)%"'"""
_DRAWN = b"Sonnet"
_LONG_SESSION = 10_000


def _own(scratch: Path, name: str, *arguments: str, step: int = 7) -> tuple[Case, Home]:
    home = Home(scratch, name)
    return Case(name, home.install(*arguments), home.environment, home.turns(step=step), b"/400k"), home


def _hand_over(scratch: Path) -> Case:
    home = Home(scratch, "hand-over")
    return Case("Hand-over to `echo`", home.install(previous="echo mine"), home.environment, home.turns(), b"mine")


def _hook(scratch: Path) -> Case:
    """A fresh capture past a threshold that was announced already: the longest way that a hook call usually takes."""
    render, home = _own(scratch, "hook")
    home.cli("guard", "install")
    home.cli("config", "set", "guard.context", "[10]")
    home.cli("config", "set", "fresh_seconds", "86400")
    render.run()
    command = json.loads(home.settings.read_text())["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]
    event = json.dumps({"session_id": "benchmark", "hook_event_name": "PostToolBatch"}).encode()
    Case("first hook", command, home.environment, lambda: event, b"auto-compaction").run()
    return Case("The hook", command, home.environment, lambda: event, b"")


def _at_scale(scratch: Path, quick: bool) -> list[Case]:
    crowded, home = _own(scratch, "5,000 other captures")
    crowded.run()
    home.copy_session(5000)
    waiting, home = _own(scratch, "`full`, one session waiting and 5,000 ended", "--preset", "full")
    waiting.run()
    home.copy_session(5000)
    home.add_waiting_session("invoices")
    waiting.environment["COLUMNS"], waiting.expected = "250", b"invoices"
    long_session, _ = _own(scratch, "After 10,000 renders")
    for _ in range(0 if quick else _LONG_SESSION):
        long_session.run()
    # A falling count makes every render search the transcript.
    searching, home = _own(scratch, "500 MB transcript, searched on each render", step=-7)
    home.grow_transcript(500)
    searching.next_input = home.with_new_lines(searching.next_input)
    return [crowded, waiting, *([] if quick else [long_session]), searching, *_reading(scratch, home)]


def _reading(scratch: Path, large: Home) -> list[Case]:
    """The segments that read on from a cursor: once `usage` has read the session, and while they are far behind."""
    (caught_up, known), (behind, unknown) = (
        _own(scratch, f"`tokens`, `todo` and `today` on 500 MB, {name}") for name in ("caught up", "catching up")
    )
    for home in (known, unknown):
        home.cli("config", "set", "rows", '[["model", "context", "tokens", "todo", "today"]]')
        shutil.copyfile(large.transcript, home.transcript)
    caught_up.run()  # `usage` reads ahead only for sessions that have rendered
    known.cli("usage")
    caught_up.next_input, caught_up.expected = known.with_new_lines(caught_up.next_input), b"tokens"
    behind.next_input, behind.every = unknown.without_a_cache(behind.next_input), 5
    return [caught_up, behind]


def _with_git(scratch: Path, with_rivals: bool) -> list[Case]:
    warm, home = _own(scratch, "`dev`, 20,000 files, warm cache", "--preset", "dev")
    home.fill_repository(20_000)
    cold, cold_home = _own(scratch, "`dev`, 20,000 files, git asked", "--preset", "dev")
    cold.next_input, cold.every = cold_home.without_a_cache(cold_home.turns(folder=home.path / "shop")), 5
    cold.expected = warm.expected = b"+1 -1"
    rivals = (
        [case for case in _rivals(scratch, home.path / "shop") if case.name.startswith("cc")] if with_rivals else []
    )
    for case in rivals:
        case.name, case.expected = f"{case.name}, 20,000 files", b"main"
    return [warm, cold, *rivals]


def _plugin(scratch: Path) -> Case:
    """What the plugin starts after a turn of a headless session, which is when it writes the most."""
    home, counter = Home(scratch, "plugin"), itertools.count(1)
    home.install()
    home.cli("plugin", "path")

    def message() -> bytes:
        turn, breakdown = next(counter), {"model": "sonnet", "maxTokens": 400_000, "autoCompactThreshold": 367_000}
        usage: dict[str, object] = {
            "context": {"tokens": 9000 + turn, "breakdown": breakdown},
            "cost": {"usd": turn / 100},
        }
        usage["rateLimits"] = [{"kind": "five_hour", "percentUsed": 5, "resetsAt": "2100-01-01T00:00:00Z"}]
        return json.dumps({"sessionId": "headless", "pid": "1", "turns": turn, "usage": usage}).encode()

    command = f". {shlex.quote(str(home.nazar / 'bin/nazar-statusline-plugin'))}"
    return Case("The plugin's call after a turn", command, home.environment, message, b"orders")


def _rivals(scratch: Path, folder: Path | None = None) -> list[Case]:
    modules = scratch / "npm/node_modules"
    commands = {name: shlex.quote(str(scratch / name / "bin" / name)) for name in PYPI_RIVALS}
    commands["ccstatusline"] = shlex.quote(str(modules / ".bin/ccstatusline"))
    commands["ccline"] = shlex.quote(str(modules / "@cometix/ccline-linux-x64/ccline"))
    commands["jq"] = _JQ
    homes = {name: Home(scratch, f"{name}-git" if folder else name) for name in commands}
    return [
        Case(name, f"exec {command}", homes[name].environment, homes[name].turns(folder=folder), _DRAWN, every=5)
        for name, command in commands.items()
    ]


def _without_bytecode(scratch: Path, own: Case) -> float:
    """The first render after an upgrade whose installer did not compile, as uv does not."""
    seconds = []
    for _ in range(9):
        for folder in list(scratch.glob("product/lib/*/site-packages/nazar_statusline/**/__pycache__")):
            shutil.rmtree(folder)
        seconds.append(own.run())
    return statistics.median(seconds)


def _first_renders(scratch: Path) -> str:
    """Each is a new client process, and finds more transcripts that the index lacks than it has time to read."""
    case, home = _own(scratch, "first renders")
    transcripts.fill(home.path / ".claude", 5 * 10**8)
    seconds = []
    for number in range(9):
        case.environment = home.environment | {"CLAUDE_PID": str(number + 1)}
        seconds.append(case.run())
    shutil.rmtree(home.path)
    return f"{1000 * statistics.median(seconds):.0f} ms, and {1000 * max(seconds):.0f} at most"


def report(scratch: Path, rounds: int, quick: bool) -> None:
    own, home = _own(scratch, "Own line, default preset")
    python = shlex.quote(str(scratch / "product/bin/python"))
    bare = Case("`python -I -S -c pass`", f"exec {python} -I -S -c pass", home.environment, home.turns(), b"")
    full, _ = _own(scratch, "`full` preset, options file", "--preset", "full")
    cases = [bare, own, _hand_over(scratch), full, _hook(scratch), _plugin(scratch), *_at_scale(scratch, quick)]
    cases += _with_git(scratch, with_rivals=not quick)
    cases += [] if quick else _rivals(scratch)
    interleave(cases, rounds)
    print("| Case | Median ms | p95 ms | × bare | × own line | Peak MB | Processes started |\n|---" + "|--:" * 6 + "|")
    for case in cases:
        times = f"{1000 * case.median:.1f} | {1000 * case.p95:.1f}"
        ratios = f"{case.median / bare.median:.2f} | {case.median / own.median:.2f}"
        print(f"| {case.name} | {times} | {ratios} | {case.peak_megabytes():.1f} | {case.processes_started()} |")
    print(f"\nA process's first render, with 500 MB to catch up on: {_first_renders(scratch)}.")
    compiling = _without_bytecode(scratch, own)
    print(f"\nA render that has to compile: {1000 * compiling:.0f} ms, {compiling / bare.median:.1f} × bare.")
    compileall.compile_dir(next(scratch.glob("product/lib/*/site-packages/nazar_statusline")), quiet=1)
