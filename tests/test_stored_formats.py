"""What a release stored must open in every later one. Add a folder for a new format; never change an old one."""

import sys

import pytest
from support.payloads import FIXTURES, payload

import nazar_statusline

ACCOUNT = {"CLAUDE_CONFIG_DIR": "/sample/.claude"}
EVENT = {"session_id": "s1", "hook_event_name": "PostToolUse"}


@pytest.fixture
def stored(home):
    places = {"{HOME}": str(home.path), "{PACKAGE}": nazar_statusline.__path__[0], "{PYTHON}": sys.executable}
    folder = FIXTURES / "formats-1"
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        name, text = path.relative_to(folder).as_posix(), path.read_text()
        for placeholder, place in places.items():
            text = text.replace(placeholder, place)
        home.write(name if name.startswith("work") else f".{name}", text).chmod(0o700)
    home.command = home.read(home.settings)["statusLine"]["command"]
    return home


def test_launcher_record_options_state_and_quota(stored):
    sent = payload(55_000, "next", window=400_000, size=1_000_000, rate_limits={"seven_day": {"used_percentage": 41}})
    assert stored.line(sent, **ACCOUNT) == "Opus (55k/400k, 14%) ▲+5k █▁▁▁ ⟲1 | 5h 22% | 7d 41%\nmine"
    assert not stored.error_log.exists()


def test_capture_history_and_limits(stored):
    assert stored.json("session", "s1").items() >= {"tokens": 50_000, "turnDelta": 10_000, "costUsd": 3}.items()
    rows = [(row["tokens"], row["turnCostUsd"], row["compaction"]) for row in stored.json("history")]
    assert rows == [(300_000, 1, None), (40_000, 1, "inferred"), (50_000, 1, None)]
    written = stored.read(".nazar/limits.json")["providers"]
    stored.run("limits", "--write", **ACCOUNT)
    assert stored.read(".nazar/limits.json")["providers"] == written


def test_the_guards_launcher_and_memory(stored):
    assert stored.process([f"{stored.launcher}-hook"], EVENT).stdout == b""
    stored.line(payload(80_000, "next", window=400_000, size=1_000_000))
    assert b"21% of the way" in stored.process([f"{stored.launcher}-hook"], EVENT).stdout


def test_both_installations_can_be_undone(stored):
    assert stored.json("status").items() >= {"installed": True, "guardInstalled": True, "warnings": []}.items()
    stored.run("uninstall")
    stored.run("uninstall", "--config-dir", "work")
    assert stored.settings.read_bytes() == stored.backups()[0].read_bytes()
    assert stored.read("work/settings.json")["statusLine"]["command"] == "echo work"
