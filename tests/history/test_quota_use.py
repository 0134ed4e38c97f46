"""`explain --quota`, and the rebuilds of a session."""

import json
import sys
import time

import pytest
from support.history import record, usage_of, write_history
from support.payloads import DAY, HOUR
from support.transcripts import cost_state, line, prompt, result, stamp, used, write_transcript

from nazar_statusline.client.profile import account_key

START = (time.time() // DAY - 1) * DAY + 13 * HOUR  # of a window, yesterday


def at(minutes):
    return START + 60 * minutes


def readings(home, *pairs, start=START):
    """Each is a minute of the window and its percentage."""
    account = account_key(str(home.path / ".claude"))
    fields = {"account": account, "tokens": None}
    quotas = ((start + 60 * minute, {"five_hour": [percent, start + 5 * HOUR]}) for minute, percent in pairs)
    write_history(home, [record(moment, quota=quota, **fields) for moment, quota in quotas])


def shares(found, key="sessions", name="sessionId"):
    assert sum(one["share"] for one in found[key]) == pytest.approx(1)
    return {one[name]: round(one["share"], 2) for one in found[key]}


@pytest.fixture
def busy(home):
    """A cold prompt in one session, and a headless one with subagents."""
    write_transcript(
        home,
        *(line("custom-title", customTitle="checkout bug"), prompt("one", at=at(0))),
        *(used("a", 0, 312_000, split=(0, 312_000), at=at(1)), prompt("two", at=at(109))),
        used("b", 0, 312_000, split=(0, 312_000), at=at(109)),
    )
    write_transcript(home, used("n", 52_000, at=at(160), session="night", entrypoint="sdk-cli"), session="night")
    for number in range(2):
        helper = used(f"h{number}", 350_000, at=at(161), session="night", isSidechain=True)
        path = write_transcript(home, helper, session=f"night/subagents/agent-{number}")
        home.write(path.with_suffix(".meta.json"), {"agentType": "Explore"})
    readings(home, (1, 31), (109, 62), (160, 65), (161, 100))
    return home


def test_with_no_reading_it_exits_with_3(home):
    assert "no reading of the 5h quota" in home.run("explain", "--quota", code=3)


def test_the_last_window_by_session_and_by_cause(busy):
    found = busy.json("explain", "--quota")
    assert shares(found) == {"s1": 0.62, "night": 0.38}
    assert list(shares(found, "causes", "name").items()) == [("subagents", 0.35), ("start", 0.34), ("rebuilds", 0.31)]
    assert found["rebuilds"] == [
        {"time": stamp(at(109)).replace(".000", ""), "sessionId": "s1", "tokens": 312_000, "cause": "idle"}
    ]
    assert [found[key] for key in ("window", "usedPct", "estimated", "elsewherePct")] == ["5h", 100, True, 0]
    script = "import json, nazar_statusline; print(json.dumps(nazar_statusline.explain_quota().as_dict()))"
    assert json.loads(busy.process([sys.executable, "-c", script]).stdout) == found
    screen = " ".join(busy.run("explain", "--quota").split())
    assert "13:00 to 18:00: 100% used at 15:41. Shares are estimates. checkout bug (shop)" in screen
    assert "14:49 checkout bug rewrote 312k after 1h48m idle 15:41 night 2 Explore subagents, ~35%" in screen
    assert screen.endswith("after a pause of over an hour, /clear first if the task is new.")


def test_an_earlier_window_by_a_time_in_it(busy):
    readings(busy, (5, 3), start=START + 6 * HOUR)
    assert busy.json("explain", "--quota")["usedPct"] == 3
    assert busy.json("explain", "--quota", "--at", "yesterday 14:00")["usedPct"] == 100
    assert "for that time" in busy.run("explain", "--at", "yesterday 3:00", code=3)


def test_a_session_has_its_rebuilds_and_subagents_and_usage_its_hours_and_names(busy):
    assert [(one["turn"], one["tokens"], one["cause"]) for one in busy.json("explain", "s1")["rebuilds"]] == [
        (2, 312_000, "idle")
    ]
    assert busy.json("explain", "night")["rebuilds"] == []
    assert "2 Explore subagents" in busy.run("explain", "night")
    hours = usage_of(busy, "hour", "cacheCreationTokens", "--since", "yesterday 14:30")
    assert {hour[-5:]: tokens for hour, tokens in hours.items()} == {"14:00": 312_000, "15:00": 0}
    assert "s1 checkout bug" in busy.run("usage", "--by", "session")


def test_a_result_counts_for_as_long_as_it_is_carried(home):
    steps = (used(f"r{minute}", 0, read=110_000, at=at(minute)) for minute in range(3, 43))
    write_transcript(
        home,
        used("a", 10_000, at=at(1)),
        result("call", "x" * 400_000),
        used("b", 100_000, read=10_000, at=at(2)),
        *steps,
    )
    readings(home, (42, 9))
    found = home.json("explain", "--quota")
    assert shares(found, "causes", "name") == {"results": 0.91, "start": 0.09}
    assert [sentence.split(",")[0] for sentence in found["advice"]] == ["Tool results took ~91%"]


def test_models_are_weighed_by_the_clients_own_costs(home):
    for model, dollars in {"dear": 9, "cheap": 1}.items():
        lines = used(model, 1000, model=model, session=model, at=at(1)), cost_state(dollars, at(dollars), model, model)
        write_transcript(home, *lines, session=model)
    readings(home, (1, 9))
    found = home.json("explain", "--quota")
    assert (shares(found), found["elsewherePct"], found["advice"]) == ({"dear": 0.9, "cheap": 0.1}, None, [])


def test_points_gained_in_a_silence_are_put_on_no_session(home):
    write_transcript(home, *(used(f"r{minute}", 1000, at=at(minute)) for minute in (1, 2, 3, 4, 120)))
    readings(home, (1, 1), (2, 2), (3, 3), (4, 4), (120, 45))
    assert home.json("explain", "--quota")["elsewherePct"] == pytest.approx(40, abs=1)
    assert "~40 points of it came while nothing ran here" in home.run("explain", "--quota")


def test_a_rebuild_of_long_ago_is_given_its_date(home):
    first, second = (used(name, 0, 50_000, at=moment) for name, moment in (("a", 1_771_290_000), ("b", 1_771_301_700)))
    path = write_transcript(home, prompt("one"), first, prompt("two"), second)
    assert "Feb 17 04:15, turn 2: rewrote 50k" in home.run("explain", path)
