"""Each release is installed from git and used, then upgraded in place. All that worked must still work."""

import json
import re
import sys

import pytest
from support import tools
from support.client import Client
from support.fetching import copy_of_the_checkout, fetching, succeed
from support.home import CHECKOUT
from support.payloads import DAY, HOUR, payload, window
from support.transcripts import append, prompt, response, write_transcript

pytestmark = pytest.mark.slow

RELEASES = ["5ed65b4", "667754b", "0dfc005", "d862061"]
ORIGINAL = b'{\r\n\t"model": "opus",\r\n\t"statusLine": {"type": "command", "command": "echo mine", "padding": 0}\r\n}'
OPTIONS = 'show = "above"\nrows = [["context", "delta", "compactions", "5h:plain"]]\n[guard]\ncontext = [10, 20]\n'
QUOTA = {"five_hour": window(22, 4 * HOUR), "seven_day": window(41, DAY)}
EVENT = {"session_id": "s1", "hook_event_name": "PostToolUse"}
REMOVED = {"hooks"}  # see CHANGELOG.md
REMOVED_KEYS = {"/api/signatures/AppliedSaving": {"change"}}
JSON_COMMANDS = ["session s1", "sessions", "limits", "history", "status", "doctor"]
# These move with the clock, or are estimates that may improve.
MAY_CHANGE = {"ageSeconds", "updatedAt", "lastCaptureAgeSeconds", "milliseconds", "line", "turnsLeft"}
RUNS = [
    *[f"limits --format {form}" for form in ("text", "tmux", "waybar", "xbar", "prometheus")],
    *["limits", "limits --write", "sessions", "session s1", "session nobody", "status", "doctor", "segments"],
    *["check --5h-below 23", "check --5h-below 22", "check --context-below 50", "check", "wait --7d-below 50"],
    *["preview --preset full --theme dark --glyphs ascii --width 80", "watch", "watch --demo", "history --csv"],
    *["report --since 3d --output old.html", "report --demo", "history --since 2020-01-01", "--version"],
    *["config show", "config path", "config schema", "config get rows", "config set color true", "config get nope"],
    *["install --dry-run", "uninstall --dry-run"],
]
API = """
import dataclasses, inspect, json, nazar_statusline as n
def described(thing):
    return {name: str(one.kind) for name, one in inspect.signature(thing).parameters.items()}
session, limits = n.read_session("s1", config_dir="~/.claude"), n.read_limits(config_dir=None)
print(json.dumps({
    "signatures": {name: described(getattr(n, name)) for name in n.__all__},
    "session": session.as_dict(), "payload": dict(session.payload), "limits": limits.as_dict(),
    "listed": [one.session_id for one in n.read_sessions()],
    "window": dataclasses.asdict(limits.providers["claude"].windows["five_hour"]),
}))
"""


def turn(number, tokens):
    cost = {"total_cost_usd": number, "total_api_duration_ms": 1000 * number}
    return payload(tokens, f"turn {number}", window=400_000, size=1_000_000, cost=cost, rate_limits=QUOTA)


def flags(home, *command, known=None):
    """Every command and flag that the help names. One that is `known` from before may have left the list."""
    text = home.run(*command, "--help")
    found = dict.fromkeys(re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE), True)
    names = re.findall(r"^  (\w+)", text.partition("\nCommands:\n")[2], re.MULTILINE)
    if known:
        names = [name for name in known if not name.startswith("--")]
    names = [name for name in names if name not in REMOVED]
    return found | {name: flags(home, *command, name, known=known and known[name]) for name in names}


def surface(home, python, before=None):
    return {
        "help": flags(home, known=before and before["help"]),
        "json": {command: home.json(*command.split()) for command in JSON_COMMANDS},
        "exit codes": {command: home.process([home.program, *command.split()]).returncode for command in RUNS},
        "csv": home.run("history", "--csv").splitlines()[0].split(",")[:14],
        "api": json.loads(home.process([python, "-c", API]).stdout),
    }


def assert_kept(old, new, path=""):
    if isinstance(old, dict):
        kept = old.keys() - REMOVED_KEYS.get(path, set())
        assert kept <= new.keys(), path
        for key in kept - MAY_CHANGE:
            assert_kept(old[key], new[key], f"{path}/{key}")
    elif isinstance(old, list):
        assert len(old) == len(new), path
        for index, member in enumerate(old):
            assert_kept(member, new[index], f"{path}/{index}")
    else:
        assert old == new, path


