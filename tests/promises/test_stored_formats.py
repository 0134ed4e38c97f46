"""What a release stored must open in every later one. Add a folder for a new format; never change an old one."""

import sqlite3
import sys
from contextlib import closing

import pytest
from support.payloads import FIXTURES, payload

import nazar_statusline

ACCOUNT = {"CLAUDE_CONFIG_DIR": "/sample/.claude"}
EVENT = {"session_id": "s1", "hook_event_name": "PostToolUse"}


def laid_out(home, formats):
    places = {"{HOME}": str(home.path), "{PACKAGE}": nazar_statusline.__path__[0], "{PYTHON}": sys.executable}
    folder = FIXTURES / formats
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        name, text = path.relative_to(folder).as_posix(), path.read_text()
        for placeholder, place in places.items():
            text = text.replace(placeholder, place)
        home.write(name if name.startswith("work") else f".{name}", text).chmod(0o700)
    home.command = home.read(home.settings)["statusLine"]["command"]
    return home


@pytest.fixture
def stored(home):
    return laid_out(home, "formats-1")


@pytest.fixture
def second(home):
    """Its index is kept as SQL. The transcript that it was made from is gone."""
    laid_out(home, "formats-2")
    with closing(sqlite3.connect(home.nazar / "index/history.sqlite")) as index:
        index.executescript((home.nazar / "index/history.sql").read_text())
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


def test_the_second_formats_of_launcher_options_state_and_quota(second):
    cost = {"total_cost_usd": 3, "total_api_duration_ms": 3}
    sent = payload(55_000, "next", window=400_000, size=1_000_000, cost=cost)
    assert second.line(sent, CLAUDE_PID="11", **ACCOUNT) == "ctx (55k/400k, 14%) ▲+5k | 5h 92% | acme\nmine"
    assert second.json("session", "headless").items() >= {"tokens": 30_000, "tokensLeft": 337_000}.items()
    assert second.process([f"{second.launcher}-plugin"], {}, **ACCOUNT).stdout.startswith(b'{"alerts":[]')
    assert not second.error_log.exists()


def test_the_second_formats_of_history_index_and_command(second):
    rows = second.json("usage", "--by", "session", "--since", "2020-01-01")
    found = {row["key"]: (row["outputTokens"], row["costUsd"]) for row in rows}
    assert found == {"deleted": (100, 7), "s1": (None, 3), "headless": (None, 0.5)}
    assert second.json("status").items() >= {"installed": True, "guardInstalled": True, "warnings": []}.items()
    second.run("uninstall")
    assert second.settings.read_bytes() == second.backups()[0].read_bytes()
