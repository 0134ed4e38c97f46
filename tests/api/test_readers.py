"""The Python API, `session` and `sessions`."""

import dataclasses
import json
import sys
import time

import pytest
from support.payloads import payload, recording, with_quota

import nazar_statusline
from nazar_statusline import read_limits, read_session, read_sessions


@pytest.fixture
def here(home, monkeypatch):
    """The API, in this process, looks into the scratch home."""
    monkeypatch.setenv("HOME", str(home.path))
    return home


def test_session_json_and_the_api_agree(here):
    here.lines(recording("auto-compact-400k")[:4])
    (listed,) = here.json("sessions")
    found = read_session(listed["sessionId"])
    assert 0 <= listed["ageSeconds"] < 120
    assert listed == {
        "schemaVersion": 1,
        "sessionId": found.payload["session_id"],
        "model": "Opus 5.6",
        "tokens": 220_000,
        "windowSize": 1_000_000,
        "effectiveWindow": 400_000,
        "contextPct": 55,
        "turnDelta": 60_000,
        "tokensLeft": 147_000,
        "turnsLeft": 4,
        "compactionChance": 0.0005,
        "status": None,
        "waitingFor": None,
        "paused": False,
        "pausedUntil": None,
        "name": None,
        "project": "project",
        "branch": None,
        "account": "default",
        "compactions": 0,
        "costUsd": 0.3336456,
        "ageSeconds": listed["ageSeconds"],
        "fresh": True,
    }
    assert found.as_dict() | {"ageSeconds": 0} == listed | {"ageSeconds": 0}
    assert found.effective_window == 400_000
    assert found.turns_left == 4
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.tokens = 0
    with pytest.raises(TypeError):
        read_limits().providers["claude"].windows["five_hour"] = None
    assert "~147k, ~4 turns" in here.run("session", found.session_id)
    assert found.session_id in here.run("sessions")


def test_the_id_comes_from_the_variable_and_never_from_another_session(here, monkeypatch):
    here.lines([payload(), payload(session="../odd")])
    assert [read_session(), read_session("nobody"), read_session("unknown"), read_session("../other")] == [None] * 4
    assert "CLAUDE_CODE_SESSION_ID" in here.run("session", code=3)
    assert here.json("session", "nobody").items() >= {"tokens": None, "compactions": None, "fresh": False}.items()
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s1")
    assert read_session().tokens == here.json("session", CLAUDE_CODE_SESSION_ID="s1")["tokens"] == 132_000


@pytest.mark.parametrize(
    ("age", "limit", "fresh"),
    [(60, "", True), (60, "0", True), (130, "", False), (130, "600", True), (-3600, "", False)],
)
def test_a_stale_or_future_capture_is_not_fresh(home, age, limit, fresh):
    home.line(payload())
    home.age_capture("s1", age)
    assert home.json("session", "s1", CCT_TTL_SEC=limit)["fresh"] is fresh


def test_a_held_fill_is_not_fresh(home):
    home.lines([payload(), payload(0)])
    assert home.json("session", "s1").items() >= {"tokens": 132_000, "fresh": False}.items()


def test_another_wrappers_captures_are_read_and_foreign_files_skipped(here):
    stamp = time.strftime("%Y-%m-%dT%H:%M:%S.123Z", time.gmtime())
    envelope = {"schemaVersion": 1, "updatedAt": stamp, "wrapper": "nazar-statusline/9.9.9", "sessionId": "s1"}
    here.write(here.captures / "s1.json", json.dumps(envelope | {"payload": with_quota(18.4)}, indent=2))
    for number, junk in enumerate([b"", b"\xff", [], envelope, envelope | {"schemaVersion": 2, "payload": {}}]):
        here.write(here.captures / f"junk-{number}.json", junk)
    (here.captures / "folder.json").mkdir()
    (found,) = read_sessions()
    assert found.tokens == 132_000
    assert found.fresh is True
    assert found.compactions is None
    assert read_limits().providers["claude"].windows["five_hour"].percent == 18.4


def test_the_api_imports_no_library(home):
    script = (
        "import sys; sys.path.append(sys.argv[1]); import nazar_statusline as n; print(n.read_sessions(), *sys.modules)"
    )
    home.line(payload())
    output = home.process(
        [sys.executable, "-I", "-S", "-c", script, nazar_statusline.__path__[0] + "/.."]
    ).stdout.decode()
    sessions, _, modules = output.partition(")] ")
    assert "tokens=132000" in sessions
    assert {name.partition(".")[0] for name in modules.split()} - sys.stdlib_module_names == {
        "__main__",
        "nazar_statusline",
    }