def install_release(home, release):
    fetching(home).env["CCT_TTL_SEC"] = "3600"
    git = [tools.program("git"), "-c", "safe.directory=*", "-C", CHECKOUT]
    succeed(home, *git, "archive", "--prefix=release/", "--output", home.path / "release.tar", release)
    succeed(home, "tar", "-xf", "release.tar")
    home.write(home.settings, ORIGINAL)
    succeed(home, sys._base_executable, "release/install.py")
    python, home.program = home.nazar / "venv/bin/python", home.nazar / "venv/bin/nazar-statusline"
    return python


def guard_command(release):
    return "hooks" if release in RELEASES[:3] else "guard"


def upgrade(home, python):
    today = copy_of_the_checkout(home.path / "today")
    succeed(home, python, "-m", "pip", "install", "--upgrade", "--force-reinstall", "--no-deps", today)
    succeed(home, python, "-m", "pip", "install", today)


@pytest.mark.parametrize("release", RELEASES)
def test_an_upgrade_in_place_keeps_everything(home, release):
    python = install_release(home, release)
    home.run(guard_command(release), "install")
    home.options(OPTIONS)
    installed = home.read(home.settings)
    home.command = installed["statusLine"]["command"]
    hook = ["sh", "-c", installed["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]]
    line = home.lines(turn(number, tokens) for number, tokens in enumerate((300_000, 40_000, 50_000), 1))[-1]
    assert b"13% of the way" in home.process(hook, EVENT).stdout
    before = surface(home, python)

    upgrade(home, python)
    assert_kept(before, surface(home, python, before))
    assert home.line(turn(3, 50_000), CLAUDE_PID="7") == line == "(50k/400k, 13%) ▲+10k ⟲1 | 5h 22%\nmine"
    assert home.process(hook, EVENT).stdout == b""
    assert home.line(turn(4, 80_000), CLAUDE_PID="7") == "(80k/400k, 20%) ▲+30k ⟲1 | 5h 22%\nmine"
    assert b"21% of the way" in home.process(hook, EVENT).stdout
    assert [(row["turn"], row["turnCostUsd"]) for row in home.json("history")] == [(1, 1), (2, 1), (3, 1), (4, 1)]
    assert not home.error_log.exists()

    home.install()
    assert home.line(turn(5, 81_000), CLAUDE_PID="7") == "(81k/400k, 20%) ▲+1k ⟲1 | 5h 22%\nmine"
    home.run("uninstall")
    assert home.settings.read_bytes() == ORIGINAL


@pytest.mark.parametrize("release", RELEASES[1:])
def test_an_upgrade_keeps_the_index_the_cursors_and_the_plugins_launcher(home, release):
    python = install_release(home, release)
    home.command = home.read(home.settings)["statusLine"]["command"]
    home.options('show = "own"\nrows = [["tokens:output", "today"]]\n')
    home.run("plugin", "path")
    transcript = write_transcript(home, prompt("Go"), response("a", 1000, 5))
    write_transcript(home, response("b", 1000, 20, session="gone"), session="gone")
    assert home.line(turn(1, 1000) | {"transcript_path": str(transcript)}) == "5 out | today $1.00"

    def answers():
        plugin = home.process(["sh", f"{home.launcher}-plugin"], {"agents": []}).stdout
        commands = ["explain s1", *(f"usage --by {key}" for key in ("day", "project", "model", "session"))]
        return {"plugin": json.loads(plugin)} | {command: home.json(*command.split()) for command in commands}

    before = answers()
    transcript.with_stem("gone").unlink()
    upgrade(home, python)
    assert_kept(before, answers())
    append(transcript, response("a", 1000, 7), response("c", 2000, 3))
    for _ in range(2):
        assert home.line(turn(2, 2000) | {"transcript_path": str(transcript)}) == "10 out | today $2.00+"
    assert sum(day["outputTokens"] for day in home.json("usage")) == 30
    assert not home.error_log.exists()


@pytest.mark.parametrize("release", RELEASES)
def test_the_line_the_guard_and_the_plugin_run_in_the_client_after_an_upgrade(home, release):
    python = install_release(home, release)
    home.options('show = "above"')
    home.run(guard_command(release), "install")
    had_a_plugin = release != RELEASES[0]
    if had_a_plugin:
        with Client(home):
            home.run("plugin", "install")
    upgrade(home, python)
    with Client(home) as client:
        if not had_a_plugin:
            home.run("plugin", "install")
        client.start()
        client.prompt("hello", 21_000)
        client.prompt("more", 290_000)
        assert "mine" in client.terminal.wait_for("(290k/400k, 73%) ▲+269k")
        client.prompt("and on", 291_000)
        client.terminal.wait_for("290k of 400k tokens are in use")
        client.headless("nightly", 30_000)
        assert client.session()["tokens"] == 30_000
        client.exit()
        home.run("plugin", "install")
        client.start("--continue")
        client.send("/nazar")
        client.terminal.wait_for("5h window")
    assert not home.error_log.exists()
