"""The plugin's Python side, given the messages that its JavaScript sends."""

import json
import os
import time

import pytest
from support.history import usage_of
from support.home import eventually
from support.payloads import DAY, HOUR, with_quota
from support.transcripts import prompt, stamp, used, write_transcript

TYPED = {"origin": "composer", "isCommand": False, "hasAttachments": False, "isInATurn": False}


@pytest.fixture
def ask(home):
    home.run("plugin", "path")

    def call(percent=22, resets_in=HOUR, cache=None, tokens=182_000, window="five_hour", **message):
        breakdown = {
            "model": "claude-opus",
            "modelLabel": "Opus",
            "maxTokens": 400_000,
            "autoCompactThreshold": 367_000,
        }
        usage = {"context": {"tokens": tokens, "window": 1_000_000, "breakdown": breakdown}, "cost": {"usd": 1}}
        usage["rateLimits"] = (
            [{"kind": window, "percentUsed": percent, "resetsAt": stamp(began + resets_in)}] if percent else []
        )
        facts = {
            "sessionId": "s1",
            "pid": str(os.getpid()),
            "isInteractive": True,
            "usage": usage | {"promptCache": cache},
        }
        done = home.process(["sh", f"{home.launcher}-plugin"], facts | message)
        assert done.returncode == 0
        assert done.stderr == b""
        assert not (home.error_log.exists())
        return json.loads(done.stdout)

    began = time.time()
    return call


def expired(seconds_ago=60, tokens=182_000):
    return {"isWarm": False, "expiresAt": 1000 * (time.time() - seconds_ago), "recacheTokens": tokens}


def test_with_no_option_nothing_is_held(ask):
    assert ask(kind="prompt", prompt=TYPED, cache=expired())["drop"] is None
    assert ask(99, kind="request")["pause"] is None


def test_a_cold_prompt_is_held_once_for_each_expiry(home, ask):
    home.options("confirm_cold_from = 100000")
    passing = [{"prompt": TYPED | {key: True}} for key in ("isCommand", "hasAttachments")]
    passing += [{"isInteractive": False}, {"cache": expired(-60) | {"isWarm": True}}, {"cache": expired(tokens=99_000)}]
    for message in (*passing, {"cache": None}):
        assert ask(**{"kind": "prompt", "prompt": TYPED, "cache": expired()} | message)["drop"] is None, message
    held = [ask(kind="prompt", prompt=TYPED, cache=cache)["drop"] for cache in [expired()] * 2]
    assert "182k" in held[0]
    assert "/clear" in held[0]
    assert held[1] is None
    assert ask(kind="prompt", prompt=TYPED, cache=expired(0))["drop"]


@pytest.mark.parametrize(("percent", "resets_in"), [(89, HOUR), (95, -60), (95, 9 * HOUR), (None, HOUR)])
def test_a_lower_outdated_or_unknown_quota_pauses_nothing(home, ask, percent, resets_in):
    home.options("pause_at_5h = 90")
    assert ask(percent, resets_in, kind="request")["pause"] is None


def test_a_pause_shows_in_sessions_and_ends_at_the_reset(home, ask):
    home.options("pause_at_5h = 90")
    pause = ask(92, 4, kind="request")["pause"]
    ask(92, 4, isFirst=True)
    assert "the 5h quota is 92% used" in pause["text"]
    assert home.json("sessions")[0]["paused"]
    assert ask(92, 4, kind="wait") == {"hasWaited": True}
    assert pause["until"] <= time.time() < pause["until"] + 5
    assert not home.json("sessions")[0]["paused"]


def test_a_process_that_is_not_yet_known_to_draw_on_the_quota_is_not_held(home, ask):
    home.options("pause_at_5h = 90")
    home.line(with_quota(95, session="other"))
    assert ask(None, kind="request", isInteractive=False)["pause"] is None
    assert ask(95, kind="request", isInteractive=False)["pause"]


def test_the_week_pauses_as_the_five_hours_do(home, ask):
    home.options("pause_at_7d = 80")
    assert ask(95, kind="request")["pause"] is None
    assert "the 7d quota is 81% used" in ask(81, 3 * DAY, window="seven_day", kind="request")["pause"]["text"]


