"""`explain --quota`, and the rebuilds of a session."""

import json
import sqlite3
import sys
import time
from contextlib import closing

import pytest
from support.history import record, report_data, usage_of, write_history
from support.payloads import DAY, HOUR
from support.transcripts import line, prompt, refusal, result, stamp, used, with_usage, write_transcript

from nazar_statusline.client.profile import account_key

START = (time.time() // DAY - 1) * DAY + 13 * HOUR  # of a window, yesterday


def at(minutes):
    return START + 60 * minutes


def readings(home, *pairs, start=START, session="earlier"):
    """Each is a minute of the window and its percentage."""
    account = account_key(str(home.path / ".claude"))
    fields = {"account": account, "tokens": None, "session": session}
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


def test_with_nothing_to_explain_it_exits_with_3(home):
    assert "nothing is known of the 5h quota" in home.run("explain", "--quota", code=3)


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
    assert "13:00 to 18:00: 100% used at 15:41. checkout bug took the most (~62%), and" in screen
    assert "15:40 night turn 1, ~38%, mostly subagents" in screen
    assert "14:49 checkout bug rewrote 312k after 1h48m idle 15:41 night 2 Explore subagents, ~35%" in screen


def test_an_earlier_window_by_a_time_in_it(busy):
    readings(busy, (5, 3), start=START + 6 * HOUR)
    busy.set_clock(START + DAY)
    assert busy.json("explain", "--quota")["usedPct"] == 3
    assert busy.json("explain", "--quota", "--at", "yesterday 14:00")["usedPct"] == 100
    assert "for that time" in busy.run("explain", "--at", "yesterday 3:00", code=3)


def test_a_session_has_its_rebuilds_and_subagents_and_usage_its_hours_and_names(busy):
    assert [(one["turn"], one["tokens"], one["cause"]) for one in busy.json("explain", "s1")["rebuilds"]] == [
        (2, 312_000, "idle")
    ]
    assert busy.json("explain", "night")["rebuilds"] == []
    assert "2 Explore subagents" in busy.run("explain", "night")
    busy.set_clock(START + DAY)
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


def work(home, session, minutes, model="claude-opus-5", before="", usage=None, **counts):
    """One response in each of these minutes of the window."""
    counts = counts or {"output": 4000, "read": 1000}
    responses = (used(f"{session} {one}", 0, model=model, session=session, at=at(one), **counts) for one in minutes)
    write_transcript(home, before, *(with_usage(one, **usage or {}) for one in responses), session=session)


def explained(home, *arguments):
    return home.json("explain", "--quota", *arguments)


def test_a_read_from_the_cache_weighs_a_hundredth(home):
    work(home, "reader", range(1, 61), read=150_000, output=500)
    work(home, "writer", [30], written=120_000, output=120_000)
    readings(home, (61, 50))
    assert shares(explained(home)) == {"writer": 0.75, "reader": 0.25}


def test_models_weigh_as_their_input_prices(home):
    work(home, "dear", [1])
    work(home, "cheap", [1], "claude-haiku-4-5-20251001")
    readings(home, (1, 9))
    assert shares(explained(home), "models", "name") == {"claude-opus-5": 0.83, "claude-haiku-4-5-20251001": 0.17}


@pytest.mark.parametrize("lag", [0, 1], ids=["in its own reading", "only in the next"])
def test_a_response_gets_its_points_whenever_the_meter_shows_them(home, lag):
    dear = [10, 30, 50]
    cheap = [minute + later for minute in dear for later in (10, 11, 12, 13)]
    work(home, "dear", dear, output=40_000)
    work(home, "cheap", cheap, output=4000)
    minutes = sorted(dear + cheap)
    points = [10 if minute in dear else 1 for minute in minutes]
    readings(home, *((minute, sum(points[: place + 1 - lag])) for place, minute in enumerate(minutes)))
    found = explained(home)
    assert shares(found) == {"dear": 0.71, "cheap": 0.29}
    assert found["elsewherePct"] == 0


def test_the_users_own_meter_outranks_the_weights(home):
    work(home, "first", range(1, 11))
    work(home, "second", range(61, 71))
    readings(
        home, *((minute, minute) for minute in range(1, 11)), *((60 + step, 10 + 3 * step) for step in range(1, 11))
    )
    found = explained(home)
    assert shares(found) == {"second": 0.75, "first": 0.25}
    assert found["meterError"] > 0.3


def test_work_that_did_not_move_the_meter_gets_less_than_a_point(home):
    work(home, "free", range(2, 12))
    work(home, "dear", range(12, 22))
    readings(home, *((minute, 0) for minute in range(1, 12)), (21, 50))
    assert shares(explained(home)) == {"dear": 0.98, "free": 0.02}


def test_it_says_how_well_the_weights_predict_the_meter(home):
    work(home, "s1", range(1, 9))
    readings(home, *zip(range(1, 9), (9, 20, 29, 40, 49, 60, 69, 80), strict=True))
    assert "have been within about 11%" in home.run("explain", "--quota")


@pytest.mark.parametrize(
    ("reason", "other"),
    [
        ("apiKey", {"before": line("api-request-route", session="other", credential="key")}),
        ("otherProvider", {"before": line("api-request-route", session="other", credential="cloud")}),
        ("otherProvider", {"model": "kimi-k3"}),
        ("fastMode", {"usage": {"speed": "fast"}}),
        ("otherLogin", {}),
        ("credits", {"minutes": [20]}),
    ],
)
def test_what_did_not_draw_on_the_window_is_shown_apart(home, reason, other):
    work(home, "own", [1, 10])
    work(home, "other", **{"minutes": [5]} | other)
    readings(home, (1, 50), (10, 100), session="own")
    if reason == "otherLogin":
        readings(home, (65, 7), start=START - HOUR, session="other")
    found = explained(home)
    assert shares(found) == {"own": 1}
    assert [(one["reason"], one["costUsd"] > 0.05) for one in found["apart"]] == [(reason, True)]
    assert "Not from this window: ~$0." in home.run("explain", "--quota")


@pytest.mark.parametrize(
    ("asked", "answered", "apart"),
    [(89, 91, []), (90.5, 91, ["credits"]), (89, 120, ["credits"])],
    ids=["under way", "asked for later", "held"],
)
def test_a_response_that_was_under_way_as_the_window_ran_out_is_not_on_credits(home, asked, answered, apart):
    write_transcript(home, used("a", 1000, at=at(5)), refusal(at(90), at(300)))
    helper = prompt("go", at=at(asked), isSidechain=True), used("h", 1000, at=at(answered), isSidechain=True)
    write_transcript(home, *helper, session="s1/subagents/agent-1")
    found = explained(home)
    assert [one["reason"] for one in found["apart"]] == apart
    assert ("subagents" in shares(found, "causes", "name")) == (not apart)


def test_the_subagents_of_a_session_on_an_api_key_are_apart_too(home):
    work(home, "s1", [1], before=line("api-request-route", credential="key"))
    write_transcript(home, used("h", 1000, at=at(2), isSidechain=True), session="s1/subagents/agent-1")
    readings(home, (3, 10))
    assert explained(home)["sessions"] == []


def test_after_a_fall_it_explains_from_the_fall_on(home):
    work(home, "before", [10, 20])
    work(home, "after", [60, 61])
    readings(home, (10, 90), (20, 100), (60, 15), (61, 20))
    found = explained(home)
    assert shares(found) == {"after": 1}
    assert [found[key] for key in ("usedPct", "ranOutAt", "from")] == [20, None, stamp(at(60)).replace(".000", "")]


@pytest.mark.parametrize(
    "heard",
    [
        [(1, 60), (2, 50), (3, 62)],
        [(1, 50), (3, 54), (5, 58), (6, 51), (7, 52), (8, 64)],
        [(1, 50), (3, 54), (5, 58), (6, 51)],
    ],
    ids=["one", "two in a row", "the last"],
)
def test_late_and_lower_readings_are_no_fall(home, heard):
    work(home, "s1", [1])
    readings(home, *heard)
    assert explained(home)["from"] == stamp(START).replace(".000", "")


@pytest.mark.parametrize(
    "heard",
    [[(1, 50), (20, 58), (40, 51), (41, 52)], [(38, 5), (39, 90), (40, 51), (41, 52)]],
    ids=["after a quiet time", "deeper than a response can lag"],
)
def test_a_fall_to_above_an_earlier_reading_is_one_too(home, heard):
    work(home, "s1", [40])
    readings(home, *heard)
    assert explained(home)["usedPct"] == 52


@pytest.mark.parametrize("is_installed_later", [False, True])
def test_a_refusal_is_a_reading_of_100(home, is_installed_later):
    write_transcript(home, used("a", 1000, at=at(5)), refusal(at(90), at(300)), refusal(at(95), at(300)))
    if is_installed_later:
        readings(home, (200, 100))
    assert "13:00 to 18:00: 100% used at 14:30." in home.run("explain", "--quota")
    assert shares(explained(home)) == {"s1": 1}


def test_a_window_that_was_full_at_our_first_look_ran_out_at_an_unknown_time(home):
    readings(home, (200, 100))
    assert explained(home)["ranOutAt"] is None


def test_with_no_reading_it_explains_the_last_five_hours(home):
    for name, hours in {"recent": 4, "earlier": 6}.items():
        write_transcript(home, used(name, 1000, at=time.time() - hours * HOUR, session=name), session=name)
    assert shares(explained(home)) == {"recent": 1}
    assert explained(home)["usedPct"] is None
    assert len(explained(home, "7d")["sessions"]) == 2


def rebuild_causes(home):
    readings(home, (100, 9))
    return [one["cause"] for one in explained(home)["rebuilds"]]


def test_a_subagents_rebuild_is_listed(home):
    responses = (used(str(minute), 0, 90_000, split=(90_000, 0), at=at(minute), isSidechain=True) for minute in (1, 11))
    write_transcript(home, *responses, session="s1/subagents/agent-1")
    assert rebuild_causes(home) == ["idle"]


def test_the_caches_life_runs_from_the_start_of_a_request(home):
    first = prompt("one", at=at(0)), used("a", 0, 90_000, at=at(0) + 200)
    write_transcript(home, *first, prompt("two", at=at(0) + 350), used("b", 0, 91_000, at=at(0) + 355))
    assert rebuild_causes(home) == ["idle"]


def test_a_change_of_fast_mode_is_named(home):
    fast = with_usage(used("a", 0, 90_000, at=at(1)), speed="fast")
    write_transcript(home, fast, used("b", 0, 91_000, at=at(2)))
    assert rebuild_causes(home) == ["fast_mode_changed"]
    assert "rewrote 90k on a change of fast mode" in home.run("explain", "s1")


@pytest.mark.parametrize(("minute", "share"), [(2, 0.13), (90, 0.53)], ids=["warm", "cold"])
def test_a_compactions_own_request_counts(home, minute, share):
    metadata = {"trigger": "manual", "preTokens": 300_000}
    compaction = line("system", at(minute), subtype="compact_boundary", compactMetadata=metadata)
    write_transcript(home, used("a", 0, 300_000, at=at(1)), compaction)
    readings(home, (100, 9))
    assert shares(explained(home), "causes", "name")["compactions"] == share


def test_sessions_have_the_clients_title_and_twins_are_told_apart(home):
    for session in ("aaaa-1", "bbbb-2"):
        work(home, session, [1], before=line("ai-title", session=session, aiTitle="Fix the checkout"))
    readings(home, (1, 9))
    assert {one["name"] for one in explained(home)["sessions"]} == {"Fix the checkout"}
    assert "Fix the checkout #aaaa (shop)" in home.run("explain", "--quota")


def windows_filled(home, *percentages):
    """The same work in each of some windows, the last of which begins at START."""
    for place, percent in enumerate(percentages):
        offset = 360 * (place + 1 - len(percentages))
        work(home, f"w{place}", [offset + minute for minute in range(1, 5)])
        readings(home, *((minute, percent * minute / 4) for minute in range(1, 5)), start=at(offset))


def test_a_window_that_fills_twice_as_fast_has_half_the_size(home):
    windows_filled(home, 48, 52, 4, 50, 50, 100)
    rows = home.json("usage", "--by", "window")
    assert [row["size"] and round(row["size"], 1) for row in rows] == [1, 1, None, 1, 1, 0.5]
    assert [rows[-1][key] for key in ("usedPct", "ranOutAt")] == [100, stamp(at(4)).replace(".000", "")]
    assert "filled it ~2.0 times as fast as your usual window. Use elsewhere" in home.run("explain", "--quota")
    assert report_data(home)["fiveHourWindows"][0]["size"] == 0.5


def test_a_window_within_the_usual_spread_gets_no_word(home):
    windows_filled(home, 40, 60, 50, 44, 64)
    assert "usual" not in home.run("explain", "--quota")


def test_points_gained_in_a_silence_are_put_on_no_session(home):
    write_transcript(home, *(used(f"r{minute}", 1000, at=at(minute)) for minute in (1, 2, 3, 4, 120)))
    readings(home, (1, 1), (2, 2), (3, 3), (4, 4), (120, 45))
    assert home.json("explain", "--quota")["elsewherePct"] == pytest.approx(40, abs=1)
    assert "~40 points of it came while nothing ran here" in home.run("explain", "--quota")


def test_a_rebuild_of_long_ago_is_given_its_date(home):
    first, second = (used(name, 0, 50_000, at=moment) for name, moment in (("a", 1_771_290_000), ("b", 1_771_301_700)))
    path = write_transcript(home, prompt("one"), first, prompt("two"), second)
    assert "Feb 17 04:15, turn 2: rewrote 50k" in home.run("explain", path)


def test_the_advice_on_a_window_rests_on_the_measured_shares(home):
    work(home, "alone", range(1, 11))
    fields = {"model": "claude-opus-5", "session": "parent", "isSidechain": True}
    helpers = (used(f"h{minute}", 0, read=1000, output=4000, at=at(minute), **fields) for minute in range(61, 71))
    write_transcript(home, *helpers, session="parent/subagents/agent-1")
    readings(
        home, *((minute, 3 * minute) for minute in range(1, 11)), *((60 + step, 30 + step) for step in range(1, 11))
    )
    found = explained(home)
    assert shares(found) == {"alone": 0.75, "parent": 0.25}
    (advice,) = found["advice"]
    assert "took ~25%. That would have saved ~15 to 24% of this window's use" in advice


def test_a_window_that_is_over_is_kept_until_its_work_changes(busy):
    first = busy.json("explain", "--quota")
    with closing(sqlite3.connect(busy.nazar / "index/history.sqlite")) as index:
        assert index.execute("SELECT count(*) FROM kept_answers").fetchone() == (1,)
    assert busy.json("explain", "--quota") == first
    write_transcript(busy, used("late", 312_000, at=at(108), session="late"), session="late")
    assert shares(busy.json("explain", "--quota"))["late"] > 0.1
