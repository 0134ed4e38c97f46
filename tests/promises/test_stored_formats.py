"""What a release stored must open in every later one. Add a folder for a new format; never change an old one."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from support.home import Home
from support.payloads import FIXTURES, payload
from support.transcripts import used, write_transcript

import nazar_statusline
from nazar_statusline.client.profile import account_key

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


def with_its_index(home, formats):
    """The index is kept as SQL. The transcripts that it was made from are gone."""
    laid_out(home, formats)
    with closing(sqlite3.connect(home.nazar / "index/history.sqlite")) as index:
        index.executescript((home.nazar / "index/history.sql").read_text())
    return home


@pytest.fixture
def second(home):
    return with_its_index(home, "formats-2")


@pytest.fixture
def third(home):
    return with_its_index(home, "formats-3")


@pytest.fixture
def fourth(home):
    return with_its_index(home, "formats-4")


def tables_of(home, name="history.sqlite"):
    with closing(sqlite3.connect(home.nazar / "index" / name)) as index:
        names = [name for (name,) in index.execute("SELECT name FROM sqlite_master WHERE sql IS NOT NULL")]
        return {name: index.execute(f"PRAGMA table_info({name})").fetchall() for name in names}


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


def test_the_third_formats_of_launcher_options_state_pause_and_answers(third):
    cost = {"total_cost_usd": 3, "total_api_duration_ms": 3}
    sent = payload(55_000, "next", window=400_000, size=1_000_000, cost=cost)
    assert third.line(sent, CLAUDE_PID="11", **ACCOUNT).startswith("(55k/400k, 14%) ▲+5k | 5h 92%\n")
    assert third.json("session", "s1")["paused"] is True
    cache = {"isWarm": False, "expiresAt": 1_798_200_000_000, "recacheTokens": 182_000}
    asked = {"kind": "prompt", "sessionId": "s1", "isInteractive": True, "prompt": {"origin": "composer"}}
    plugin = ["sh", f"{third.launcher}-plugin"]
    assert b'"drop":null' in third.process(plugin, asked | {"usage": {"promptCache": cache}}, **ACCOUNT).stdout
    assert b'"alerts":[]' in third.process(plugin, {"isInteractive": True}, **ACCOUNT).stdout
    assert not third.error_log.exists()
    third.run("uninstall")
    assert third.settings.read_bytes() == third.backups()[0].read_bytes()


def test_an_index_of_version_2_gets_prices_with_its_writes_for_an_hour(third):
    rows = third.json("usage", "--by", "session", "--since", "2020-01-01")
    assert {row["key"]: row["costUsd"] for row in rows} == {"s1": 2, "ended": 1.25, "deleted": 1.78}
    turns = [row["turnCostUsd"] for row in third.json("history") if row["sessionId"] == "deleted"]
    assert turns == [0.88, 0.7, 0.2]


def as_this_homes(home, *statements):
    with closing(sqlite3.connect(home.nazar / "index/history.sqlite")) as index, index:
        index.execute("UPDATE sessions SET account = ?", [account_key(str(home.settings.parent))])
        for statement in statements:
            index.execute(statement)


def test_an_index_of_version_2_keeps_its_causes(third):
    as_this_homes(third)
    found = third.json("explain", "--quota", "--at", "2026-12-25 15:00")
    shares = {one["name"]: one["share"] for one in found["causes"]}
    assert shares["rebuilds"] / shares["start"] == pytest.approx(76_000 / 40_410, rel=0.001)
    assert shares["results"] / shares["start"] == pytest.approx(12_000 / 40_410, rel=0.001)


def test_an_index_of_version_1_gets_prices_and_says_that_its_causes_are_unknown(second):
    as_this_homes(second, "DELETE FROM cost_states", "UPDATE responses SET model = 'claude-opus-5'")
    rows = second.json("usage", "--by", "session", "--since", "2020-01-01")
    assert {row["key"]: row["costUsd"] for row in rows}["deleted"] == 0.003045
    found = second.json("explain", "--quota", "--at", "2026-12-26 10:00")
    assert found["causes"] == [{"name": "unknown", "share": 1}]
    assert "causes are unknown" in found["warnings"][0]


@pytest.mark.parametrize("formats", ["formats-2", "formats-3"])
def test_a_migrated_index_has_the_tables_of_a_new_one(home, tmp_path, formats):
    new = Home(tmp_path / "new")
    for one in (with_its_index(home, formats), new):
        one.run("usage")
    assert tables_of(home) == tables_of(new)


def test_a_migration_that_fails_leaves_the_old_index_whole(third, copy):
    before = tables_of(third)
    with (copy / "nazar_statusline/history/migrations/3-one-ledger.sql").open("a") as step:
        step.write("SELECT abs(-9223372036854775808);\n")
    assert b"cannot be used: integer overflow" in third.process([third.program, "usage"]).stderr
    assert tables_of(third, "history.sqlite.earlier") == before


def figures_of(home):
    rows = home.json("usage", "--by", "session", "--since", "2020-01-01")
    window = home.json("explain", "--quota", "--at", "2026-12-20 11:00")
    return {
        "usage": {row["key"]: [row["outputTokens"], row["costUsd"], row["name"]] for row in rows},
        "turns": [[row[key] for key in ("sessionId", "turn", "tokens", "turnCostUsd")] for row in home.json("history")],
        "window": [window[key] for key in ("usedPct", "ranOutAt", "rebuilds", "causes")],
    }


def test_an_index_of_version_3_is_converted_once_with_a_day_whose_log_is_gone(fourth):
    as_it_printed = json.loads((fourth.path / ".figures.json").read_text())
    assert figures_of(fourth) == as_it_printed
    assert not list(fourth.nazar.glob("index/*earlier*"))
    shutil.rmtree(fourth.nazar / "index")
    assert figures_of(fourth) == as_it_printed


def test_renders_alone_convert_an_index_a_little_at_a_time(fourth):
    for number in range(50):
        assert fourth.line_at(20 * number, payload(1000 + number, str(number), session="new"))
        if not list(fourth.nazar.glob("index/*earlier*")):
            break
    shutil.rmtree(fourth.nazar / "index")
    assert figures_of(fourth)["usage"] == json.loads((fourth.path / ".figures.json").read_text())["usage"]


def test_a_damaged_index_of_an_earlier_release_is_kept_and_named(fourth):
    index = fourth.nazar / "index/history.sqlite"
    damaged = bytes(512) + index.read_bytes()[512:]
    index.write_bytes(damaged)
    assert b"had no copy" in fourth.process([fourth.program, "usage"]).stderr
    assert index.with_suffix(".sqlite.damaged").read_bytes() == damaged


def test_a_new_fact_needs_no_migration(home, copy):
    write_transcript(home, used("a", 7, slug="quiet-otter"))
    home.run("usage")
    for name, line, added in (
        ("transcript/records.py", "    entrypoint: str | None = None\n", "    slug: str | None = None\n"),
        ("ledger/rows.py", "    agent_type: Name | None = None\n", "    slug: Name | None = None\n"),
        ("ledger/rows.py", "VERSION = 4\n", "VERSION += 1\n"),
        ("transcript/reader.py", "        response.login = state.login\n", "        response.slug = record.slug\n"),
    ):
        source = copy / "nazar_statusline" / name
        source.write_text(source.read_text().replace(line, line + added))
    home.run("usage")
    with closing(sqlite3.connect(home.nazar / "index/history.sqlite")) as index:
        assert index.execute("SELECT input, slug FROM responses").fetchall() == [(7, "quiet-otter")]