@pytest.mark.parametrize(("span", "is_other_work_held"), [("turn", True), ("window", False)])
def test_going_on_anyway_lasts_for_the_turn_or_the_window(home, ask, span, is_other_work_held):
    home.options("pause_at_5h = 90")
    ask(92, kind="go on anyway", span=span, works=["first"])
    assert ask(93, kind="request", work="first")["pause"] is None
    assert bool(ask(93, kind="request", work="second")["pause"]) is is_other_work_held


def test_going_on_below_the_limit_is_no_leave_to_spend_credits(home, ask):
    home.options("pause_at_5h = 90")
    ask(96, kind="go on anyway", span="window")
    assert "usage credits" in ask(100, kind="request", work="first")["pause"]["text"]
    ask(100, kind="go on anyway", span="turn", works=["first"])
    assert ask(100, kind="request", work="first")["pause"] is None


def test_an_early_warning_does_not_use_up_the_alert_at_90(ask):
    (early,) = ask(70, 4.2 * HOUR, turns=1)["alerts"]
    assert "out in" in early
    assert ask(75, 4.2 * HOUR, turns=2)["alerts"] == []
    (later,) = ask(91, 4.2 * HOUR, turns=3)["alerts"]
    assert "91%" in later


def test_each_of_two_logins_is_alerted_once(ask):
    logins = [{"resets_in": HOUR}, {"resets_in": 2 * HOUR, "sessionId": "s2", "pid": str(os.getppid())}]
    alerts = [ask(92, turns=turn, **login)["alerts"] for turn in (1, 2, 3) for login in logins]
    assert [len(sentences) for sentences in alerts] == [1, 1, 0, 0, 0, 0]


def test_the_percentages_of_the_alerts_are_an_option(home, ask):
    home.options("alert_at = [50, 80]")
    alerts = [ask(percent, 120)["alerts"] for percent in (49, 50, 51)]
    assert [len(sentences) for sentences in alerts] == [0, 1, 0]


def test_alerts_can_be_turned_off(home, ask):
    home.options("alerts = false")
    assert "alerts" not in ask(95)


def test_an_alert_says_when_credits_begin_to_pay(home, ask):
    resets_in = HOUR
    for turn, percent in enumerate((99, 100, 100, 100), 1):
        home.line(with_quota(percent, resets_in, tokens=1000 * turn, turn=f"t{turn}", api=1000 * turn))
    (alert,) = ask(None, sessionId=None, kind="listen")["alerts"]
    assert alert.startswith("Usage credits are paying now")


def test_an_alert_is_used_up_only_where_a_person_can_see_it(home, ask):
    assert "alerts" not in ask(92, isInteractive=False, hasSurface=False)
    (alert,) = ask(None, sessionId=None)["alerts"]
    assert "92%" in alert
    assert ask(92)["alerts"] == []


def test_a_subagents_row_has_the_real_window_or_no_percentage(ask):
    agents = [
        {"label": "Look", "model": model, "tokenCount": 345_000, "contextWindowSize": 1_000_000}
        for model in ("claude-opus", "claude-other")
    ]
    assert ask(agents=agents)["rows"] == ["Look | opus | (345k/400k, 86%)", "Look | other | (345k)"]


def test_the_pane_fits_and_the_end_of_a_session_fills_the_index(home, ask):
    path = write_transcript(home, prompt("hi"), used("a", 182_000))
    ask(transcriptPath=str(path), isFirst=True)
    assert ask(kind="end") == {}
    eventually(lambda: home.json("status")["unreadTranscripts"] == 0)
    command = ask(kind="pane")
    spans = json.loads(
        home.process(command["argv"], {"sessionId": "s1", "transcriptPath": str(path), "columns": 76}).stdout
    )
    lines = ["".join(span["text"] for span in line) for line in spans]
    assert lines[0].startswith("182k tokens in the context, 46% of 400k")
    assert max(map(len, lines)) <= 76
    path.unlink()
    assert usage_of(home) == {"s1": 182_000}
