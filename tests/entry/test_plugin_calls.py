"""The plugin's Python side, given the messages that its JavaScript sends."""

import json
import os
import time

import pytest
from support.history import usage_of
from support.home import eventually
from support.payloads import HOUR, with_quota
from support.transcripts import prompt, stamp, used, write_transcript

TYPED = {"origin": "composer", "isCommand": False, "hasAttachments": False, "isInATurn": False}


@pytest.fixture
def ask(home):
    home.run("plugin", "path")

    def call(percent=22, resets_in=HOUR, cache=None, tokens=182_000, **message):
        breakdown = {
            "model": "claude-opus",
            "modelLabel": "Opus",
            "maxTokens": 400_000,
            "autoCompactThreshold": 367_000,
        }
        usage = {"context": {"tokens": tokens, "window": 1_000_000, "breakdown": breakdown}, "cost": {"usd": 1}}
        usage["rateLimits"] = (
            [{"kind": "five_hour", "percentUsed": percent, "resetsAt": stamp(began + resets_in)}] if percent else []
        )
        facts = {
            "sessionId": "s1",
            "pid": str(os.getpid()),
            "isInteractive": True,
            "usage": usage | {"promptCache": cache},
        }
        done = home.process(["sh", f"{home.launcher}-plugin"], facts | message)
        assert (done.returncode, done.stderr, home.error_log.exists()) == (0, b"", False)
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
    assert ("182k" in held[0], "/clear" in held[0], held[1]) == (True, True, None)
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


def test_a_first_request_goes_by_the_quota_of_other_sessions(home, ask):
    home.options("pause_at_5h = 90")
    home.line(with_quota(95, session="other"))
    assert ask(None, kind="request", isInteractive=False)["pause"]
    home.env["ANTHROPIC_API_KEY"] = "made-up"
    assert ask(None, kind="request", isInteractive=False)["pause"] is None


def test_an_alert_is_used_up_only_where_a_person_can_see_it(home, ask):
    home.options("alerts = true")
    assert "alerts" not in ask(92, isInteractive=False, hasSurface=False)
    (alert,) = ask(None, sessionId=None)["alerts"]
    assert ("92%" in alert, ask(92)["alerts"]) == (True, [])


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
    assert (lines[0].startswith("182k tokens in the context, 46% of 400k"), max(map(len, lines)) <= 76) == (True, True)
    path.unlink()
    assert usage_of(home) == {"s1": 182_000}
